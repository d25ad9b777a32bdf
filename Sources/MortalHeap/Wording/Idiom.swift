import MortalReport
import MortalSystem

/// A way of using a library that has a fix of its own, in the words of that library's API.
struct Idiom {
  /// Something on a chain that gives an idiom away.
  enum Landmark: Hashable {
    /// A class, with its module and without generic arguments.
    case type(String)
    /// A class or a superclass, without its module.
    case kind(of: String)
    /// A stored property, without any `_` before its name.
    case property(String)
    /// A closure or a frame of someone else's, by the type that it was written in.
    case code(of: String)
  }

  private let landmarks: Set<Landmark>
  let fix: Fix

  private init(_ landmarks: Landmark..., cause: String? = nil, action: Fix.Action, advice: String) {
    self.landmarks = Set(landmarks)
    fix = Fix(.init(action, advice: advice), cause: cause)
  }

  /// How to take back a closure or a value that was handed to a library.
  static let handovers = [
    Idiom(
      .property("writeabilityHandler"), action: .clear,
      advice: "set writeabilityHandler to nil when the work ends"),
    Idiom(
      .property("readabilityHandler"), action: .clear,
      advice: "set readabilityHandler to nil when the work ends"),
    Idiom(
      .property("onTermination"), action: .endWork,
      advice: "finish the stream when the work ends, which lets go of onTermination"),
    Idiom(
      .property("terminationHandler"), action: .clear,
      advice: "set terminationHandler to nil when the work ends"),
    Idiom(
      .property("completion"), .kind(of: "Operation"), action: .clear,
      advice: "set completionBlock to nil when the work ends"),
    Idiom(
      .type("Dispatch._DispatchSpecificValue"), action: .clear,
      advice: "call setSpecific(key:value:) with nil when the work ends"),
  ]

  /// Objects of a library's that leak by the way in which they are used.
  static let leaks = [
    Idiom(
      .type("NIOCore.EventLoopFuture"),
      cause: "a future keeps itself and its callbacks until its promise is completed",
      action: .endWork,
      advice: "succeed or fail the promise on every path, also when the channel closes"),
    Idiom(
      .type("Foundation.Process"),
      cause: "on Linux, a Process that is not waited for keeps itself and its pipes",
      action: .endWork, advice: "call waitUntilExit() on it, also if it has a terminationHandler"),
    Idiom(
      .type("Foundation.NSCacheEntry"), cause: "on Linux, a released NSCache leaks its entries",
      action: .clear, advice: "call removeAllObjects() on it first"),
    Idiom(
      .type("Foundation.Timer"),
      cause: "on Linux, Timer never releases its block, even after it is invalidated",
      action: .restructure, advice: "use Mortal's WeakTimer"),
  ]

  /// What a task may wait for in vain.
  static let waits = [
    promise(.type("NIOCore.EventLoopFuture")), promise(.code(of: "EventLoopFuture")),
  ]

  /// Queues of a library's that grow when their producer is too quick.
  static let backlogs = [
    unsent(.type("NIOPosix.PendingStreamWritesManager")),
    unsent(.type("NIOPosix.PendingDatagramWritesManager")),
    Idiom(
      .property("pending"), .type("Swift.AsyncStream"), action: .restructure,
      advice: "give the stream a bufferingPolicy such as .bufferingNewest(_:), or read it sooner"),
    Idiom(
      .property("pending"), .type("Swift.AsyncThrowingStream"), action: .restructure,
      advice: "give the stream a bufferingPolicy such as .bufferingNewest(_:), or read it sooner"),
  ]

  /// A handler that stores this is in a cycle with it, which outlasts the channel.
  static let handlerContext = "NIOCore.ChannelHandlerContext"

  private static func promise(_ landmark: Landmark) -> Idiom {
    Idiom(
      landmark, cause: "the task awaits a future whose promise nobody completes", action: .endWork,
      advice: "succeed or fail the promise on every path, also when the channel closes")
  }

  /// An idle channel has an empty queue of writes, which keeps no buffer.
  private static func unsent(_ landmark: Landmark) -> Idiom {
    Idiom(
      landmark, .type("NIOCore.ByteBuffer._Storage"),
      cause: "these are pending writes, which the peer has not read",
      action: .restructure,
      advice:
        "stop writing while channel.isWritable is false, and resume in channelWritabilityChanged(context:)"
    )
  }
}

extension [Idiom] {
  /// The fix of the first idiom whose landmarks are all among some.
  func fix(given landmarks: Set<Idiom.Landmark>) -> Fix? { first { $0.matches(landmarks) }?.fix }
}

extension Idiom {
  fileprivate func matches(_ seen: Set<Landmark>) -> Bool { landmarks.isSubset(of: seen) }
}
