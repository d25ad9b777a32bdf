import MortalImage
import MortalSystem

/// Identifies the code of a closure, or the place at which a suspended task will go on.
package struct CodeSite: Hashable, Sendable {
  package let function: Address
  /// The metadata of a closure's context, which for a bound method is the class of the receiver.
  package let contextMetadata: Address

  package init(function: Address, contextMetadata: Address) {
    self.function = function
    self.contextMetadata = contextMetadata
  }

  package init(resuming function: Address) { self.init(function: function, contextMetadata: 0) }

  package var isResumePoint: Bool { contextMetadata == 0 }
}

/// One of the values in a closure's context.
package struct Capture: Hashable, Sendable {
  package let index: Int
  /// How many values the context has.
  package let count: Int

  package init(index: Int, count: Int) {
    self.index = index
    self.count = count
  }

  /// The only value of a context, or of a box.
  package static let sole = Capture(index: 0, count: 1)
}
