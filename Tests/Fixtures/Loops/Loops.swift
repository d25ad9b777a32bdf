// Built as the module `NIOCore`, this has the ownership of SwiftNIO's repeated tasks, handlers'
// contexts and futures, under their names.
#sourceLocation(file:".build/checkouts/loops/Sources/NIOCore/Loop.swift",line:1)

final class Loop {
  nonisolated(unsafe) static let shared = Loop()

  var scheduled: [() -> Void] = []
}

final class RepeatedTask {
  private let callback: (RepeatedTask) -> Void

  init(_ callback: @escaping (RepeatedTask) -> Void) {
    self.callback = callback
    Loop.shared.scheduled.append { callback(self) }
  }
}

final class ChannelHandlerContext {
  var handler: AnyObject?
}

final class EventLoopFuture {
  private var callbacks: [() -> Void] = []

  func whenComplete(_ body: @escaping () -> Void) {
    callbacks.append { withExtendedLifetime(self, body) }
  }
}

#sourceLocation()

final class Heartbeat {
  var beats = 0
  var task: RepeatedTask?

  func start() { task = RepeatedTask { _ in self.beats += 1 } }
}

final class Handler {
  var context: ChannelHandlerContext?

  func join(_ context: ChannelHandlerContext) {
    context.handler = self
    self.context = context
  }
}

final class Order {
  var total = 0

  func place() { EventLoopFuture().whenComplete { self.total += 1 } }
}

@main enum Loops {
  nonisolated(unsafe) static let inUse = Heartbeat()

  static func main() {
    inUse.start()
    for _ in 0..<10 {
      Heartbeat().start()
      Handler().join(ChannelHandlerContext())
      Order().place()
    }
  }
}
