import MortalImage

/// Where a value of some type keeps its references.
package final class ValueLayout {
  package enum Content {
    /// Data that cannot be the address of a block, such as a metatype or an enum with no payload.
    case inert
    /// Data that owns nothing but may be an address, such as an `Int` or a pointer.
    case plain
    /// Bytes whose type is not known, so that any word may be a strong reference.
    case unknown
    case reference(Strength)
    /// A strong reference with flags in its spare bits, as in a `String`. With its top bit set, it
    /// is no reference.
    case taggedReference
    /// A function, and then a strong reference to its context.
    case closure
    /// Three words for a value or its box, and then the value's type.
    case existential
    case fields([Field])
    case cases(EnumLayout)
    case elements(count: Int, ValueLayout)
  }

  package struct Field {
    /// A stored property that the user or a dependency declared.
    package struct Property {
      package let name: String
      package let isVariable: Bool
      /// False if its declaration could not take `weak`, whatever it holds.
      package let canBeWeak: Bool
      /// Whether it can be set to `nil`, to an empty collection or to a closure that does nothing.
      package var canBeCleared = true
      package var isCollection = false

      package init(_ name: String, isVariable: Bool = true, canBeWeak: Bool = true) {
        self.name = name
        self.isVariable = isVariable
        self.canBeWeak = canBeWeak
      }
    }

    /// How a part of a value shows in a chain.
    package enum Name {
      case written(Property)
      /// A name that the user cannot make weak: a tuple's element, a case or a library's property.
      case fixed(String)
      /// The contents of a container, such as a `Mutex`.
      case contents
      /// A wrapper that nobody writes, such as `Optional.some`.
      case transparent
      /// The toolchain's own machinery: neither it nor anything inside it is named.
      case `private`
    }

    package var name: Name
    package var offset: Int
    package var layout: ValueLayout
  }

  package let size: Int
  package let alignment: Int
  let extraInhabitants: ExtraInhabitants
  package let content: Content
  /// Whether any part of it is, or may be, a reference that the runtime counts.
  package let hasReferences: Bool
  /// Set if it is a slice.
  package internal(set) var slice: SliceLayout?

  init(size: Int, alignment: Int, extraInhabitants: ExtraInhabitants = .none, content: Content) {
    self.size = size
    self.alignment = alignment
    self.extraInhabitants = extraInhabitants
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

  /// A value of whole words. Its extra inhabitants are the lowest values of its first word.
  package convenience init(words: Int, extraInhabitants: Int = Address.pageSize, _ content: Content)
  {
    self.init(
      size: 8 * words, alignment: 8,
      extraInhabitants: .init(count: extraInhabitants, encoding: .lowAddress),
      content: content)
  }

  /// Lays out the parts of a struct or tuple in order, or fails if they are too large.
  convenience init?(parts: [(name: Field.Name, layout: ValueLayout)]) {
    var size = 0
    var alignment = 1
    // The whole takes its extra inhabitants from the part that has the most. The first wins a tie.
    var most = ExtraInhabitants.none
    var fields: [Field] = []
    for (name, layout) in parts {
      let offset = size.roundedUp(to: layout.alignment)
      fields.append(Field(name: name, offset: offset, layout: layout))
      if layout.extraInhabitants.count > most.count {
        most = layout.extraInhabitants.moved(by: offset)
      }
      size = offset + layout.size
      alignment = max(alignment, layout.alignment)
    }
    guard size <= MetadataLayout.largestValue else { return nil }
    self.init(size: size, alignment: alignment, extraInhabitants: most, content: .fields(fields))
  }

  /// The distance from one element of an array to the next.
  package var stride: Int { max(1, size.roundedUp(to: alignment)) }

  package var isUnknown: Bool {
    if case .unknown = content { true } else { false }
  }
}
