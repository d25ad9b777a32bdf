/// Where a value of some type keeps its references.
final class ValueLayout {
  enum Content {
    /// Data that cannot be an address.
    case inert
    /// Data that owns nothing, though any word of it may be an address.
    case plain
    /// Bytes whose type is not known, so that any word may be a strong reference.
    case unknown
    case reference(Strength)
    /// A strong reference with flags in its spare bits, or no reference if its top bit is set.
    case taggedReference
    /// A function, and then a strong reference to its context.
    case closure
    /// Three words for a value or its box, and then the value's type.
    case existential
    case fields([Field])
    case cases(EnumLayout)
    case elements(count: Int, ValueLayout)
  }

  struct Field {
    /// How a part of a value shows in a chain.
    enum Name {
      case written(String)
      /// A tuple's element, an enum's case or a library's property. The user cannot make it weak.
      case fixed(String)
      /// The contents of a container, such as a `Mutex`.
      case contents
      /// A wrapper that nobody writes, such as `Optional.some`.
      case transparent
      /// The toolchain's own machinery: neither it nor anything inside it is named.
      case `private`
    }

    var name: Name
    var offset: Int
    var layout: ValueLayout
  }

  /// No value is larger, so sums and products of a few sizes cannot overflow.
  static let sizeLimit = 1 << 31

  let size: Int
  let alignment: Int
  let spareValues: SpareValues
  let content: Content
  /// Whether any part of it is, or may be, a reference that the runtime counts.
  let hasReferences: Bool

  init(size: Int, alignment: Int, spareValues: SpareValues = .none, content: Content) {
    self.size = size
    self.alignment = alignment
    self.spareValues = spareValues
    self.content = content
    hasReferences =
      switch content {
      case .inert, .plain, .reference(.unsafe): false
      case .unknown, .reference, .taggedReference, .closure, .existential: true
      case .fields(let fields): fields.contains(where: \.layout.hasReferences)
      case .cases(let cases): cases.payloads.contains(where: \.layout.hasReferences)
      case .elements(_, let element): element.hasReferences
      }
  }

  /// A value of whole words, whose first word has `spare` impossible low values.
  convenience init(words: Int, spare: Int = SpareValues.lowAddressCount, _ content: Content) {
    self.init(
      size: 8 * words, alignment: 8, spareValues: .init(count: spare, encoding: .lowAddress),
      content: content)
  }

  /// Lays out the parts of a struct or tuple in order, or fails if they are too large.
  convenience init?(parts: [(name: Field.Name, layout: ValueLayout)]) {
    var (size, alignment, spare) = (0, 1, SpareValues.none)
    var fields: [Field] = []
    for (name, layout) in parts {
      let offset = size.roundedUp(to: layout.alignment)
      fields.append(Field(name: name, offset: offset, layout: layout))
      if layout.spareValues.count > spare.count { spare = layout.spareValues.moved(by: offset) }
      size = offset + layout.size
      alignment = max(alignment, layout.alignment)
    }
    guard size <= Self.sizeLimit else { return nil }
    self.init(size: size, alignment: alignment, spareValues: spare, content: .fields(fields))
  }

  /// The distance from one element of an array to the next.
  var stride: Int { max(1, size.roundedUp(to: alignment)) }
}

extension Int {
  func roundedUp(to alignment: Int) -> Int { (self + alignment - 1) / alignment * alignment }
}
