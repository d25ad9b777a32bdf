import MortalGraph

/// Follows publishers and asynchronous sequences through their operators, in one function.
///
/// In `subject.map { … }.sink { … }`, the subscription retains both closures for as long as the
/// subject goes on. So a stream carries its duration and its operators' closures to its subscriber.
final class StreamModel {
  /// What a stream has gathered on its way through some operators.
  private struct Pipeline {
    var closures: [Node] = []
    var isOfNotifications = false
  }

  private var pipelines: [Pipeline] = []

  /// The duration of the stream that a member or a call gives.
  static func duration(of name: Name, on base: Value = Value()) -> StreamDuration {
    if Streams.finite.contains(name) || base.duration == .finite { return .finite }
    if Streams.endless.contains(name) || name.isProjection { return .endless }
    if Streams.namespaces.contains(base.name) { return .endless }
    if base.duration == .unknown { return .unknown }
    return Streams.operators.contains(name) ? base.duration : .unknown
  }

  static func duration(ofPropertyWithType type: ValueType) -> StreamDuration {
    guard let name = type.entity?.name else { return .stored }
    let known = duration(of: name)
    return known == .unknown ? .stored : known
  }

  static func duration(ofParameterWithType type: ValueType) -> StreamDuration {
    guard let name = type.entity?.name else { return .unknown }
    return Streams.fedByContinuation.contains(name) ? .stored : .unknown
  }

  /// The value of a member that the project does not declare, in case it is a stream.
  static func member(_ name: Name, of base: Value) -> Value {
    var value = Value(name: name, duration: duration(of: name, on: base))
    value.unreadField = base.unreadField(named: name)
    if base.property != nil, Streams.operators.contains(name) { value.property = base.property }
    return value
  }

  /// The result of a call that the project does not declare, in case it is a stream.
  ///
  /// `map` on a stream retains its closure, and `map` on an array does not. Only a later subscriber
  /// shows which it was, so the closure is only noted here.
  func result(of call: Call, on base: Value) -> Value {
    let isCombiner = Streams.combiners.contains(call.name)
    var result = Value()
    result.duration = isCombiner ? call.firstValue.duration : Self.duration(of: call.name, on: base)
    let endsWithDeath = Streams.deathSignals.contains(call.firstValue.name)
    if endsWithDeath { result.duration = base.duration }
    if Streams.deathSignals.contains(call.name) { result.name = call.name }

    let isOperator = Streams.operators.contains(call.name) || Streams.finite.contains(call.name)
    if isOperator || result.duration == .endless {
      result.unreadField = base.unreadField(named: call.name)
    }
    if Streams.notifications.contains(call.name), result.duration == .endless {
      result.pipeline = pipelines.appendIndexed(Pipeline(isOfNotifications: true))
    }
    guard isOperator else { return result }
    let closures = call.arguments.compactMap { $0.value.type.isFunction ? $0.value.object : nil }
    let pipeline = Pipeline(
      closures: closures + operatorClosures(of: base), isOfNotifications: isOfNotifications(base))
    result.pipeline = pipelines.appendIndexed(pipeline)
    if base.duration != .unknown { result.property = base.property }
    return result
  }

  /// The closures that a subscription to a stream retains, beside its own.
  func operatorClosures(of stream: Value) -> [Node] {
    guard let pipeline = stream.pipeline else { return [] }
    return pipelines[Int(pipeline)].closures
  }

  /// Whether a stream's elements come from a notification centre.
  func isOfNotifications(_ stream: Value) -> Bool {
    stream.pipeline.map { pipelines[Int($0)].isOfNotifications } ?? false
  }
}
