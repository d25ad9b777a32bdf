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
  private var remains: Remains?

  public init() {}

  deinit {
    kept += plainOutlets.values.flatMap(\.objects).compactMap {
      $0.isRetaining ? $0.wrappedValue : nil
    }
    guard !children.isEmpty || !kept.isEmpty else { return }
    let (remains, isOutermost) = (self.remains ?? Remains(), self.remains == nil)
    remains.objects += kept + children.reversed()
    (kept, children, plainOutlets) = ([], [], [:])
    while isOutermost, var next = remains.objects.popLast() {
      if isKnownUniquelyReferenced(&next) { next.remains = remains }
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
private final class Remains {
  var objects: [NibObject] = []
}
