/// The codecs and layouts of one save or load, each made when its type is first met.
///
/// It is not kept for longer, since it holds closures that may be isolated to an actor.
final class Catalog {
  /// Inside a `Codable` value, a type that is also `Archivable` is coded as `Codable`.
  private let isInsideCodable: Bool
  private var codecs: [ObjectIdentifier: AnyCodec] = [:]
  private var classes: [ObjectIdentifier: Layout] = [:]
  private var protocols: [ObjectIdentifier: (AnyClass) -> Bool] = [:]
  private var layouts: [Layout] = []
  private var linkedCount = 0

  private(set) lazy var forCodable = Catalog(isInsideCodable: true)

  init(isInsideCodable: Bool = false) { self.isInsideCodable = isInsideCodable }

  deinit { for layout in layouts { layout.unlink() } }

  /// The classes that have been met so far.
  var classLayouts: [Layout] { layouts.filter(\.isObject) }

  /// A codec, with every type that it can reach checked and ready.
  func linkedCodec<Value>(for type: Value.Type) throws(ArchiveError) -> Codec<Value> {
    let codec = try codec(for: type)
    try link()
    return codec
  }

  func linkedLayout(of type: AnyClass) throws(ArchiveError) -> Layout {
    let layout = try layout(of: type)
    try link()
    return layout
  }

  func codec<Value>(for type: Value.Type) throws(ArchiveError) -> Codec<Value> {
    if codecs[ObjectIdentifier(type)] == nil {
      codecs[ObjectIdentifier(type)] = try makeCodec(for: type)
    }
    return unsafeDowncast(codecs[ObjectIdentifier(type)]!, to: Codec<Value>.self)
  }

  private func makeCodec<Value>(for type: Value.Type) throws(ArchiveError) -> AnyCodec {
    if let builtIn = type as? any BuiltIn.Type { return try builtIn.makeCodec(in: self) }
    if let object = type as? AnyClass, type is any _ArchivableClass.Type {
      guard !isInsideCodable else {
        throw ArchiveError(
          .unsupported,
          "\(type) would lose its identity inside a Codable value; mark what holds it @Archivable")
      }
      return ObjectCodec<Value>(declared: try layout(of: object)) { $0 is Value.Type }
    }
    if isInsideCodable { return CodableCodec<Value>() }
    if let accepts = protocols[ObjectIdentifier(type)] {
      return ObjectCodec<Value>(declared: nil, accepts: accepts)
    }
    let raw = type as? any RawRepresentable.Type
    if let schema = try Self.schema(of: type) {
      guard schema.caseNumber != nil, let raw else { return ValueCodec<Value>(register(schema)) }
      if let fallback = schema.layouts.first(where: \.isFallback) {
        return try raw.makeRawCodec(in: self, fallback: fallback)
      }
    }
    if type is any Codable.Type { return CodableCodec<Value>() }
    if let object = type as? AnyClass, CodingClass.conforms(object) {
      return CodingCodec<Value>()
    }
    if let raw { return try raw.makeRawCodec(in: self, fallback: nil) }
    throw ArchiveError(
      .unsupported, "\(type) cannot be archived; mark it @Archivable, or make it Codable")
  }

  private func layout(of type: AnyClass) throws(ArchiveError) -> Layout {
    if let known = classes[ObjectIdentifier(type)] { return known }
    guard let schema = try Self.schema(of: type) else {
      throw ArchiveError(.unsupported, "\(type) is not @Archivable")
    }
    guard let layout = schema.layouts.last, layout.type == type else {
      throw ArchiveError(.unsupported, "\(type) needs @Archivable too, as its superclass has")
    }
    classes[ObjectIdentifier(type)] = register(schema).layouts.last
    return layout
  }

  /// Returns `nil` for a type that is not archivable.
  static func schema(of type: Any.Type) throws(ArchiveError) -> _Schema? {
    guard let archivable = checkedCast(type, to: (any Archivable.Type).self) else {
      guard type is any Archivable.Type else { return nil }
      throw ArchiveError(.unsupported, "\(type) can be saved and loaded only on its own actor")
    }
    let schema = _Schema()
    archivable._describe(schema)
    return schema
  }

  /// Only the runtime's general cast refuses a conformance that is isolated to another actor.
  @inline(never) @_semantics("optimize.sil.specialize.generic.never")
  private static func checkedCast<Source, Target>(_ value: Source, to type: Target.Type) -> Target?
  {
    value as? Target
  }

  private func register(_ schema: _Schema) -> _Schema {
    for layout in schema.layouts { layout.consultRuntime() }
    layouts += schema.layouts
    protocols.merge(schema.protocols) { first, _ in first }
    return schema
  }

  /// Links the new layouts, and those that linking adds, without recursing through the types.
  private func link() throws(ArchiveError) {
    let first = linkedCount
    while linkedCount < layouts.count {
      let layout = layouts[linkedCount]
      linkedCount += 1
      for field in layout.fields {
        do {
          try field.link(in: self)
        } catch {
          throw ArchiveError(error.code, "\(layout.type).\(field.key): \(error.message)")
        }
      }
    }
    for layout in layouts[first...] { layout.schedule() }
  }
}
