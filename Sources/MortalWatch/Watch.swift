import Dispatch
import MortalSystem

/// An object that ``expectRelease(of:within:evenInRelease:file:line:onLeak:)`` found still alive.
public struct WatchedLeak: Sendable, CustomStringConvertible {
  /// The object's class.
  public let typeName: String
  /// Where it was put under watch.
  public let file: String
  /// The line in ``file``.
  public let line: Int
  /// What keeps it and how to fix that, in several lines of plain text.
  public let message: String

  /// The message, after the place in the form that editors follow.
  public var description: String { "\(file):\(line): warning: \(message)" }
}

/// Says that an object should be gone soon, and reports what keeps it if it is not.
///
/// ```swift
/// func close(_ screen: Screen) {
///   screens.removeAll { $0 === screen }
///   expectRelease(of: screen)
/// }
/// ```
///
/// This returns at once, and holds the object weakly. If the object outlives `wait`, a helper
/// process stops the program for as long as it takes to copy its memory, and finds the chain. There
/// is at most one such look in five seconds.
///
/// - Parameters:
///   - object: The object whose work is done.
///   - wait: How long it may still live.
///   - evenInRelease: Whether to watch in an optimised build too. By default that does nothing.
///   - file: Where the leak is reported.
///   - line: Where the leak is reported.
///   - onLeak: Called once, on a background queue, and kept until then; so it must not capture the
///     object. Without it, the leak is written to standard error.
@inlinable
public func expectRelease(
  of object: AnyObject, within wait: Duration = .seconds(5), evenInRelease: Bool = false,
  file: StaticString = #filePath, line: UInt = #line,
  onLeak: (@Sendable (WatchedLeak) -> Void)? = nil
) {
  var isOn = evenInRelease
  // Only an unoptimised build evaluates an assertion.
  assert(
    {
      isOn = true
      return true
    }())
  if isOn { Watch.add(object, wait: wait, file: file, line: line, onLeak: onLeak) }
}

/// The objects that are overdue, until the next look.
@usableFromInline
enum Watch {
  private struct Entry {
    let object: TrackedObject
    let onLeak: (@Sendable (WatchedLeak) -> Void)?
  }

  /// Keeps a program that leaks all the time from being stopped all the time.
  private static let rest = Duration.seconds(5)

  private static let queue = DispatchQueue(label: "mortal.watch")
  private static let state = Guarded<(overdue: [Entry], isLookPlanned: Bool)>(([], false))

  @usableFromInline
  static func add(
    _ object: AnyObject, wait: Duration, file: StaticString, line: UInt,
    onLeak: (@Sendable (WatchedLeak) -> Void)?
  ) {
    let site = Site(fileID: file, filePath: file, line: line, column: 1)
    let entry = Entry(object: TrackedObject(object, at: site, wait: wait), onLeak: onLeak)
    queue.asyncAfter(deadline: wait.fromNow) {
      guard entry.object.isAlive else { return }
      let isFirst = state.withLock { state in
        defer { state.isLookPlanned = true }
        state.overdue.append(entry)
        return !state.isLookPlanned
      }
      // Objects that were let go of together fall due together, and can share the look.
      if isFirst { queue.asyncAfter(deadline: Duration.milliseconds(100).fromNow, execute: look) }
    }
  }

  @Sendable private static func look() {
    let entries = state.withLock { state in
      defer { state = ([], !state.overdue.isEmpty) }
      return state.overdue
    }
    guard !entries.isEmpty else { return }
    Survivor.explain(entries.map(\.object)) { survivors in
      queue.async { report(survivors, to: entries) }
      queue.asyncAfter(deadline: rest.fromNow, execute: look)
    }
  }

  private static func report(_ survivors: [Survivor], to entries: [Entry]) {
    let callbacks = Dictionary(
      uniqueKeysWithValues: entries.map { (ObjectIdentifier($0.object), $0.onLeak) })
    for survivor in survivors {
      let leak = WatchedLeak(
        typeName: survivor.typeName, file: "\(survivor.site.filePath)",
        line: Int(clamping: survivor.site.line),
        message: survivor.message)
      let called = survivor.objects.compactMap { callbacks[ObjectIdentifier($0)] ?? nil }
      // The log comes first, since a callback may end the program.
      if called.count < survivor.objects.count { try? File.standardError.write("\(leak)\n") }
      for onLeak in called { onLeak(leak) }
    }
  }
}
