/// An archivable struct or enum.
///
/// A struct is a dictionary of its properties. A case is its name or, with associated values, a
/// dictionary from its name to a dictionary of those, which is what `Codable` would make of it.
final class ValueCodec<Value>: Codec<Value> {
  private let layouts: [Layout]
  private let caseNumber: ((AnyObject) -> Int)?
  private var isMakingBlank = false
  private var knownBlank: Value?

  init(_ schema: _Schema) { (layouts, caseNumber) = (schema.layouts, schema.caseNumber) }

  override var hasNodes: Bool { true }
  override var parts: [AnyCodec] { layouts.flatMap { $0.fields.map(\.codec) } }

  override var blank: Value? {
    guard knownBlank == nil, !isMakingBlank else { return knownBlank }
    isMakingBlank = true
    defer { isMakingBlank = false }
    let made = layouts.lazy.compactMap { try? $0.make(_Reader(blankFor: $0)) }.first
    knownBlank = made.map(Instance.unwrap)
    return knownBlank
  }

  override func encode(_ value: Value, with writer: SnapshotWriter) -> Snapshot.Value {
    let instance = Instance.wrap(value)
    guard let caseNumber else { return writer.add(value: instance, as: layouts[0]) }
    let layout = layouts[caseNumber(instance)]
    guard !layout.fields.isEmpty else { return .string(layout.name) }
    return writer.add(.record, [.string(layout.name), writer.add(value: instance, as: layout)])
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    let (layout, record) = try record(in: archived)
    loader.need(value: record, as: layout)
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    let (layout, record) = try record(in: archived)
    return Instance.unwrap(try loader.value(for: record, as: layout))
  }

  override func collect(_ value: Value, with releaser: Releaser) {
    let instance = Instance.wrap(value)
    releaser.add(value: instance, as: layouts[caseNumber?(instance) ?? 0])
  }

  private func record(in archived: ArchivedValue) throws(ArchiveError) -> (Layout, ArchivedValue) {
    guard caseNumber != nil else {
      guard archived.isRecord else { throw mismatch(archived) }
      return (layouts[0], archived)
    }
    if let name = archived.string { return (try layout(ofCase: name), archived) }
    guard case .dictionary(let keys, let values) = archived.content, keys.count == 1,
      let name = archived.table.member(keys.lowerBound).string,
      archived.table.member(values.lowerBound).isRecord
    else { throw mismatch(archived) }
    return (try layout(ofCase: name), archived.table.member(values.lowerBound))
  }

  private func layout(ofCase name: String) throws(ArchiveError) -> Layout {
    let layout =
      layouts.first { $0.name == name } ?? layouts.first { $0.formerNames.contains(name) }
    if let layout { return layout }
    throw ArchiveError(
      .mismatch,
      "\(Value.self) has no case '\(name.prefix(80))'; if it was renamed, add @ArchiveKey(formerly:)"
    )
  }
}
