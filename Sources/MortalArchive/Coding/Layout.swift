/// The stored parts of a class, a struct or an enum case, and how to make one from them.
final class Layout {
  typealias Hook = (AnyObject, () -> LoadContext) throws -> Void

  enum Kind {
    case object, structure, enumCase
    /// A class that is only `NSCoding`, or one of Foundation's. It has no fields.
    case coding
  }

  /// A class or one of its superclasses.
  struct Level {
    let type: Any.Type
    let name: String
    let firstField: Int
  }

  let type: Any.Type
  let kind: Kind
  /// What archives call the class or the case.
  let name: String
  /// The names that the model spells out: the former ones, and the present one if it is given.
  let givenNames: [String]
  let make: (_Reader) throws -> AnyObject
  var didLoad: Hook?
  var didLoadAll: Hook?

  /// The keys that are known, and are neither loaded nor carried.
  var retiredKeys: Set<String>
  var isFallback = false
  var boxesNumbers: Bool

  /// A superclass's fields come first.
  private(set) var fields: [Field]
  /// Each class from the topmost down.
  let levels: [Level]

  /// The positions of the fields that can hold nodes, by when they are set.
  private(set) var withNodes = (made: [Int](), connected: [Int]())
  /// The positions of the fields that are set as soon as the instance exists.
  private(set) var setAfterInit: [Int] = []
  /// The positions of the variables that a property wrapper manages.
  private(set) var wrapped: [Int] = []

  private var positions: [String: Int]

  init(
    _ type: Any.Type, kind: Kind, name: String?, formerNames: [String] = [],
    inheriting parent: Layout? = nil, make: @escaping (_Reader) throws -> AnyObject
  ) {
    self.type = type
    self.kind = kind
    self.name = name ?? TypeName.qualified(type)
    self.make = make
    givenNames = formerNames + (name.map { [$0] } ?? [])
    retiredKeys = parent?.retiredKeys ?? []
    boxesNumbers = parent?.boxesNumbers ?? false
    fields = parent?.fields ?? []
    positions = parent?.positions ?? [:]
    levels = (parent?.levels ?? []) + [Level(type: type, name: self.name, firstField: fields.count)]
  }

  /// Whether an instance has an identity.
  var isObject: Bool { kind == .object || kind == .coding }

  /// The keys that a field reads beside its own, which an older version may know it by.
  var renames: [ClassDescription.Rename] {
    let formerKeys = positions.filter { fields[$0.value].key != $0.key }.sorted { $0.key < $1.key }
    return formerKeys.map { ClassDescription.Rename(former: $0.key, present: fields[$0.value].key) }
  }

  func add(_ field: Field) {
    // A class and its superclass may each have a private property of one name.
    if let other = positions[field.key], fields[other].key == field.key {
      field.twin = other
      // Files that have no constants give the plain key to the other property.
      if fields[other].traits.contains(.isConstant), !field.traits.contains(.isConstant) {
        let level = levels.last { $0.firstField <= other }?.name ?? name
        fields[other].key = "\(TypeName.simple(level)).\(field.key)"
        positions[fields[other].key] = other
      } else {
        field.key = "\(TypeName.simple(name)).\(field.key)"
      }
    }
    for key in field.formerKeys where positions[key] == nil { positions[key] = fields.count }
    positions[field.key] = fields.count
    fields.append(field)
  }

  /// Gives each field what the runtime knows of it: its memory, and its case in `CodingKeys`.
  func consultRuntime() {
    guard kind != .enumCase else { return }
    let ends = levels.dropFirst().map(\.firstField) + [fields.count]
    for (level, end) in zip(levels, ends) {
      let stored = StoredField.all(declaredBy: level.type)
      let codingKeys = CodingKeyTable.keys(of: level.type)
      for position in level.firstField..<end {
        fields[position].findStorage(among: stored)
        if let codingKeys { adopt(codingKeys, forFieldAt: position) }
      }
    }
  }

  private func adopt(_ codingKeys: [String: String], forFieldAt position: Int) {
    let field = fields[position]
    // The cases of an `@Observable` class are named after its storage, as in `_title`.
    if let key = codingKeys[field.name] ?? codingKeys["_" + field.name] {
      if positions[key] == nil { positions[key] = position }
    } else {
      field.isOmittedByCodingKeys =
        !field.traits.contains(.isMarked) && !codingKeys.values.contains(field.name)
    }
  }

  /// Works out when each field is set, once all the types that it can reach are linked.
  func schedule() {
    for (position, field) in fields.enumerated() {
      field.schedule(inObject: isObject)
      if field.isWrapped { wrapped.append(position) }
      if field.timing == .afterInit { setAfterInit.append(position) }
      if field.timing == .connection {
        withNodes.connected.append(position)
      } else if field.codec.hasNodes, field.timing != .never {
        withNodes.made.append(position)
      }
    }
  }

  /// The field that reads `key`. A guess spares the hashing when a file has our order.
  func position(of key: String, guess: Int) -> Int? {
    guess < fields.count && fields[guess].key == key ? guess : positions[key]
  }

  /// Whether the model says that this class is the one that a file calls `archivedName`.
  ///
  /// A given name needs no module. One word also names a class beside this one: on `Text.Note`,
  /// `formerly: "Memo"` stands for `Text.Memo` as well as for `Memo`.
  func isGivenName(_ archivedName: String) -> Bool {
    let nestedName = TypeName.nested(archivedName)
    let ownName = TypeName.nested(TypeName.qualified(type))
    let scope = ownName.dropLast(TypeName.simple(ownName).count)
    return givenNames.contains { given in
      let forms = [given, TypeName.nested(given), scope + given]
      return forms.contains(archivedName) || forms.contains(nestedName)
    }
  }

  /// Whether `archivedName` is the name of this class, in any module or in none.
  func isNameInAnyModule(_ archivedName: String) -> Bool {
    let ownName = TypeName.nested(name)
    return ownName == archivedName || ownName == TypeName.nested(archivedName)
      || isGivenName(archivedName)
  }

  /// Ends the cycle that a recursive type makes between layouts and codecs.
  func unlink() { fields = [] }
}
