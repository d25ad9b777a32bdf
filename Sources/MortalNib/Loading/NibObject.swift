/// An object that a nib makes or is loaded for.
///
/// Subclass it, list the subclass's outlets and actions in ``members``, and register it with a
/// ``NibLoader``. For any other class the loader makes a plain `NibObject`, a stand-in.
///
///     final class Inspector: NibObject {
///       var panel: NibObject?
///       func close() { panel = nil }
///
///       override var members: [NibMember] {
///         [outlet("panel", \.panel), action("close:", close)]
///       }
///     }
open class NibObject: NibDeclaring, CustomDebugStringConvertible {
  /// The outlets, actions and attributes of the class. Add `super.members` first to inherit some.
  open var members: [NibMember] { [] }

  /// What the nib says of this object. It is `nil` unless a loader made it.
  public internal(set) final var source: Nib.Object?
  /// The objects that it contains, which it owns.
  public internal(set) final var children: [NibObject] = []
  public internal(set) final weak var parent: NibObject?
  /// Whether the legacy Mac policy's retain has yet to be released.
  public private(set) final var hasExtraRetain = false

  /// What it keeps as the framework's class would: the objects of its bindings and of its scene.
  final var kept: [NibObject] = []
  /// The outlets that its class does not declare.
  final var plainOutlets: [String: PlainOutlet] = [:]
  final var actions: [SentAction] = []

  /// Where to leave what it owns on dying, so that a deep tree is released by a loop.
  private var releaseQueue: ReleaseQueue?

  public init() {}

  deinit {
    kept += plainOutlets.values.flatMap(\.objects).compactMap {
      $0.isRetaining ? $0.wrappedValue : nil
    }
    guard !children.isEmpty || !kept.isEmpty else { return }
    // The outermost dying object releases the whole tree. An object that dies in its loop only adds
    // what it owns to the queue, so nothing recurses.
    let isOutermost = releaseQueue == nil
    let queue = releaseQueue ?? ReleaseQueue()
    queue.objects += kept + children.reversed()
    kept = []
    children = []
    plainOutlets = [:]
    while isOutermost, var next = queue.objects.popLast() {
      if isKnownUniquelyReferenced(&next) { next.releaseQueue = queue }
    }
  }

  /// Its class and its id, as in `UILabel #title`. A stand-in gives the class that it stands for.
  open var debugDescription: String { typeName + (source.map { " #\($0.id)" } ?? "") }

  /// Called once every object of the nib is made and connected.
  open func awakeFromNib() {}

  /// Gives the setter of an outlet that the class does not declare, under the iOS policy.
  ///
  /// The default throws, which fails the load. The loader asks for every setter before it calls
  /// any, so change nothing here but only in the setter. That is called for each connected object.
  open func setter(forUndefinedKey key: String) throws -> (NibObject) -> Void {
    throw NibError(
      .undefinedKey, "\(typeName) has no setter and no variable for the outlet '\(key)'")
  }

  /// The objects of an outlet that a stand-in or the framework's class took, while they live.
  public final subscript(outlet name: String) -> [NibObject] {
    plainOutlets[name]?.objects.compactMap(\.wrappedValue) ?? []
  }

  /// The names of the variables and outlets that do not retain, and whose object has gone.
  ///
  /// On an Apple platform, using one of these variables would use freed memory.
  public final var danglingOutlets: [String] {
    let declared = members.filter(\.isDangling).map(\.name)
    let plain = plainOutlets.filter { $0.value.isDangling }.keys
    return Set(declared).union(plain).sorted()
  }

  /// Balances the retain that the legacy Mac policy gave a top-level object.
  ///
  /// It does nothing if there is none, so unlike the real thing it cannot release too often.
  public final func releaseExtraRetain() {
    guard hasExtraRetain else { return }
    hasExtraRetain = false
    withExtendedLifetime(self) { Unmanaged.passUnretained(self).release() }
  }

  final func addExtraRetain() {
    hasExtraRetain = true
    _ = Unmanaged.passRetained(self)
  }

  final var isStandIn: Bool { Self.self == NibObject.self }

  /// The class that errors name: for a stand-in, the one that it stands for.
  final var typeName: String { (isStandIn ? source?.className : nil) ?? "\(Self.self)" }
}

/// An outlet that the framework's class has, or that a stand-in takes without knowing it.
struct PlainOutlet {
  let objects: [NibVariable<NibObject>]
  /// Whether the real outlet is known not to retain. If not, the real object may still be alive.
  let isUnretained: Bool

  var isDangling: Bool { isUnretained && objects.contains(where: \.isDangling) }
}

/// The objects that are waiting to be released.
private final class ReleaseQueue {
  var objects: [NibObject] = []
}

/// An action as its control holds it, which is without retaining the target.
struct SentAction {
  let selector: String
  let event: String?
  /// For an action to the first responder, the nib's owner, if there was one.
  let target: NibVariable<NibObject>
  let isForFirstResponder: Bool
}

extension NibObject {
  /// Sends the actions that the nib connected from this object, as a click would.
  ///
  /// An action to the first responder is offered to this object, then to the objects that contain
  /// it, and then to the nib's owner. It is dropped if none has it. A stand-in ignores any action.
  ///
  /// - Parameter event: Leaves out the actions for other events, such as `valueChanged`.
  /// - Throws: A ``NibError`` if a target has gone, or does not declare the action.
  public final func sendActions(for event: String? = nil) throws(NibError) {
    for action in actions where event == nil || action.event == nil || action.event == event {
      if action.isForFirstResponder {
        let chain = Array(sequence(first: self, next: \.parent)) + [action.target.wrappedValue]
        _ = chain.contains { $0?.perform(action.selector, sender: self) ?? false }
      } else if let target = action.target.wrappedValue {
        guard target.perform(action.selector, sender: self) || target.isStandIn else {
          throw NibError(
            .missingAction,
            "\(target.typeName) has no action '\(action.selector)' that takes \(typeName)")
        }
      } else {
        throw NibError(.dangling, "the target of the action '\(action.selector)' has been freed")
      }
    }
  }

  /// Returns whether the class has the action.
  private func perform(_ selector: String, sender: NibObject) -> Bool {
    for member in members.reversed() where member.name == selector {
      if case .action(let run) = member.kind, run(sender) { return true }
    }
    return false
  }
}
