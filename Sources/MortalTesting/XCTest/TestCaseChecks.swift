import MortalSystem
import MortalWatch
import XCTest

/// The checks of the test cases that are running.
enum TestCaseChecks {
  /// How long queued work gets to end before the properties' objects are read without their locks.
  private static let settlingTime = Duration.milliseconds(10)

  private static let checks = Guarded<[ObjectIdentifier: LeakCheck]>([:])
  /// The names of tests that ended unchecked, until a test that can still fail has said so.
  private static let missedTests = Guarded<[String]>([])

  /// Returns `nil` if the test is not running.
  static func check(of testCase: XCTestCase) -> LeakCheck? {
    guard let run = testCase.testRun, run.stopDate == nil else { return nil }
    let id = ObjectIdentifier(testCase)
    return checks.withLock { checks in
      if let known = checks[id] { return known }
      if !CheckedRun.adopt(run) {
        // XCTest calls the block while the test case runs, on the thread that runs it.
        nonisolated(unsafe) unowned let testCase = testCase
        testCase.addTeardownBlock { finish(testCase, isTornDown: false) }
      }
      checks[id] = LeakCheck(wait: nil, inside: nil)
      return checks[id]
    }
  }

  /// Deals with a test that has ended, and returns whether its check never ran.
  ///
  /// That test can no longer fail, so the next one that tracks something fails in its place.
  static func noteEnd(of testCase: XCTestCase) -> Bool {
    guard take(of: testCase) != nil else { return false }
    missedTests.withLock { $0.append(testCase.name) }
    try? File.standardError.write("error: \(Misuse.missedCheck(of: testCase.name))\n")
    return true
  }

  /// Fails the current test for those that ended unchecked before it.
  static func reportMissedTests(at site: Site) {
    let names = missedTests.withLock { names in
      defer { names = [] }
      return names
    }
    for name in names { Recorder.fail(Misuse.missedCheck(of: name), at: site) }
  }

  /// Fails the test for each object that something other than the test case keeps.
  /// - Parameter isTornDown: False if `tearDown` is still to come, and may use the properties.
  static func finish(_ testCase: XCTestCase, isTornDown: Bool) {
    guard var alive = take(of: testCase)?.close(), !alive.isEmpty,
      testCase.testRun?.hasBeenSkipped != true
    else { return }
    let wait = BlockingWait()
    var properties = TestCaseProperties(of: testCase, mayChangeThem: isTornDown)
    properties.findHolders(of: alive, entersObjects: false)
    alive = properties.release(alive)
    if !alive.isEmpty, properties.hasOthers {
      wait.pass(settlingTime)
      properties.findHolders(of: alive, entersObjects: true)
      alive = properties.release(alive)
    }

    // Waiting would not free what a property goes on holding, so the heap is asked first.
    let id = TrackedObject.ID(of: testCase)
    let keeper = properties.unreleasableHolder
    if keeper != nil, Survivor.now(among: alive, without: id).isEmpty { return }
    let survivors = Survivor.among(
      alive, without: id, pausingWith: wait.pass, keeping: properties.release
    )
    for survivor in survivors {
      // A cycle stays whatever else lets go. Anything else might have ended with the test case.
      let doubt = survivor.causes == [.cycle] ? nil : keeper
      let advice = doubt.map { isTornDown ? Doubt.constantProperty($0) : Doubt.beforeTearDown($0) }
      Recorder.fail(survivor, adding: advice)
    }
  }

  private static func take(of testCase: XCTestCase) -> LeakCheck? {
    checks.withLock { $0.removeValue(forKey: ObjectIdentifier(testCase)) }
  }
}
