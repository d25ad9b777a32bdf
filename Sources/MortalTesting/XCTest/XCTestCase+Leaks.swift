import MortalWatch
import XCTest

extension XCTestCase {
  /// Makes the test fail if an object would outlive the test case.
  ///
  /// The object is checked after `tearDown`. A property of the test case may still hold it then. To
  /// see what goes with such a property, the check may set it to `nil` or empty it.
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
    TestCaseChecks.reportMissedTests(at: site)
    if TestCaseChecks.check(of: self)?.track(object, and: parts, wait: wait, at: site) != true {
      Recorder.fail(Misuse.checkHasEnded, at: site)
    }
    return object
  }
}
