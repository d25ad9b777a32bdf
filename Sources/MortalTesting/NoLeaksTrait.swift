import MortalWatch
import Testing

/// A trait that fails a test if an object that it tracked is still alive when it ends.
///
/// Add it with ``Testing/Trait/noLeaks``.
public struct NoLeaksTrait: TestTrait, SuiteTrait, TestScoping {
  /// The nearest suite with this trait: how many copies it has, and a check that only takes note.
  @TaskLocal private static var suite: (traits: Int, tally: LeakCheck)?
  @TaskLocal private static var isInsideTest = false

  let wait: Duration?

  /// A suite hands the trait to each of its tests.
  public var isRecursive: Bool { true }

  /// Gives a scope to each suite, and to each case of a test.
  public func scopeProvider(for test: Test, testCase: Test.Case?) -> NoLeaksTrait? {
    test.isSuite || testCase != nil ? self : nil
  }

  /// Runs a suite or a test case inside a check.
  public func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async throws {
    // A test has its suites' copies of the trait before its own, and one check serves them all.
    guard !Self.isInsideTest else { return try await function() }
    let traits = test.traits.compactMap { $0 as? NoLeaksTrait }
    let isOwn = traits.count > Self.suite?.traits ?? 0
    guard !test.isSuite || isOwn else { return try await function() }

    let check = LeakCheck(wait: traits.last { $0.wait != nil }?.wait, inside: Self.suite?.tally)
    if test.isSuite {
      _ = check.close()
      try await Self.$suite.withValue((traits.count, check), operation: function)
    } else {
      try await Self.$isInsideTest.withValue(true) { try await check.run(function) }
    }
    guard isOwn, !check.hasTracked, !Task.isCancelled else { return }
    if test.isSuite {
      // A filter may have left out the tests that do track.
      Recorder.warn(Misuse.nothingTrackedInSuite, at: test.sourceLocation)
    } else {
      Issue.record(Comment(rawValue: Misuse.nothingTracked), sourceLocation: test.sourceLocation)
    }
  }
}

extension Trait where Self == NoLeaksTrait {
  /// Fails a test if an object that it passed to `trackForLeaks` is still alive a second after it
  /// ends.
  ///
  /// A test that has this trait itself must track something. On a suite it applies to every test,
  /// and those with nothing to track pass.
  public static var noLeaks: Self { Self(wait: nil) }

  /// The same, with another limit on how long an object may outlast its test.
  public static func noLeaks(within wait: Duration) -> Self { Self(wait: wait) }
}
