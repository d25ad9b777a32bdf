import MortalSystem
import MortalWatch
import XCTest

/// A run that checks for leaks as its last act.
///
/// Teardown blocks come before `tearDown()`, which is where tests end their objects' work, and
/// XCTest has no later hook that may still fail a test. So the run becomes an instance of this
/// class, as an object does under key-value observing. It must have no stored properties.
///
/// That rests on how XCTest and the runtime work today, so it is rehearsed before it is used, and
/// watched afterwards.
final class CheckedRun: XCTestCaseRun {
  /// Stands in for a test while the change of class is rehearsed.
  private final class Rehearsal: XCTest {
    var hasReachedOverride = false
  }

  private static let isTrusted = Guarded(rehearse())

  /// Returns false where the run cannot be changed safely, so that a teardown block has to do.
  static func adopt(_ run: XCTestRun) -> Bool {
    isTrusted.withLock { $0 } && changeClass(of: run)
  }

  override func stop() {
    if let rehearsal = test as? Rehearsal {
      rehearsal.hasReachedOverride = true
      return
    }
    if let testCase = test as? XCTestCase {
      releaseTeardownBlocks(of: testCase)
      TestCaseChecks.finish(testCase, isTornDown: true)
    }
    super.stop()
  }

  private static func rehearse() -> Bool {
    let rehearsal = Rehearsal()
    let run = XCTestCaseRun(test: rehearsal)
    guard changeClass(of: run) else { return false }
    // Without the override, stopping a run that has not started would end the process.
    guard dynamicClass(of: run) == CheckedRun.self else { return false }
    stop(run)
    guard rehearsal.hasReachedOverride else { return false }
    XCTestObservationCenter.shared.addTestObserver(MissedCheckObserver())
    return true
  }

  private static func changeClass(of run: XCTestRun) -> Bool {
    #if _runtime(_ObjC)
      return false
    #else
      // The object must begin with a plain pointer to its class, and be as large as one of this
      // class.
      let classPointer = Unmanaged.passUnretained(run).toOpaque()
      let expected = unsafeBitCast(XCTestCaseRun.self as AnyClass, to: UInt.self)
      guard classPointer.load(as: UInt.self) == expected,
        StoredProperty.count(in: CheckedRun.self) == StoredProperty.count(in: XCTestCaseRun.self)
      else { return false }
      classPointer.storeBytes(of: CheckedRun.self, as: AnyClass.self)
      return true
    #endif
  }

  // The optimiser takes an object's class for constant, so these two must ask the object itself.
  @inline(never) @_optimize(none)
  private static func dynamicClass(of run: XCTestRun) -> AnyClass { type(of: run) }

  @inline(never) @_optimize(none)
  private static func stop(_ run: XCTestRun) { run.stop() }

  /// XCTest keeps the blocks after it has run them, and so all that they captured.
  ///
  /// If it stores them in another way, the look at the heap sees that only the test case keeps
  /// those.
  private func releaseTeardownBlocks(of testCase: XCTestCase) {
    typealias Blocks = [() throws -> Void]
    let mirrors = sequence(first: Mirror(reflecting: testCase), next: \.superclassMirror)
    guard let own = mirrors.first(where: { $0.subjectType == XCTestCase.self }),
      let value = own.children.first(where: { $0.label == "teardownBlocksState" })?.value,
      let stateClass = type(of: value) as? AnyClass,
      let blocks = StoredProperty.all(in: stateClass).first(where: { $0.name == "blocks" }),
      blocks.type == Blocks.self
    else { return }
    blocks.location(in: value as AnyObject, as: Blocks.self).pointee = []
  }

  /// Notices a run that has ended without calling the override, and gives up on changing classes.
  private final class MissedCheckObserver: NSObject, XCTestObservation {
    func testCaseDidFinish(_ testCase: XCTestCase) {
      if TestCaseChecks.noteEnd(of: testCase) { isTrusted.withLock { $0 = false } }
    }
  }
}
