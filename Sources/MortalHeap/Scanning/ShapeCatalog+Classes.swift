extension ShapeCatalog {
  typealias Part = (layout: ValueLayout, offset: Int, place: Place)

  mutating func shape(ofClass record: ClassMetadata) -> ObjectShape {
    let type = reflection.type(ofMetadata: record.address)
    if let storage = shape(ofStorage: type, size: record.instanceSize) { return storage }

    let lineage = record.lineage(in: reflection)
    var parts: [Part] = []
    var end = record.instanceSize
    for level in lineage {
      parts = self.parts(of: level, end: end) + parts
      end = min(end, level.fieldOffsets.filter { $0 >= ObjectHeader.size }.min() ?? end)
    }
    parts = Self.fillingGaps(between: parts, end: record.instanceSize)

    let declaration = record.declaration
    let buffer = lineage.first { $0.declaration.qualifiedName == "Swift.ManagedBuffer" }
    let nodeType = NodeType(
      kind: declaration.isMachinery ? .carrier : .instance,
      name: type.declaration == nil ? declaration.qualifiedName : type.name,
      shortName: type.declaration == nil ? declaration.simpleName : type.shortName,
      involvesUser: type.involvesUser || !declaration.isToolchain,
      isUserClass: !declaration.isToolchain,
      lineage: lineage.map { $0.declaration.name(with: [], withModule: false) })
    var shape = ObjectShape(
      type: index(of: nodeType), size: record.instanceSize, plan: plans.plan(for: parts),
      isPartlyGuessed: parts.contains { $0.layout.isUnknown })

    // Only the toolchain's classes and managed buffers are allocated with room after their fields.
    if let buffer {
      let element = reflection.type(ofMetadata: buffer.address).arguments.last
      let owns = element.flatMap(layouts.layout(of:))?.hasReferences ?? true
      let label = plans.label(owns ? .guessed : .unsafe, at: Place().element)
      shape.tail = .words(start: record.instanceSize.roundedUp(to: 8), label: label)
    } else if declaration.isToolchain || record.instanceSize == ObjectHeader.size {
      let label = plans.label(.guessed, at: .init())
      shape.tail = .words(start: record.instanceSize.roundedUp(to: 8), label: label)
    }
    return shape
  }

  /// The stored properties that one class adds. Those of unknown type take up the room they have.
  private mutating func parts(of level: ClassMetadata, end: Int) -> [Part] {
    let (declaration, offsets) = (level.declaration, level.fieldOffsets)
    guard !offsets.isEmpty else { return [] }
    guard let fields = reflection.fields(of: declaration), fields.count == offsets.count else {
      note(.reflectionMetadata(module: declaration.module), about: declaration)
      return []
    }
    if fields[0].name.isEmpty { note(.fieldNames(module: declaration.module), about: declaration) }

    let isObservable = fields.contains { $0.name == "_$observationRegistrar" }
    let starts = Set(offsets).sorted()
    var substitution = Substitution(for: reflection.type(ofMetadata: level.address), in: reflection)
    return zip(fields, offsets).compactMap { field, offset in
      // A field that takes no space may be given any offset.
      guard offset >= ObjectHeader.size, offset < end else { return nil }
      let next = starts.firstIndex(past: { $0 > offset })
      let room = (next < starts.count ? min(starts[next], end) : end) - offset
      let type = substitution.apply(to: field.type ?? reflection.type.unknown)
      if type == reflection.type.unknown, room >= 8,
        let image = imageWithoutSymbols(for: declaration)
      {
        note(.symbols(image: image), about: declaration)
      }

      var field = field
      if isObservable, field.name.first == "_" { field.name.removeFirst() }
      var place = Place().entering(LayoutEngine.name(of: field, in: declaration))
      place.isVariable = field.isVariable
      if let layout = layouts.layout(of: type), layout.size <= room, offset % layout.alignment == 0
      {
        return (layout, offset, place)
      }
      return Self.unknownPart(offset..<offset + room, at: place)
    }
  }

  /// Adds a part of unknown type for each run of whole words that no field accounts for.
  private static func fillingGaps(between parts: [Part], end: Int) -> [Part] {
    var filled: [Part] = []
    var covered = ObjectHeader.size
    for part in parts.sorted(by: { $0.offset < $1.offset }) where part.layout.size > 0 {
      guard part.offset >= covered else { continue }
      if covered.roundedUp(to: part.layout.alignment) < part.offset {
        filled += [unknownPart(covered..<part.offset, at: .init())].compactMap { $0 }
      }
      filled.append(part)
      covered = part.offset + part.layout.size
    }
    return filled + [unknownPart(min(covered, end)..<end, at: .init())].compactMap { $0 }
  }

  /// The whole words within a range, as a value of unknown type.
  static func unknownPart(_ range: Range<Int>, at place: Place) -> Part? {
    let start = range.lowerBound.roundedUp(to: 8)
    let words = (range.upperBound - start) / 8
    return words > 0 ? (ValueLayout(words: words, .unknown), start, place) : nil
  }

  private func imageWithoutSymbols(for declaration: Declaration) -> String? {
    reflection.images.first { $0.range.contains(declaration.descriptor ?? 0) && !$0.hasSymbols }?
      .name
  }

  private mutating func note(_ gap: BuildGap, about declaration: Declaration) {
    if !declaration.isToolchain { gaps.insert(gap) }
  }
}

extension ValueLayout {
  var isUnknown: Bool {
    if case .unknown = content { true } else { false }
  }
}
