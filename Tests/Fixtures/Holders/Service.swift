import Foundation

/// A service whose objects are held in every way that a rule must tell apart.
///
/// It prints `ready` and its id, then `CASE name address expectation` for each object. Each line on
/// its standard input makes it grow, and it ends with that input.
@main enum Service {
  static func main() async {
    makeStuckTasks()
    makeLingeringObjects()
    makeDanglingReferences()
    makeInnocents()
    let local = Session(secret: CommandLine.arguments.last ?? "")
    startTimer(capturing: local, "innocent.timerOfMain")
    await settle()
    // Nothing is allocated from here to the first line of input, so freed memory stays free.
    Cases.print { Roomy.last = nil }
    while awaitLine() {
      grow()
      print("grown")
      fflush(nil)
    }
    withExtendedLifetime(local) {}
  }

  private static func awaitLine() -> Bool {
    var byte: UInt8 = 0
    while read(0, &byte, 1) == 1 {
      if byte == UInt8(ascii: "\n") { return true }
    }
    return false
  }

  /// Waits until every task has reached the `await` at which it stays.
  private static func settle() async {
    while Cases.starting.load(ordering: .sequentiallyConsistent) > 0 { await Task.yield() }
    waitUntilOtherThreadsSleep()
  }

  @inline(never) private static func grow() {
    for _ in 0..<100 { Registry.sessions.append(Session(secret: CommandLine.arguments.last ?? "")) }
    Registry.log += String(repeating: "x", count: 100_000)
  }
}

enum Registry {
  nonisolated(unsafe) static var sessions: [Session] = []
  nonisolated(unsafe) static var log = ""
  nonisolated(unsafe) static var kept: [Any] = []
}

final class Session: @unchecked Sendable {
  let secret: String
  var task: Task<Void, Never>?
  var feed: AsyncStream<Int>.Continuation?
  var continuation: CheckedContinuation<Void, Never>?
  var source: (any DispatchSourceProtocol)?
  var next: Session?
  var count = 0

  init(secret: String = "") { self.secret = secret + String(repeating: "!", count: 20) }

  @inline(never) func pump(_ stream: AsyncStream<Int>) async {
    for await number in stream { count += number }  // The line of the await.
  }

  @inline(never) func poll() async {
    while !Task.isCancelled {
      try? await Task.sleep(for: .seconds(1000))
      count += 1
    }
  }
}
