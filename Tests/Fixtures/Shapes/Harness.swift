import Foundation

/// What mortal must say about the object of a case.
enum Verdict: String {
  case proved, probable, unreachable, lingering
  case stuckTask = "stuck-task"
  /// No finding may mention it.
  case innocent
}

/// Holds any value, so that a case can close a loop through it.
final class Holder<Value>: @unchecked Sendable {  // Each is used by one thread at a time.
  var value: Value?
}

final class Widget: Hashable, Drawable, Listener, @unchecked Sendable {  // As above.
  var action: (() -> Void)?
  var link: AnyObject?
  var count = 0

  func tick() { count += 1 }

  static func == (left: Widget, right: Widget) -> Bool { left === right }

  func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

protocol Drawable {}
protocol Listener: AnyObject {}

enum Globals {
  nonisolated(unsafe) static var kept: [Any] = []
  nonisolated(unsafe) static var uses = 0
  /// Where the test of the fixes puts what they say to do when the work ends.
  nonisolated(unsafe) static var afterWork: (_ name: String, AnyObject) -> Void = { _, _ in }
}

/// Uses a value in a way that the optimiser cannot see through.
@inline(never) @_optimize(none)
func use<Value>(_ value: Value) { Globals.uses += 1 }

@inline(never)
func report(_ name: String, _ object: AnyObject, _ verdict: Verdict = .proved) {
  print(
    "CASE", name, "0x" + String(UInt(bitPattern: ObjectIdentifier(object)), radix: 16),
    verdict.rawValue)
}

/// Leaks a holder whose value refers back to it.
@inline(never)
func loop<Value>(_ name: String, _ verdict: Verdict = .proved, _ make: (AnyObject) -> Value) {
  let holder = Holder<Value>()
  holder.value = make(holder)
  report(name, holder, verdict)
  Globals.afterWork(name, holder)
}

/// Sets up an object and lets go of it. An innocent one stays in a global, with a count of one.
@inline(never)
func shape<Object: AnyObject>(
  _ name: String, _ object: @autoclosure () -> Object, _ verdict: Verdict = .proved,
  _ setUp: (Object) -> Void
) {
  let object = object()
  setUp(object)
  report(name, object, verdict)
  Globals.afterWork(name, object)
  if verdict == .innocent { Globals.kept.append(object) }
}

func widget(holding object: AnyObject) -> Widget {
  let widget = Widget()
  widget.link = object
  return widget
}

/// Leaves plain memory that holds a class's metadata and then junk, as the runtime's tables do.
@inline(never)
func metadataBesideJunk() {
  let words = UnsafeMutablePointer<UInt>.allocate(capacity: 16)
  words.initialize(repeating: 0, count: 16)
  words[4] = UInt(bitPattern: ObjectIdentifier(Widget.self))
  words[5] = 0x6_010a_0715_130f
  use(words)
  print("CASE raw.junkHeader", "0x" + String(UInt(bitPattern: words + 4), radix: 16), "innocent")
}

@main enum Shapes {
  static func main() {
    #if MENDING
      Mending.start()
      defer { Mending.finish() }
    #endif
    closures()
    properties()
    enums()
    existentials()
    collections()
    noncopyables()
    libraries()
    lookAlikes()
    metadataBesideJunk()
    waitUntilOtherThreadsSleep()
    use(Globals.kept)
  }
}
