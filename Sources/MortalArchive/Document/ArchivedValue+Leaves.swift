extension ArchivedValue {
  /// Whether this is nil or `NSNull`.
  public var isNil: Bool { if case .null = leaf { true } else { false } }

  /// A Boolean, or the integer 0 or 1.
  public var bool: Bool? { leaf?.bool }

  /// A number that is whole and fits in an `Int`.
  public var int: Int? { leaf?.integer() }

  public var double: Double? { leaf?.double }

  public var string: String? { if case .string(let text) = leaf { text } else { nil } }

  public var data: Data? { if case .data(let data) = leaf { data } else { nil } }

  public var date: Date? {
    if case .date(let seconds) = leaf { Date(timeIntervalSinceReferenceDate: seconds) } else { nil }
  }

  public var uuid: UUID? {
    guard family == .uuid, let bytes = value(for: "NS.uuidbytes")?.data, bytes.count == 16 else {
      return nil
    }
    return UUID(uuid: bytes.withUnsafeBytes { $0.loadUnaligned(as: uuid_t.self) })
  }

  public var url: URL? {
    guard let parts = urlParts else { return nil }
    var url: URL?
    for part in parts.reversed() {
      guard let next = part.isEmpty ? url : URL(string: part, relativeTo: url) else { return nil }
      url = next
    }
    return url
  }

  /// An `NSDecimalNumber`.
  public var decimal: Decimal? {
    guard family == .decimal, let exponent = value(for: "NS.exponent")?.int,
      (-128...127).contains(exponent),
      let length = value(for: "NS.length")?.int, (0...8).contains(length),
      let isNegative = value(for: "NS.negative")?.bool,
      let mantissa = value(for: "NS.mantissa")?.data, mantissa.count == 16
    else { return nil }
    guard length > 0 else { return isNegative ? .nan : 0 }
    // The mantissa is 16-bit words, the lowest first. `bo` is their byte order, as in `NSByteOrder`.
    let isBigEndian = value(for: "NS.mantissa.bo")?.int == 2
    let bytes = (0..<2 * length).map { mantissa[mantissa.startIndex + (isBigEndian ? $0 ^ 1 : $0)] }
    guard let significand = Decimal(string: Mantissa.digits(of: bytes)) else { return nil }
    return Decimal(sign: isNegative ? .minus : .plus, exponent: exponent, significand: significand)
  }

  var leaf: PropertyList.Value? { if case .leaf(let value) = content { value } else { nil } }

  /// The relative part of a URL and of each of its bases. In a damaged file the bases may form a
  /// cycle, so there is a limit.
  var urlParts: [String]? {
    var parts: [String] = []
    var next: ArchivedValue? = self
    while let url = next, !url.isNil {
      guard parts.count < 16, url.family == .url, let part = url.value(for: "NS.relative")?.string
      else {
        return nil
      }
      parts.append(part)
      next = url.value(for: "NS.base")
    }
    return parts
  }
}

extension ArchivedValue: CustomStringConvertible {
  /// A short form for people, which does not follow references.
  public var description: String { plainText ?? className ?? kindName }

  /// The value as a program would write it, unless it is a collection or an object.
  package var plainText: String? {
    switch leaf {
    case .null: "nil"
    case .bool(let value): String(value)
    case .integer(let number): String(number)
    case .unsigned(let number): String(number)
    case .real(let number): String(number)
    case .date(let seconds): XMLDate.text(seconds) ?? "\(seconds) seconds from 2001"
    case .string(let text): text.debugDescription
    case .data(let data): data.count == 1 ? "1 byte" : "\(data.count) bytes"
    default: uuid?.uuidString ?? url?.absoluteString ?? decimal?.description
    }
  }

  /// Whether there is a ``plainText``.
  package var isPlain: Bool { leaf != nil || plainText != nil }

  /// About how many bytes it takes to write the value, or else its class.
  package var plainSize: Int {
    (string ?? url?.absoluteString ?? className)?.utf8.count ?? data?.count ?? 0
  }

  /// What an error says it found.
  var kindName: String {
    switch content {
    case .leaf(.null): "nil"
    case .leaf(.bool): "a Boolean"
    case .leaf(.string): "a string"
    case .leaf(.data): "data"
    case .leaf(.date): "a date"
    case .leaf: plainText.map { "the number \($0)" } ?? "a broken reference"
    case .list: "an array"
    case .dictionary: "a dictionary"
    case .fields:
      (family != nil && plainText == nil ? "a malformed " : "") + TypeName.simple(className ?? "")
    }
  }
}

extension PropertyList.Value {
  var bool: Bool? {
    switch self {
    case .bool(let value): value
    case .integer(let number) where number == 0 || number == 1: number == 1
    default: nil
    }
  }

  var double: Double? {
    switch self {
    case .real(let number): number
    case .integer(let number): Double(number)
    case .unsigned(let number): Double(number)
    default: nil
    }
  }

  /// The number, unless `Number` would round it.
  func exactReal<Number: BinaryFloatingPoint>() -> Number? {
    switch self {
    case .integer(let number): Number(exactly: number)
    case .unsigned(let number): Number(exactly: number)
    case .real(let number): number.isNaN ? Number(number) : Number(exactly: number)
    default: nil
    }
  }

  func integer<Number: BinaryInteger>() -> Number? {
    switch self {
    case .integer(let number): Number(exactly: number)
    case .unsigned(let number): Number(exactly: number)
    case .real(let number): Number(exactly: number)
    default: nil
    }
  }
}
