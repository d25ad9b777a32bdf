/// What a block of memory is.
struct NodeType: Hashable {
  enum Kind: Hashable {
    /// An instance of a class that people name in their code.
    case instance
    /// A Swift object that the compiler or a library made to carry something else: a closure's
    /// context, a box, or a collection's storage. It is folded into the link that leads to it.
    case carrier
    /// A closure that was handed to C. It owns what it captures, but Swift does not count it.
    case block
    /// Memory that is not a Swift object.
    case raw

    var isSwiftObject: Bool { self == .instance || self == .carrier }
  }

  var kind: Kind
  /// The name with its modules, as in `App.Cache<Swift.Int>`.
  var name: String
  var shortName: String
  /// Whether the user's code declared it, or a type inside it.
  var involvesUser = false
  /// Whether it is a class of the user's own.
  var isUserClass = false
  /// A class and its superclasses, without modules or generic arguments.
  var lineage: [String] = []

  static let raw = NodeType(.raw, "raw memory")
  static let block = NodeType(.block, "block")
}

extension NodeType {
  init(_ kind: Kind, _ name: String, involvesUser: Bool = false) {
    self.init(kind: kind, name: name, shortName: name, involvesUser: involvesUser)
  }
}
