import MortalProcess

/// What a reference does for the object that it points at.
enum Strength: UInt8, Hashable {
  /// The type of the field says that it holds one of the object's counts.
  case strong
  case weak
  case unowned
  /// A pointer, an `Unmanaged`, or an integer with an address in it. It may keep a block in use.
  case unsafe
  /// A word of unknown type that points at a block. It may be any of the above, or stale.
  case guessed

  /// Whether the program might still use, or release, an object by way of such a reference.
  var keepsInUse: Bool { self != .weak && self != .unowned }
}

/// Where in its holder a reference is stored.
struct EdgeLabel: Hashable {
  /// What kind of place the path ends at, which decides how the reference could be weakened.
  enum Slot: Hashable {
    case property
    /// A property of a type such as `any Delegate`, which is not limited to classes.
    case existentialProperty
    case other
  }

  /// Which of a context's captures the path starts from.
  struct Capture: Hashable {
    var index: Int
    var count: Int
  }

  /// Stands for an element of a collection in a path.
  static let element = "[…]"

  var strength: Strength
  /// The way from the holder to the reference, as in `.state.handlers[…]`.
  var path = ""
  var slot = Slot.other
  var capture: Capture?
  /// Set if the reference is the context of a closure.
  var closure: ClosureSite?
}

/// Identifies the code of a closure.
struct ClosureSite: Hashable {
  var function: Address
  /// The metadata of its context, which for a bound method is the class of the receiver.
  var contextMetadata: Address
}
