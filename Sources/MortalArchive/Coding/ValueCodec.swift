/// An archivable struct or enum.
///
/// A struct is a dictionary of its properties. A case is its name or, with associated values, a
/// dictionary from its name to a dictionary of those, which is what `Codable` would make of it.
final class ValueCodec<Value>: Codec<Value> {
  private let layouts: [Layout]
  private let caseNumber: ((AnyObject) -> Int)?
  private let fallback: Layout?
  /// The shape of the outer dictionary of each case, by its number.
  private var caseShapes: [Int: Shape] = [:]
  private var isMakingBlank = false
  private var knownBlank: Value?

  init(_ schema: _Schema) {
    layouts = schema.layouts
    caseNumber = schema.caseNumber
    fallback = schema.layouts.first(where: \.isFallback)
  }

  override var isNode: Bool { true }
  override var hasNodes: Bool { true }
  override var hasFallback: Bool { fallback != nil }
  override var hashesByModelCode: Bool { true }
  override var parts: [AnyCodec] { layouts.flatMap { $0.fields.map(\.codec) } }

  override var blank: Value? {
    guard knownBlank == nil, !isMakingBlank else { return knownBlank }
    isMakingBlank = true
    defer { isMakingBlank = false }
    knownBlank = layouts.lazy.compactMap(\.blank).first.map(Instance.unwrap)
    return knownBlank
  }

  override func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    let instance = Instance.wrap(value)
    guard let number = caseNumber?(instance) else {
      return writer.noting(try writer.add(value: instance, as: layouts[0]), as: Value.self)
    }
    let layout = layouts[number]
    if layout.isFallback { return writer.add(fallbackCase: .string(layout.name), of: Value.self) }
    guard !layout.fields.isEmpty else { return .string(layout.name) }
    let values = try writer.add(value: instance, as: layout)
    let encoded = writer.add(shape(ofCase: number), [.string(layout.name), values])
    return writer.noting(encoded, as: Value.self)
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    guard let (layout, record) = try record(in: archived) else { return }
    if caseNumber != nil { loader.leftovers.caseNames[archived.id] = layout.name }
    loader.need(value: record, as: layout)
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    if let (layout, record) = try record(in: archived) {
      if layout.isFallback { loader.leftovers.noteSavedFallback(archived, of: Value.self) }
      return Instance.unwrap(try loader.value(for: record, as: layout))
    }
    guard let standIn = fallback?.blank else { throw mismatch(archived) }
    loader.leftovers.noteUnknownCase(archived, of: Value.self)
    return Instance.unwrap(standIn)
  }

  override func collect(_ value: Value, with releaser: Releaser) {
    let instance = Instance.wrap(value)
    releaser.add(value: instance, as: layouts[caseNumber?(instance) ?? 0])
  }

  private func shape(ofCase number: Int) -> Shape {
    if let known = caseShapes[number] { return known }
    let layout = layouts[number]
    let requiredKeys = layout.fields.contains(where: \.requiresObject) ? [layout.name] : []
    let shape = Shape(struct: .record, requiredKeys: requiredKeys)
    caseShapes[number] = shape
    return shape
  }

  /// The layout and the dictionary to load, or `nil` for a case that takes the fallback.
  private func record(in archived: ArchivedValue) throws(ArchiveError) -> (Layout, ArchivedValue)? {
    guard caseNumber != nil else {
      guard archived.isRecord else { throw mismatch(archived) }
      return (layouts[0], archived)
    }
    if let name = archived.string { return try layout(ofCase: name).map { ($0, archived) } }
    guard case .dictionary(let keys, let values) = archived.content, keys.count == 1,
      let name = archived.table.member(keys.lowerBound).string,
      archived.table.member(values.lowerBound).isRecord
    else { throw mismatch(archived) }
    return try layout(ofCase: name).map { ($0, archived.table.member(values.lowerBound)) }
  }

  private func layout(ofCase name: String) throws(ArchiveError) -> Layout? {
    let layout = layouts.first { $0.name == name } ?? layouts.first { $0.givenNames.contains(name) }
    if layout != nil || fallback != nil { return layout }
    throw ArchiveError(
      .mismatch,
      "\(Value.self) has no case '\(name.prefix(80))'; if it was renamed, add "
        + "@ArchiveKey(formerly:), and if it is newer, mark a case @ArchiveFallback")
  }
}

extension Layout {
  /// An instance that is made of default and empty values, if there is one.
  var blank: AnyObject? { try? make(_Reader(blankFor: self)) }
}
