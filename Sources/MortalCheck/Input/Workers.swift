import Foundation
import MortalSystem

/// Runs work on threads whose stacks can hold the deepest syntax that the check accepts.
package enum Workers {
  private static let stackSize = 256 << 20

  /// Transforms each input, on as many threads as there are processors.
  package static func map<Input: Sendable, Output: Sendable>(
    _ inputs: [Input], _ transform: @escaping @Sendable (Input) -> Output
  ) -> [Output] {
    let pending = Guarded(inputs.indices.makeIterator())
    let outputs = Guarded([Output?](repeating: nil, count: inputs.count))
    let work: @Sendable () -> Void = {
      while let index = pending.withLock({ $0.next() }) {
        let output = transform(inputs[index])
        outputs.withLock { $0[index] = output }
      }
    }

    let count = min(inputs.count, ProcessInfo.processInfo.activeProcessorCount)
    let threads = (0..<count).compactMap { _ in try? NativeThread(stackSize: stackSize, work) }
    // A limit on the address space can refuse such stacks. Ordinary code needs far less.
    if threads.isEmpty { work() }
    for thread in threads { thread.join() }
    return outputs.withLock { $0.compactMap(\.self) }
  }

  /// Starts one piece of work, and returns a function that waits for its result.
  static func start<Output: Sendable>(_ work: @escaping @Sendable () -> Output)
    -> @Sendable () -> Output
  {
    let result = Guarded<Output?>(nil)
    // Whoever comes first does the work, and the other waits for the lock.
    let finish: @Sendable () -> Output = {
      result.withLock { result in
        let output = result ?? work()
        result = output
        return output
      }
    }
    try? NativeThread(stackSize: stackSize) { _ = finish() }.detach()
    return finish
  }

  /// Runs one piece of work, and waits only until it answers. It must answer exactly once.
  static func firstAnswer<Output: Sendable>(
    of work: @escaping @Sendable (_ answer: (Output) -> Void) -> Void
  ) -> Output {
    let answers = Guarded<[Output]>([])
    let hasAnswered = DispatchSemaphore(value: 0)
    let body: @Sendable () -> Void = {
      work { output in
        answers.withLock { $0.append(output) }
        hasAnswered.signal()
      }
    }
    if let thread = try? NativeThread(stackSize: stackSize, body) {
      thread.detach()
    } else {
      body()
    }
    hasAnswered.wait()
    return answers.withLock { $0[0] }
  }

  /// Runs one piece of work, and waits for its result.
  static func run<Output: Sendable>(_ work: @escaping @Sendable () -> Output) -> Output {
    map([()]) { work() }[0]
  }
}
