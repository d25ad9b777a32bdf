import MortalRuntime
import MortalSystem

/// What an edge is called, and how strong it is.
package struct EdgeLabel: Hashable {
  package var strength: Strength
  package var field: FieldPath
  /// Set if the reference is the context of a closure.
  package var closure: CodeSite?

  package init(_ strength: Strength, at field: FieldPath = FieldPath(), closure: CodeSite? = nil) {
    self.strength = strength
    self.field = field
    self.closure = closure
  }

  /// A word about which nothing is known.
  package static var anonymous: EdgeLabel { EdgeLabel(.guessed) }
}
