final class OptionalCodec<Wrapped>: Codec<Wrapped?> {
  private let wrapped: Codec<Wrapped>

  init(_ wrapped: Codec<Wrapped>) { self.wrapped = wrapped }

  override var hasNodes: Bool { wrapped.hasNodes }
  override var isOptional: Bool { true }
  override var parts: [AnyCodec] { [wrapped] }
  override var blank: Wrapped?? { .some(nil) }

  override func encode(_ value: Wrapped?, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    guard let value else { return .null }
    let encoded = try wrapped.encode(value, with: writer)
    // An array of one tells `.some(nil)` from `nil`.
    return wrapped.isOptional ? writer.add(.array, [encoded]) : encoded
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    if !archived.isNil { try wrapped.discover(in: contents(of: archived), with: loader) }
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError)
    -> Wrapped?
  {
    archived.isNil ? nil : .some(try wrapped.decode(contents(of: archived), with: loader))
  }

  override func collect(_ value: Wrapped?, with releaser: Releaser) {
    if let value { wrapped.collect(value, with: releaser) }
  }

  private func contents(of archived: ArchivedValue) throws(ArchiveError) -> ArchivedValue {
    guard wrapped.isOptional else { return archived }
    guard let only = archived[0], archived[1] == nil else { throw mismatch(archived) }
    return only
  }
}

extension Optional: BuiltIn {
  static func makeCodec(in catalog: Catalog) throws(ArchiveError) -> AnyCodec {
    OptionalCodec(try catalog.codec(for: Wrapped.self))
  }
}

/// An enum with raw values, an option set or the like, stored as its raw value.
final class RawCodec<Value: RawRepresentable>: Codec<Value> {
  private let raw: Codec<Value.RawValue>
  private let fallback: Value?

  init(_ raw: Codec<Value.RawValue>, fallback: Value?) {
    self.raw = raw
    self.fallback = fallback
  }

  override var isInline: Bool { raw.isInline }
  override var hasNodes: Bool { raw.hasNodes }
  override var hasFallback: Bool { fallback != nil }
  override var parts: [AnyCodec] { [raw] }
  override var blank: Value? { firstCase(of: Value.self) }

  override func encode(_ value: Value, with writer: SnapshotWriter) throws(ArchiveError)
    -> Snapshot.Value
  {
    let rawValue = value.rawValue
    guard Value(rawValue: rawValue) != nil else {
      throw ArchiveError(
        .unsupported,
        "\(Value.self)(rawValue:) refuses this value's own raw value, so the file would not load; "
          + "make it accept the raw value, or mark the type @Archivable")
    }
    let encoded = try raw.encode(rawValue, with: writer)
    return isFallback(value) ? writer.add(fallbackCase: encoded, of: Value.self) : encoded
  }

  private func isFallback(_ value: Value) -> Bool {
    guard let fallback else { return false }
    return (value.rawValue as? AnyHashable) == (fallback.rawValue as? AnyHashable)
  }

  override func discover(in archived: ArchivedValue, with loader: Loader) throws(ArchiveError) {
    try raw.discover(in: archived, with: loader)
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    if let value = Value(rawValue: try raw.decode(archived, with: loader)) {
      if isFallback(value) { loader.leftovers.noteSavedFallback(archived, of: Value.self) }
      return value
    }
    guard let fallback else {
      throw ArchiveError(
        .mismatch, "\(archived.description.prefix(80)) is not a value of \(Value.self)")
    }
    loader.leftovers.noteUnknownCase(archived, of: Value.self)
    return fallback
  }

  override func collect(_ value: Value, with releaser: Releaser) {
    raw.collect(value.rawValue, with: releaser)
  }
}

extension RawRepresentable {
  static func makeRawCodec(in catalog: Catalog, fallback: Layout?) throws(ArchiveError) -> AnyCodec
  {
    RawCodec<Self>(
      try catalog.codec(for: RawValue.self), fallback: fallback?.blank.map { Instance.unwrap($0) })
  }
}

func firstCase<Value>(of type: Value.Type) -> Value? {
  func first<Cases: CaseIterable>(_: Cases.Type) -> Value? { Cases.allCases.first as? Value }
  guard let type = type as? any CaseIterable.Type else { return nil }
  return first(type)
}
