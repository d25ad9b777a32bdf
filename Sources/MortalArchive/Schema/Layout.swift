/// The stored parts of a class, a struct or an enum case, and how to make one from them.
final class Layout {
  let type: Any.Type
  let name: String
  let formerNames: [String]
  let make: (_Reader) throws -> AnyObject
  var didLoad: ((AnyObject, () -> LoadContext) throws -> Void)?

  /// A superclass's fields come first.
  private(set) var fields: [Field]
  /// Each class from the topmost down, with its archived name and the first of its own fields.
  let levels: [(type: Any.Type, name: String, firstField: Int)]

  /// The positions of the fields that can hold nodes, by when they are set.
  private(set) var withNodes = (made: [Int](), connected: [Int]())
  /// The positions of the fields that are set as soon as the object exists.
  private(set) var withSetters: [Int] = []

  /// The positions of the variables that are set once more, in case an observer changed them.
  private(set) var restored: [Int] = []

  private var positions: [String: Int] = [:]

  init(
    _ type: Any.Type, name: String, formerNames: [String], inheriting parent: Layout?,
    make: @escaping (_Reader) throws -> AnyObject
  ) {
    (self.type, self.name, self.formerNames, self.make) = (type, name, formerNames, make)
    (fields, positions) = (parent?.fields ?? [], parent?.positions ?? [:])
    levels = (parent?.levels ?? []) + [(type, name, fields.count)]
  }

  var isObject: Bool { didLoad != nil }

  func add(_ field: Field) {
    // A class and its superclass may each have a private property of one name.
    if let other = positions[field.key], fields[other].key == field.key {
      (field.key, field.twin) = ("\(TypeName.simple(name)).\(field.key)", other)
    }
    for key in field.formerKeys where positions[key] == nil { positions[key] = fields.count }
    positions[field.key] = fields.count
    fields.append(field)
  }

  /// Works out when each field is set, once all the types that it can reach are linked.
  func schedule() {
    for (position, field) in fields.enumerated() {
      field.schedule()
      if field.timing == .setter { withSetters.append(position) }
      if field.timing == .connection {
        withNodes.connected.append(position)
      } else if field.codec.hasNodes {
        withNodes.made.append(position)
      }
    }
    guard fields.contains(where: { $0.traits.contains(.isObserved) }) else { return }
    restored = fields.indices.filter {
      fields[$0].hasSetter && !fields[$0].traits.contains(.isObserved)
    }
  }

  /// The field that reads `key`. A guess spares the hashing when a file has our order.
  func position(of key: String, guess: Int) -> Int? {
    guess < fields.count && fields[guess].key == key ? guess : positions[key]
  }

  /// Ends the cycle that a recursive type makes between layouts and codecs.
  func unlink() { fields = [] }
}
