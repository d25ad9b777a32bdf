/// The class and the keys that a node of a snapshot is written with.
final class Shape: Sendable {
  enum Kind {
    case object, array, set, dictionary
    /// A dictionary whose keys have an order.
    case record
  }

  struct Field {
    let key: String
    var isInline = true
    /// Whether loading sets it only when every object exists.
    var isConnected = false
  }

  static let array = Shape(.array, "NSArray")
  static let set = Shape(.set, "NSSet")
  static let dictionary = Shape(.dictionary, "NSDictionary")
  static let record = Shape(.record, "NSDictionary")
  static let null = Shape(.object, "NSNull")
  static let date = Shape(.object, "NSDate", fields: [Field(key: "NS.time")])
  static let uuid = Shape(.object, "NSUUID", fields: [Field(key: "NS.uuidbytes")])
  static let url = Shape(
    .object, "NSURL", fields: ["NS.base", "NS.relative"].map { Field(key: $0, isInline: false) })
  static let wrappedString = Shape(
    .object, "NSMutableString", "NSString", fields: [Field(key: "NS.string")])
  static let stringAsBytes = Shape(
    .object, "NSString", fields: [Field(key: "NS.bytes"), Field(key: "NS.string")])

  let kind: Kind
  /// The class, and then its superclasses.
  let classNames: [String]
  let fields: [Field]

  init(_ layout: Layout) {
    kind = .object
    classNames = layout.levels.reversed().map(\.name) + ["NSObject"]
    fields = layout.fields.map {
      Field(key: $0.key, isInline: $0.codec.isInline, isConnected: $0.timing == .connection)
    }
  }

  private init(_ kind: Kind, _ names: String..., fields: [Field] = []) {
    (self.kind, classNames, self.fields) = (kind, names + ["NSObject"], fields)
  }

  /// How many members make one entry of a collection that has no order, or else `nil`.
  var unorderedStride: Int? { kind == .set ? 1 : kind == .dictionary ? 2 : nil }
}
