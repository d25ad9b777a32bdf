/// A call that hands a closure or an object to a timer, an observer, a task or a session.
///
/// The call's result is its *handle*: the timer, token or task by which code can stop it.
final class Registration {
  let row: FrameworkRow
  let service: FrameworkRow.Service
  let point: ProgramPoint
  /// The loop that keeps its closure running.
  let loop: EndlessLoop?

  /// The properties that the handle is stored in.
  private(set) var handles: [Property] = []
  /// The collections that a task has put itself in. They cancel an element that they let go of.
  private(set) var bags: [Property] = []
  /// Whether the handle is also returned or passed on, so that any code might stop the work.
  private(set) var handleEscapes = false
  /// Whether the function that starts a task waits for it to end.
  var isAwaited = false
  /// Whether the function that makes a timer adds it to a run loop.
  var isScheduled = false
  /// The methods of `self` that its closure is sure to call.
  var calledMethods: [Function] = []

  init(row: FrameworkRow, service: FrameworkRow.Service, point: ProgramPoint, loop: EndlessLoop?) {
    self.row = row
    self.service = service
    self.point = point
    self.loop = loop
  }

  /// - Parameter property: Where the handle went, or `nil` if that is not known.
  func noteHandle(storedIn property: Property?) {
    if let property {
      handles.append(property)
    } else {
      handleEscapes = true
    }
  }

  func noteBag(_ bag: Property) {
    handles.append(bag)
    bags.append(bag)
  }
}

/// A loop that awaits, and whose header ends it only on cancellation or at the end of its sequence.
struct EndlessLoop {
  let point: ProgramPoint
  /// How long its sequence goes on.
  let duration: StreamDuration
  /// The property that its sequence comes from.
  let source: Property?
  /// Whether an error from its body would end it.
  let mayThrow: Bool
  /// Whether a `break`, a `return` or a `throw` can leave it.
  let hasJump: Bool
  /// Whether it waits for the elements of a stream, which may never come.
  var waitsForStream = false

  /// Whether it tells more about how long some code runs than an earlier loop of that code does.
  func outranks(_ earlier: EndlessLoop?) -> Bool {
    guard let earlier else { return true }
    return earlier.hasJump && !hasJump
  }
}
