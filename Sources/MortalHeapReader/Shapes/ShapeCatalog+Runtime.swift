import MortalHeapGraph
import MortalImage
import MortalRuntime

/// The shapes of the objects that have no class: closures' contexts, boxes and tasks.
extension ShapeCatalog {
  mutating func shape(ofContext context: ContextMetadata, bindings: [UInt]) -> ObjectShape {
    var substitution = context.substitution(bindings: bindings, in: reflection)
    let captures = context.captures
    var parts: [Part] = []
    var end = context.bindings.upperBound
    for type in captures {
      // The offsets of the later captures depend on the size of this one.
      guard let layout = layouts.layout(of: substitution.apply(to: type)) else { break }
      var field = FieldPath(capture: Capture(index: parts.count, count: captures.count))
      if !type.canBeWeak { field.slot = .genericCapture }
      let part = Part(layout: layout, offset: end.roundedUp(to: layout.alignment), field: field)
      parts.append(part)
      end = part.end
    }

    // With the runtime linked in, the executable has the toolchain's closures as well as the
    // user's.
    let image = reflection.images.first { $0.range.contains(context.address) }
    let isUsers = image?.isToolchain == false && reflection.images.contains(where: \.isSwiftRuntime)
    var shape = ObjectShape(
      type: types.index(ofContext: context.address, involvesUser: isUsers), size: end,
      plan: plans.plan(for: parts), isPartlyGuessed: parts.contains(where: \.layout.isUnknown))
    if parts.count < captures.count || captures.isEmpty {
      shape.tail = .words(start: end.roundedUp(to: 8), label: plans.label(.guessed))
      shape.isPartlyGuessed = true
    }
    return shape
  }

  /// The shape of a box that the runtime made for a value of a type that it names.
  mutating func shape(ofBoxHolding metadata: Address, after header: Int) -> ObjectShape? {
    guard let layout = layouts.layout(ofMetadata: metadata) else { return nil }
    let part = Part(
      layout: layout, offset: header.roundedUp(to: layout.alignment),
      field: FieldPath(capture: .sole))
    return ObjectShape(
      type: types.index(of: .box(of: reflection.type(ofMetadata: metadata))), size: part.end,
      plan: plans.plan(for: [part]), isPartlyGuessed: layout.isUnknown)
  }

  /// A finished task owns just its result. An unfinished one has frames that no metadata describes.
  mutating func shape(ofTaskWith outcome: AsyncTask.Outcome?, isInGroup: Bool) -> ObjectShape {
    guard let outcome, let result = layouts.layout(ofMetadata: outcome.resultType) else {
      return ObjectShape(
        type: types.index(of: .task), size: ObjectHeader.size, plan: 0..<0,
        tail: .words(start: ObjectHeader.size, label: plans.label(.guessed)), isUnfinishedTask: true
      )
    }
    let part =
      switch outcome {
      case .value(_, let start):
        Part(
          layout: result, offset: start.roundedUp(to: result.alignment),
          field: FieldPath().entering(.fixed("value")))
      case .error(_, let offset):
        Part(
          layout: ValueLayout(words: 1, .reference(.strong)), offset: offset,
          field: FieldPath().entering(.fixed("result")))
      }
    var type = NodeType.task
    if isInGroup { type.mark = .finishedChild }
    return ObjectShape(
      type: types.index(of: type), size: part.end, plan: plans.plan(for: [part]), tail: .ignored)
  }
}
