import Foundation

/// A value that is used, and at last released, only on the thread that made it.
///
/// The thread's run loop keeps running for as long as the value exists. Sharing it is safe: the value
/// is never touched on another thread, unless its own has ended.
final class Confined<Value>: @unchecked Sendable {
  /// Carries the value back to its thread to be released. Sharing it is safe for the reason that `Confined` is.
  private final class Storage: @unchecked Sendable {
    var value: Value?
  }

  let queue: RunLoopQueue

  private let storage = Storage()

  init(_ value: Value, to runLoop: RunLoop) {
    queue = .of(runLoop)
    storage.value = value
    queue.addClient()
  }

  deinit {
    queue.perform { [storage, queue] in
      storage.value = nil
      queue.removeClient()
    }
  }

  /// The value, or `nil` on any other thread.
  var value: Value? { queue.isCurrent ? storage.value : nil }

  /// Calls `body` with the value on its thread: now if the caller is on it, and otherwise soon.
  func use(_ body: @escaping @Sendable (Value) -> Void) {
    queue.perform { if let value = self.value { body(value) } }
  }
}
