import MortalRuntime
import MortalSystem

/// What a block of memory is.
package struct NodeType: Hashable, Sendable {
  package enum Kind: Hashable, Sendable {
    /// An instance of a class that people name in their code.
    case instance
    /// A Swift object that the compiler or a library made to carry something else: a closure's
    /// context, a box, or a collection's storage. It is folded into the link that leads to it.
    case carrier
    /// A closure that was handed to C. It owns what it captures. It has a count only if Swift made
    /// it.
    case block
    /// Memory that is not a Swift object.
    case raw

    package var isSwiftObject: Bool { self == .instance || self == .carrier }
  }

  /// What else is known about a block.
  package enum Mark: Hashable, Sendable {
    /// A piece of a task, of a dispatch source or of an object. Other raw memory points at it only
    /// by chance.
    case part
    /// The dispatch source itself, as the program has it.
    case handle
    /// An object whose `deinit` has begun, and the short name of its type.
    case deinitialised(String)
    /// The one node that stands for all freed memory.
    case freed

    /// A child task that has ended, and whose group has not taken its result.
    case finishedChild

    /// Whether a reference to it dangles.
    package var isGone: Bool {
      switch self {
      case .deinitialised, .freed: true
      case .part, .handle, .finishedChild: false
      }
    }
  }

  /// What the runtimes use a block for. It decides only whose memory the block counts as.
  package enum Role: Hashable, Sendable {
    /// More frames of a task.
    case frames
    /// The counts of an object that has had a weak reference. It lasts until the last of those
    /// goes.
    case sideTable
    /// A record that Dispatch keeps for reuse. Each thread has a bounded number.
    case cache
  }

  package var kind: Kind
  /// The name with its modules, as in `App.Cache<Swift.Int>`.
  ///
  /// It identifies the type in JSON and in fingerprints. So the names that Mortal makes up, such as
  /// `raw memory`, must never change.
  package var name: String
  package var shortName: String
  /// Whether the user's code declared it, or a type inside it.
  package var involvesUser: Bool
  /// Whether it is a class of the user's own. Until ``Authorship`` has told them apart, a class of
  /// a dependency counts as the user's too.
  package var isUserClass: Bool
  package internal(set) var isDependencyClass = false
  /// Where to look up the declarations of a class and its superclasses, short of the toolchain's.
  package var sites: [CodeSite] = []
  /// A class and its superclasses, without modules or generic arguments.
  package var lineage: [String]
  /// Set if paths begin here.
  package var root: Root?
  package var mark: Mark?
  package var role: Role?

  package init(
    _ kind: Kind, name: String, shortName: String? = nil, involvesUser: Bool = false,
    isUserClass: Bool = false, lineage: [String] = []
  ) {
    self.kind = kind
    self.name = name
    self.shortName = shortName ?? name
    self.involvesUser = involvesUser
    self.isUserClass = isUserClass
    self.lineage = lineage
  }

  /// Raw memory that something is known about.
  package init(root: Root? = nil, mark: Mark? = nil, role: Role? = nil) {
    self = role == .sideTable ? NodeType(.raw, name: "side table") : .raw
    self.role = role
    self.root = root
    self.mark = mark
  }

  package static let raw = NodeType(.raw, name: "raw memory")
  package static let block = NodeType(.block, name: "block")
  package static let task = NodeType(.instance, name: Toolchain.TypeName.task, shortName: "Task")

  package static func closureContext(involvesUser: Bool) -> NodeType {
    NodeType(.carrier, name: "closure context", involvesUser: involvesUser)
  }

  /// A box that the compiler made, for a captured variable or an indirect case.
  package static func box(involvesUser: Bool) -> NodeType {
    NodeType(.carrier, name: "box", involvesUser: involvesUser)
  }

  /// A box that the runtime made, for an existential or an error.
  package static func box(of type: TypeRef) -> NodeType {
    NodeType(
      .carrier, name: "box of \(type.name)", shortName: "box of \(type.shortName)",
      involvesUser: type.involvesUser)
  }

  package var module: String { String(name.prefix { $0 != "." }) }

  /// The name with no generic arguments, and with nothing that follows them.
  package var genericName: String { String(name.prefix { $0 != "<" }) }

  package var isGone: Bool { mark?.isGone == true }

  /// Whether it is a class of the user's or of a dependency's.
  package var isProgramClass: Bool { isUserClass || isDependencyClass }
}
