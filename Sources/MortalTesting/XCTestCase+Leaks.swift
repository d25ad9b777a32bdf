import MortalWatch
import XCTest

extension XCTestCase {
  /// Makes the test fail if an object is still alive after its teardown.
  ///
  /// Inside `expectNoLeaks`, the object belongs to that check instead. The parameters are those of
  /// ``MortalTesting/trackForLeaks(_:and:within:fileID:filePath:line:column:)``.
  @discardableResult
  public nonisolated func trackForLeaks<Object: AnyObject>(
    _ object: Object, and parts: TrackedParts? = nil, within wait: Duration? = nil,
    fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line,
    column: UInt = #column
  ) -> Object {
    let site = Site(fileID: fileID, filePath: filePath, line: line, column: column)
    guard LeakCheck.current?.track(object, and: parts, wait: wait, at: site) != true else {
      return object
    }
    if Teardown.check(of: self)?.track(object, and: parts, wait: wait, at: site) != true {
      Recorder.fail(Misuse.checkHasEnded, at: site)
    }
    return object
  }
}

/// The checks of the test cases that are running.
private enum Teardown {
  private static let checks = Guarded<[ObjectIdentifier: LeakCheck]>([:])

  /// Returns `nil` if the test is not running.
  static func check(of testCase: XCTestCase) -> LeakCheck? {
    guard let run = testCase.testRun, run.stopDate == nil else { return nil }
    let id = ObjectIdentifier(run)
    return checks.withLock { checks in
      if let known = checks[id] { return known }
      if !CheckedRun.adopt(run) { testCase.addTeardownBlock { finish(id) } }
      checks[id] = LeakCheck(wait: nil, inside: nil)
      return checks[id]
    }
  }

  static func finish(_ run: ObjectIdentifier, isSkipped: Bool = false) {
    let check = checks.withLock { $0.removeValue(forKey: run) }
    if !isSkipped { check?.finishBlocking(awaitsBacklog: true) }
  }
}

/// A run that checks for leaks as its last act.
///
/// Teardown blocks come before `tearDown()`, which is where tests release their properties, and XCTest
/// has no later hook that may still fail a test. So the run becomes an instance of this class, as an
/// object does under key-value observing. It must have no stored properties.
private final class CheckedRun: XCTestCaseRun {
  /// Returns false where that cannot be done safely, so that a teardown block has to do.
  static func adopt(_ run: XCTestRun) -> Bool {
    #if _runtime(_ObjC)
      return false
    #else
      guard type(of: run) == XCTestCaseRun.self else { return false }
      Unmanaged.passUnretained(run).toOpaque().storeBytes(of: Self.self, as: AnyClass.self)
      return true
    #endif
  }

  override func stop() {
    releaseTeardownBlocks()
    Teardown.finish(ObjectIdentifier(self), isSkipped: hasBeenSkipped)
    super.stop()
  }

  /// XCTest keeps the blocks after it has run them, and so all that they captured.
  private func releaseTeardownBlocks() {
    let mirrors = sequence(first: Mirror(reflecting: test), next: \.superclassMirror)
    guard let own = mirrors.first(where: { $0.subjectType == XCTestCase.self }),
      let state = own.children.first(where: { $0.label == "teardownBlocksState" })?.value
    else { return }
    StoredProperty.set("blocks", of: state as AnyObject, to: [() throws -> Void]())
  }
}
