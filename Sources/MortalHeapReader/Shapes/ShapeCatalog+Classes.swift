import MortalHeapGraph
import MortalRuntime
import MortalSystem

/// The shapes of instances of classes.
extension ShapeCatalog {
  typealias Part = ScanPlans.Part

  mutating func shape(ofClass record: ClassMetadata) -> ObjectShape {
    let type = reflection.type(ofMetadata: record.address)
    if let storage = CollectionStorage(type) {
      return shape(of: storage, type: type, headerSize: record.instanceSize)
    }

    let lineage = record.lineage(in: reflection)
    var parts: [Part] = []
    // A superclass's properties end where those of its subclass begin.
    var end = record.instanceSize
    for level in lineage {
      parts = self.parts(of: level, end: end) + parts
      end = min(end, level.fieldOffsets.filter { $0 >= ObjectHeader.size }.min() ?? end)
    }
    parts = Self.fillingGaps(between: parts, end: record.instanceSize)

    let declaration = record.declaration
    let isNamed = type.declaration != nil
    var nodeType = NodeType(
      declaration.isMachinery ? .carrier : .instance,
      name: isNamed ? type.name : declaration.qualifiedName,
      shortName: isNamed ? type.shortName : declaration.simpleName,
      involvesUser: type.involvesUser || !declaration.isToolchain,
      isUserClass: !declaration.isToolchain, lineage: lineage.map(\.declaration.nestedName))
    nodeType.sites = lineage.prefix { !$0.declaration.isToolchain }.compactMap {
      $0.destructor(in: reflection.memory)
    }.map(CodeSite.init(destructor:))
    return ObjectShape(
      type: types.index(of: nodeType), size: record.instanceSize, plan: plans.plan(for: parts),
      tail: tail(of: record, lineage: lineage),
      length: length(of: nodeType, type: type, parts: parts),
      isSelfContained: lineage.allSatisfy { !$0.declaration.isToolchain },
      isPartlyGuessed: parts.contains(where: \.layout.isUnknown))
  }

  private func length(of nodeType: NodeType, type: TypeRef, parts: [Part]) -> ObjectShape.Length? {
    if type.declaration?.simpleName == RuntimeLayout.Deque.className {
      return type.arguments.first.flatMap(layouts.layout(of:)).map { .deque(stride: $0.stride) }
    }
    // The storage of a `Data` begins with its bytes and their length.
    guard nodeType.valueName == "Foundation.Data", parts.count > 1 else { return nil }
    return .buffer(pointer: parts[0].offset, length: parts[1].offset)
  }

  /// Only the toolchain's classes and managed buffers are allocated with room after their fields.
  private mutating func tail(of record: ClassMetadata, lineage: [ClassMetadata]) -> ObjectShape.Tail
  {
    let start = record.instanceSize.roundedUp(to: 8)
    if let buffer = lineage.first(where: {
      $0.declaration.qualifiedName == Toolchain.TypeName.managedBuffer
    }) {
      let element = reflection.type(ofMetadata: buffer.address).arguments.last
      let mayOwn = element.flatMap(layouts.layout(of:))?.hasReferences ?? true
      return .words(
        start: start, label: plans.label(mayOwn ? .guessed : .unsafe, at: FieldPath().element))
    }
    guard record.declaration.isToolchain || record.instanceSize == ObjectHeader.size else {
      return .slack
    }
    return .words(start: start, label: plans.label(.guessed))
  }

  /// The stored properties that one class adds. Those of unknown type take up the room they have.
  private mutating func parts(of level: ClassMetadata, end: Int) -> [Part] {
    let declaration = level.declaration
    let offsets = level.fieldOffsets
    guard !offsets.isEmpty else { return [] }
    guard let fields = reflection.fields(of: declaration), fields.count == offsets.count else {
      note(.reflectionMetadata(module: declaration.module), about: declaration)
      return []
    }
    if fields[0].name.isEmpty { note(.fieldNames(module: declaration.module), about: declaration) }

    let starts = Set(offsets).sorted()
    var substitution = Substitution(for: reflection.type(ofMetadata: level.address), in: reflection)
    return zip(FieldRecord.undoingObservation(fields), offsets).compactMap { field, offset in
      // A field that takes no space may be given any offset.
      guard offset >= ObjectHeader.size, offset < end else { return nil }
      let next = starts.partitioningIndex(where: { $0 > offset })
      let room = (next < starts.count ? min(starts[next], end) : end) - offset
      let type = field.type.map { substitution.apply(to: $0) }
      if type?.isUnknown != false, room >= 8, let image = imageWithoutSymbols(for: declaration) {
        note(.symbols(image: image), about: declaration)
      }

      var path = FieldPath().entering(field.shownName(in: declaration, as: type))
      path.isVariable = field.isVariable
      guard let layout = type.flatMap(layouts.layout(of:)), layout.size <= room,
        offset % layout.alignment == 0
      else { return Self.unknownPart(offset..<offset + room, at: path) }
      return Part(layout: layout, offset: offset, field: path)
    }
  }

  /// Adds a part of unknown type for each run of whole words that no field accounts for.
  private static func fillingGaps(between parts: [Part], end: Int) -> [Part] {
    var filled: [Part] = []
    var covered = ObjectHeader.size
    for part in parts.sorted(by: { $0.offset < $1.offset }) where part.layout.size > 0 {
      guard part.offset >= covered else { continue }
      let isPadding = covered.roundedUp(to: part.layout.alignment) >= part.offset
      if !isPadding, let gap = unknownPart(covered..<part.offset) { filled.append(gap) }
      filled.append(part)
      covered = part.end
    }
    if let rest = unknownPart(min(covered, end)..<end) { filled.append(rest) }
    return filled
  }

  /// The whole words within a range, as a value of unknown type.
  private static func unknownPart(_ range: Range<Int>, at field: FieldPath = FieldPath()) -> Part? {
    let start = range.lowerBound.roundedUp(to: 8)
    let words = (range.upperBound - start) / 8
    return words > 0
      ? Part(layout: ValueLayout(words: words, .unknown), offset: start, field: field) : nil
  }

  private func imageWithoutSymbols(for declaration: Declaration) -> String? {
    guard let descriptor = declaration.descriptor else { return nil }
    return reflection.images.first { $0.range.contains(descriptor) && !$0.hasSymbols }?.name
  }

  private mutating func note(_ gap: BuildGap, about declaration: Declaration) {
    if !declaration.isToolchain { gaps.insert(gap) }
  }
}
