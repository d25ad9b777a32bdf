import Dispatch

/// Runs two pieces of work at the same time, and returns when both are done.
///
/// Neither may change anything that the other uses.
package func sideBySide(_ first: () -> Void, and second: () -> Void) {
  withoutActuallyEscaping(first) { first in
    withoutActuallyEscaping(second) { second in
      nonisolated(unsafe) let pieces = [first, second]
      DispatchQueue.concurrentPerform(iterations: pieces.count) { pieces[$0]() }
    }
  }
}
