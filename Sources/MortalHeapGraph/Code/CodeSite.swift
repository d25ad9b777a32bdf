import MortalImage
import MortalSystem

/// Identifies the code of a closure, the place at which a task will go on, the `deinit` of a class,
/// or a frame of a stack.
package struct CodeSite: Hashable, Sendable {
  package let function: Address
  /// The metadata of a closure's context, which for a bound method is the class of the receiver.
  package let contextMetadata: Address

  package init(function: Address, contextMetadata: Address) {
    self.function = function
    self.contextMetadata = contextMetadata
  }

  package init(resuming function: Address) { self.init(function: function, contextMetadata: 0) }

  package init(destructor function: Address) { self.init(function: function, contextMetadata: 1) }

  /// A frame of an allocation's stack.
  package init(returningTo address: Address) { self.init(function: address, contextMetadata: 3) }
  package init(awaitingAt function: Address) { self.init(function: function, contextMetadata: 4) }

  /// Stands for `Task.sleep` and the clocks' `sleep`.
  package static let sleep = CodeSite(function: 0, contextMetadata: 2)

  // No metadata lies at such low addresses.
  package var isResumePoint: Bool { contextMetadata == 0 }
  package var isDestructor: Bool { contextMetadata == 1 }
  package var isReturnAddress: Bool { contextMetadata == 3 }
  package var isAwaitingFrame: Bool { contextMetadata == 4 }
  package var isClosure: Bool {
    !isResumePoint && !isDestructor && !isReturnAddress && !isAwaitingFrame
  }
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
