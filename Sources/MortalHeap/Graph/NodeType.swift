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

  /// What is known about a block that is not a Swift object.
  enum Mark: Hashable {
    /// A piece of a task, of a dispatch source or of an object, at which other raw memory points only by chance.
    case part
    /// The dispatch source itself, as the program has it.
    case handle
    /// An object whose `deinit` has begun, and its type; or with no name, freed memory.
    case gone(String)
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
  /// Set if paths begin here.
  var holder: Holder?
  var mark: Mark?

  static let raw = NodeType(.raw, "raw memory")
  static let block = NodeType(.block, "block")
}

extension NodeType {
  /// Raw memory that something is known about.
  init(holder: Holder? = nil, mark: Mark? = nil) {
    self = .raw
    (self.holder, self.mark) = (holder, mark)
  }
  init(_ kind: Kind, _ name: String, involvesUser: Bool = false) {
    self.init(kind: kind, name: name, shortName: name, involvesUser: involvesUser)
  }
}
