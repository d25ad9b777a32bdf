/// The class and the keys that a node of a snapshot is written with.
final class Shape: Hashable, Sendable {
  enum Kind {
    case object, array, set, orderedSet, dictionary
    /// Members alternate with their counts.
    case countedSet
    /// A dictionary whose keys have an order.
    case record
  }

  struct Field: Hashable {
    let key: String
    var isInline = true
    /// Whether loading sets it only when every object exists.
    var isConnected = false
  }

  static let array = Shape(.array, "NSArray")
  static let set = Shape(.set, "NSSet")
  static let dictionary = Shape(.dictionary, "NSDictionary")
  static let codableStruct = Shape(struct: .dictionary)
  static let null = Shape(.object, "NSNull")
  static let date = Shape(.object, "NSDate", fields: [Field(key: "NS.time")])
  static let uuid = Shape(.object, "NSUUID", fields: [Field(key: "NS.uuidbytes")])
  static let url = Shape(
    .object, "NSURL", fields: ["NS.base", "NS.relative"].map { Field(key: $0, isInline: false) })
  static let wrappedString = Shape(
    .object, "NSMutableString", "NSString", fields: [Field(key: "NS.string")])
  /// Wraps an enum's fallback case until the writer has noted where that is. It is never written.
  static let fallbackCase = Shape(.array, "NSArray")

  let kind: Kind
  let description: ClassDescription
  let fields: [Field]

  init(_ kind: Kind, _ description: ClassDescription, fields: [Field] = []) {
    self.kind = kind
    self.description = description
    self.fields = fields
  }

  /// The shape of a dictionary that stands for a struct.
  convenience init(
    struct kind: Kind, nilKeys: [String] = [], requiredKeys: [String] = [],
    renames: [ClassDescription.Rename] = []
  ) {
    let names = ["NSDictionary", "NSObject"]
    let description = ClassDescription(
      names: names, nilKeys: nilKeys, requiredKeys: requiredKeys, renames: renames)
    self.init(kind, description)
  }

  private convenience init(_ kind: Kind, _ names: String..., fields: [Field] = []) {
    self.init(kind, ClassDescription(names: names + ["NSObject"]), fields: fields)
  }

  var className: String { description.names[0] }

  /// Whether a dictionary stands for a struct, or for a case with its associated values.
  var isStruct: Bool { description.nilKeys != nil }

  /// How many members make one entry.
  var stride: Int { kind == .dictionary || kind == .record || kind == .countedSet ? 2 : 1 }

  /// The stride of a collection that has no order, or else `nil`.
  var unorderedStride: Int? {
    kind == .set || kind == .dictionary || kind == .countedSet ? stride : nil
  }

  static func == (left: Shape, right: Shape) -> Bool {
    left.kind == right.kind && left.description == right.description && left.fields == right.fields
  }

  func hash(into hasher: inout Hasher) {
    hasher.combine(description)
    hasher.combine(fields)
  }
}

/// Keeps one copy of each shape that is worked out from a value instead of from its type.
struct ShapePool {
  private var shapes: Set<Shape> = []

  mutating func shared(_ shape: Shape) -> Shape { shapes.insert(shape).memberAfterInsert }
}
