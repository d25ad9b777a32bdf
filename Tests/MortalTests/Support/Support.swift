import Foundation
import Testing

@testable import Mortal

/// A value that tests share between threads. Sharing it is safe: the lock guards it.
final class Shared<Value>: @unchecked Sendable {
  private let lock = NSLock()
  private var stored: Value

  init(_ value: Value) { stored = value }

  var value: Value { lock.withLock { stored } }

  @discardableResult
  func update<Result>(_ change: (inout Value) -> Result) -> Result {
    lock.withLock { change(&stored) }
  }
}

/// Makes closures that record when they are called, and tells how many of them still exist.
final class Probe: Sendable {
  final class Canary: Sendable {
    private let alive: Shared<Int>

    init(_ alive: Shared<Int>) {
      self.alive = alive
      alive.update { $0 += 1 }
    }

    deinit { alive.update { $0 -= 1 } }
  }

  private let log = Shared<[String]>([])
  private let canaries = Shared(0)

  var calls: [String] { log.value }
  var alive: Int { canaries.value }

  func canary() -> Canary { Canary(canaries) }

  func record(_ name: String) { log.update { $0.append(name) } }

  func action(_ name: String = "called") -> @Sendable () -> Void {
    { [canary = canary()] in withExtendedLifetime(canary) { self.record(name) } }
  }

  /// A closure that records its argument, and returns `output`.
  func step<Input, Output: Sendable>(_ output: Output) -> @Sendable (Input) -> Output {
    { [canary = canary()] input in
      withExtendedLifetime(canary) { self.record("\(input)") }
      return output
    }
  }
}

/// A producer that a test can release at a moment of its choosing, in any build.
final class Held<Producer: AnyObject & Sendable>: Sendable {
  private let producer: Shared<Producer?>

  init(_ producer: Producer) { self.producer = Shared(producer) }

  var value: Producer? { producer.value }

  func release() { withExtendedLifetime(producer.update { $0.take() }) {} }
}

func makeSource(until parent: CancelToken = .never) -> (
  source: Held<CancelSource>, token: CancelToken
) {
  let source = CancelSource(until: parent)
  return (Held(source), source.token)
}

func makePromise(until token: CancelToken = .never) -> (
  promise: Held<Promise<Int>>, future: Future<Int>
) {
  let promise = Promise<Int>(until: token)
  return (Held(promise), promise.future)
}

extension Held where Producer == CancelSource {
  func cancel() { value?.cancel() }
}

extension Held where Producer == Promise<Int> {
  func succeed(_ number: Int) { value?.succeed(number) }

  func fail(_ name: String = "oops") { value?.fail(Oops(description: name)) }
}

struct Oops: Error, CustomStringConvertible {
  var description = "oops"
}

extension Future {
  /// The value, the error or else the state, as text.
  var summary: String {
    switch result {
    case .success(let value): "\(value)"
    case .failure(let error): isCancelled ? "cancelled" : isTimedOut ? "timed out" : "\(error)"
    case nil: "\(state)"
    }
  }
}

extension CancelToken {
  var registrations: Int { cell.linkCount }
}

/// What an exit test wrote to standard error.
func message(of result: ExitTest.Result?) -> String {
  String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
}

/// Runs closures on as many threads at once.
func race(_ bodies: @Sendable () -> Void...) {
  DispatchQueue.concurrentPerform(iterations: bodies.count) { bodies[$0]() }
}

/// Runs a closure on a thread with a 256 KiB stack.
func onSmallStack(_ body: @escaping @Sendable () -> Void) async {
  await withCheckedContinuation { continuation in
    let thread = Thread {
      body()
      continuation.resume()
    }
    thread.stackSize = 256 << 10
    thread.start()
  }
}

/// Waits for work that other threads are already doing, and fails the test if that never ends.
///
/// It counts its own turns and not the time, since other tests can keep every thread for minutes.
func until(
  _ condition: () -> Bool, isolation: isolated (any Actor)? = #isolation,
  sourceLocation: SourceLocation = #_sourceLocation
) async {
  for _ in 0..<100_000 {
    if condition() { return }
    try? await Task.sleep(for: .milliseconds(1))
  }
  Issue.record("the condition never came true", sourceLocation: sourceLocation)
}

/// An owner that knows nothing about Mortal.
final class PlainOwner: Sendable {}

final class ExactOwner: LifetimeOwner, Sendable {
  let lifetime = Lifetime()
}
