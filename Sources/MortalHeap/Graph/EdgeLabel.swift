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

/// What an edge is called, and how strong it is.
struct EdgeLabel: Hashable {
  var strength: Strength
  var place: Place
  /// Set if the reference is the context of a closure.
  var closure: ClosureSite?
}

/// Identifies the code of a closure.
struct ClosureSite: Hashable {
  var function: Address
  /// The metadata of its context, which for a bound method is the class of the receiver.
  var contextMetadata: Address
}
