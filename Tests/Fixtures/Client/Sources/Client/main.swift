import Mortal

/// Makes the one mistake that the library cannot forgive: its callback keeps its own promise.
@MainActor final class Producer {
  let promise = Promise<Int>()
  var total = 0

  func start() { promise.future.map { $0 + 1 }.onSuccess { self.total += $0 } }
}

Producer().start()

let promise = Promise<Int>()
let next = promise.future.map { $0 + 1 }.flatMap { Future(value: $0 * 2) }
promise.succeed(1)
print(try await next.value)
