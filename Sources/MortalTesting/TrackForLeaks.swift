import MortalWatch

/// Makes the test fail if an object is still alive when the check around this call ends.
///
/// ```swift
/// @Test(.noLeaks) func closes() {
///   let screen = trackForLeaks(Screen())
///   screen.open()
/// }
/// ```
///
/// The object is held weakly. The failure is recorded on this line, and shows what keeps the
/// object.
///
/// - Parameters:
///   - object: The object that should be freed.
///   - parts: Pass ``TrackedParts/whatItOwns`` to track the objects inside it too.
///   - wait: How long it may outlast the check, if not as long as the check says.
///   - fileID: Where a failure is recorded.
///   - filePath: Where a failure is recorded.
///   - line: Where a failure is recorded.
///   - column: Where a failure is recorded.
/// - Returns: The same object.
@discardableResult
public func trackForLeaks<Object: AnyObject>(
  _ object: Object, and parts: TrackedParts? = nil, within wait: Duration? = nil,
  fileID: StaticString = #fileID, filePath: StaticString = #filePath, line: UInt = #line,
  column: UInt = #column
) -> Object {
  let site = Site(fileID: fileID, filePath: filePath, line: line, column: column)
  guard let check = LeakCheck.current else {
    Recorder.fail(Misuse.noCheck, at: site)
    return object
  }
  if !check.track(object, and: parts, wait: wait, at: site) {
    Recorder.fail(Misuse.checkHasEnded, at: site)
  }
  return object
}
