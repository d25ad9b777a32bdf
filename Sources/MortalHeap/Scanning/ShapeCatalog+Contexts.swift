import MortalProcess

extension ShapeCatalog {
  mutating func shape(ofContext context: ContextMetadata, bindings: [UInt]) -> ObjectShape {
    var substitution = context.substitution(bindings: bindings, in: reflection)
    let captures = context.captures ?? []
    var parts: [Part] = []
    var end = context.bindings.upperBound
    for capture in captures {
      guard let layout = layouts.layout(of: substitution.apply(to: capture)) else { break }
      let offset = end.roundedUp(to: layout.alignment)
      parts.append(
        (layout, offset, .init(capture: .init(index: parts.count, count: captures.count))))
      end = offset + layout.size
    }

    // With the runtime linked in, the executable has the toolchain's closures as well as the user's.
    let image = reflection.images.first { $0.range.contains(context.address) }
    let isUsers =
      image.map { !Toolchain.owns(library: $0.name) } == true
      && reflection.images.contains { $0.name == "libswiftCore.so" }
    var shape = ObjectShape(
      type: index(ofContext: context.address, involvesUser: isUsers), size: end,
      plan: plans.plan(for: parts), isPartlyGuessed: parts.contains { $0.layout.isUnknown })
    if parts.count < captures.count || captures.isEmpty {
      shape.tail = .words(start: end.roundedUp(to: 8), label: plans.label(.guessed, at: .init()))
      shape.isPartlyGuessed = true
    }
    return shape
  }

  /// The shape of a box that the runtime made for a value of a type that it names.
  mutating func shape(ofBoxHolding content: Address, after header: Int) -> ObjectShape? {
    guard (ObjectHeader.size...4096).contains(header),
      let layout = layouts.layout(ofMetadata: content)
    else { return nil }
    let type = reflection.type(ofMetadata: content)
    let offset = header.roundedUp(to: layout.alignment)
    let nodeType = NodeType(
      kind: .carrier, name: "box of \(type.name)", shortName: "box of \(type.shortName)",
      involvesUser: type.involvesUser)
    return ObjectShape(
      type: index(of: nodeType), size: offset + layout.size,
      plan: plans.plan(for: [(layout, offset, .init(capture: .init(index: 0, count: 1)))]),
      isPartlyGuessed: layout.isUnknown)
  }
}
