/// A task group to which an endless loop adds children, and from which it takes no result.
struct UndrainedGroup {
  /// The call of `addTask`.
  let addition: ProgramPoint
  let loop: ProgramPoint
  let duration: StreamDuration
  let variable: Name
}

/// What the whole project's code does with work that runs later.
final class WorkLog {
  /// For each function, the methods that it is sure to call on `self`.
  var sureCalls: [Function: [Function]] = [:]
  /// The tasks that wait for the elements of a stream.
  var listeners: [Registration] = []
  var undrainedGroups: [UndrainedGroup] = []
  /// The properties whose timer or display link is added to a run loop.
  var scheduledHandles: Set<Property> = []
  /// The collections of stream continuations, each with the first place that adds to it.
  var continuationLists: [(property: Property, point: ProgramPoint)] = []
  /// The types whose code hands a closure or `self` to code that may call back later.
  var typesWithCallbacks: Set<TypeEntity> = []
}
