import MortalWatch
import Testing

/// Runs a closure, and fails the test if an object that it tracked is then still alive, or if it
/// tracked none.
///
/// ```swift
/// try await expectNoLeaks {
///   try await trackForLeaks(Screen()).load()
/// }
/// ```
///
/// An error of the closure's is thrown on, after the objects that it does not hold have been
/// checked.
///
/// - Parameters:
///   - wait: How long an object may outlast the closure: by default one second, or what an enclosing
///     check says. A check whose objects are gone does not wait.
///   - isolation: The actor that the closure runs on.
///   - fileID: Where a check that tracked nothing fails.
///   - filePath: Where a check that tracked nothing fails.
///   - line: Where a check that tracked nothing fails.
///   - column: Where a check that tracked nothing fails.
///   - body: The code that makes, tracks and uses the objects.
public func expectNoLeaks(
  within wait: Duration? = nil, isolation: isolated (any Actor)? = #isolation,
  fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line,
  column: UInt = #column,
  _ body: () async throws -> Void
) async rethrows {
  let check = LeakCheck(wait: wait, inside: .current)
  try await check.run(body)
  if !check.hasTracked {
    Recorder.fail(
      Misuse.nothingTracked,
      at: Site(fileID: fileID, filePath: filePath, line: line, column: column))
  }
}

/// Runs a closure, and fails the test if an object that it tracked is then still alive, or if it
/// tracked none.
///
/// This form blocks its thread while it waits. An object fails the check if the work that would
/// release it needs that thread, as on the main actor. Use the `async` form or
/// ``Testing/Trait/noLeaks`` for such objects.
@_disfavoredOverload
public func expectNoLeaks(
  within wait: Duration? = nil,
  fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line,
  column: UInt = #column,
  _ body: () throws -> Void
) rethrows {
  let check = LeakCheck(wait: wait, inside: .current)
  do {
    try LeakCheck.$current.withValue(check, operation: body)
  } catch {
    check.finishBlocking(after: error)
    throw error
  }
  check.finishBlocking()
  if !check.hasTracked {
    Recorder.fail(
      Misuse.nothingTracked,
      at: Site(fileID: fileID, filePath: filePath, line: line, column: column))
  }
}

extension LeakCheck {
  /// Runs `body` inside this check, and records what survives it.
  func run(isolation: isolated (any Actor)? = #isolation, _ body: () async throws -> Void)
    async rethrows
  {
    do {
      try await Self.$current.withValue(self, operation: body)
    } catch {
      // A test that was cancelled or skipped had no chance to clean up.
      let alive = close(after: error)
      if !alive.isEmpty, !Task.isCancelled { Recorder.record(await Survivor.among(alive)) }
      throw error
    }
    let alive = close()
    if !alive.isEmpty { Recorder.record(await Survivor.among(alive)) }
  }

  /// Records what survives this check, on a thread that cannot suspend.
  func finishBlocking(after error: (any Error)? = nil) {
    let alive = close(after: error)
    guard !alive.isEmpty else { return }
    let wait = BlockingWait()
    for survivor in wait.survivors(among: alive) {
      Recorder.fail(survivor, adding: wait.mayHaveCaused(survivor) ? Doubt.blockedThread : nil)
    }
  }
}
