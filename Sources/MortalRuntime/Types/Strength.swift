/// What a reference does for the object that it points at.
package enum Strength: UInt8, Hashable, Sendable {
  /// The type of the field says that it holds one of the object's counts.
  case strong
  case weak
  case unowned
  /// A pointer, an `Unmanaged`, or an integer with an address in it. It may keep a block in use.
  case unsafe
  /// A word of unknown type that points at a block. It may be any of the above, or stale.
  case guessed

  /// Whether the program might still use, or release, an object by way of such a reference.
  package var keepsInUse: Bool { self != .weak && self != .unowned }
}
