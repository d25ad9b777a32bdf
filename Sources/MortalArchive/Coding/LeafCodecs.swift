/// A value that has no parts of the user's, such as a number or a date.
final class LeafCodec<Value>: Codec<Value> {
  private let inline: Bool
  private let zero: Value?
  private let write: (Value, SnapshotWriter) -> Snapshot.Value
  private let read: (ArchivedValue) throws(ArchiveError) -> Value

  /// Inlined, so that the optional is unwrapped by code that knows its type.
  @inline(__always) init(
    isInline: Bool = false, blank: Value?,
    write: @escaping (Value, SnapshotWriter) -> Snapshot.Value,
    read: @escaping (ArchivedValue) -> Value?
  ) {
    inline = isInline
    zero = blank
    self.write = write
    self.read = { archived throws(ArchiveError) in
      if let value = read(archived) { return value }
      let isNumber = isInline && Value.self != Bool.self || Value.self == Decimal.self
      guard isNumber, archived.double != nil else {
        throw .expected(Value.self, found: archived)
      }
      throw ArchiveError(.mismatch, "the number \(archived) does not fit in \(Value.self)")
    }
  }

  override var isInline: Bool { inline }
  override var blank: Value? { zero }

  override func encode(_ value: Value, with writer: SnapshotWriter) -> Snapshot.Value {
    write(value, writer)
  }

  override func decode(_ archived: ArchivedValue, with loader: Loader) throws(ArchiveError) -> Value
  {
    // Each URL gets its own copy of a text that the file may hold only once.
    if !inline, archived.family == .url {
      try loader.spend((archived.urlParts ?? []).reduce(0) { $0 + $1.utf8.count } / 64)
    }
    return try read(archived)
  }
}

extension BuiltIn where Self: FixedWidthInteger {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec<Self>(
      isInline: bitWidth <= 64, blank: 0,
      write: { number, _ in
        Int64(exactly: number).map { .integer($0) } ?? UInt64(exactly: number).map { .unsigned($0) }
          ?? .string(String(number))
      },
      read: { $0.leaf?.integer() ?? (bitWidth > 64 ? $0.string.flatMap { Self($0) } : nil) })
  }
}

extension BuiltIn where Self: BinaryFloatingPoint {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec<Self>(
      isInline: true, blank: 0, write: { number, _ in .real(Double(number)) },
      read: { $0.leaf?.exactReal() })
  }
}

extension Int: BuiltIn {}
extension Int8: BuiltIn {}
extension Int16: BuiltIn {}
extension Int32: BuiltIn {}
extension Int64: BuiltIn {}
@available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
extension Int128: BuiltIn {}
extension UInt: BuiltIn {}
extension UInt8: BuiltIn {}
extension UInt16: BuiltIn {}
extension UInt32: BuiltIn {}
extension UInt64: BuiltIn {}
@available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *)
extension UInt128: BuiltIn {}
extension Float: BuiltIn {}
extension Double: BuiltIn {}
#if !(os(macOS) && arch(x86_64))
  extension Float16: BuiltIn {}
#endif

extension Bool: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec(isInline: true, blank: false, write: { value, _ in .bool(value) }, read: \.bool)
  }
}

extension String: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec(blank: "", write: { text, _ in .string(text) }, read: \.string)
  }
}

extension Character: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec<Character>(
      blank: " ", write: { character, _ in .string(String(character)) },
      read: { $0.string.flatMap { $0.dropFirst().isEmpty ? $0.first : nil } })
  }
}

extension Data: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec(blank: Data(), write: { data, _ in .data(data) }, read: \.data)
  }
}

extension Decimal: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec<Decimal>(
      blank: 0,
      write: { number, writer in
        writer.boxesNumbers && !writer.nesting.isInsideValue
          ? writer.add(codingObject: FoundationValue.object(for: number))
          : .string(number.description)
      },
      read: { archived in
        guard let text = archived.string ?? archived.double.flatMap({ _ in archived.plainText })
        else { return archived.decimal }
        // `Decimal(string:)` takes any text that begins with a number.
        guard text.utf8.count < 200, Double(text) != nil else { return nil }
        if text == "NaN" { return .nan }
        // It also drops the digits that it has no room for.
        return Decimal(string: text).flatMap {
          digits(of: $0.description) == digits(of: text) ? $0 : nil
        }
      })
  }

  /// The significant digits of a number, without the zeros before and after them.
  private static func digits(of text: String) -> [UInt8] {
    let zero = UInt8(ascii: "0")
    let mantissa = text.utf8.prefix { $0 != UInt8(ascii: "e") && $0 != UInt8(ascii: "E") }
    let digits = mantissa.filter { (zero...zero + 9).contains($0) }.drop { $0 == zero }
    return digits.reversed().drop { $0 == zero }.reversed()
  }
}

extension Date: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec<Date>(
      blank: .distantPast, write: { $1.add(.date, [.real($0.timeIntervalSinceReferenceDate)]) },
      read: \.date)
  }
}

extension UUID: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec<UUID>(
      blank: UUID(), write: { $1.add(.uuid, [.data(withUnsafeBytes(of: $0.uuid) { Data($0) })]) },
      read: \.uuid)
  }
}

extension URL: BuiltIn {
  static func makeCodec(in catalog: Catalog) -> AnyCodec {
    LeafCodec<URL>(
      blank: URL(string: "about:blank"),
      write: { url, writer in
        let base = url.baseURL.map { writer.add(.url, [.null, .string($0.absoluteString)]) }
        return writer.add(.url, [base ?? .null, .string(url.relativeString)])
      }, read: \.url)
  }
}
