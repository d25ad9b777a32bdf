import Foundation

/// Makes the fault that its argument names, says `ready`, and waits for its input to end.
@main enum Findings {
  static func main() {
    let scenarios: [String: () -> Void] = [
      "routes": routes, "specialisations": specialisations, "debouncer": debouncer,
      "queuedWork": queuedWork, "weakInAGlobal": weakInAGlobal, "handovers": handovers,
      "processes": processes, "deepChain": deepChain, "notifications": notifications,
      "holders": holders, "longPath": longPath, "promise": promise,
      "awaitedPromise": awaitedPromise,
      "lockedBox": lockedBox, "cancelled": cancelled, "ownerless": ownerless,
      "groupOfListeners": groupOfListeners, "undrainedGroup": undrainedGroup,
      "idleConnections": idleConnections, "asyncLet": asyncLet, "twoWaits": twoWaits,
      "callers": callers, "backlog": backlog, "slowConsumer": slowConsumer,
      "lostAsyncLet": lostAsyncLet, "localFunction": localFunction,
      "selfReferentialItem": selfReferentialItem, "subclasses": subclasses,
      "wrapper": wrapper, "wrapperAsSelf": wrapperAsSelf,
    ]
    guard let scenario = scenarios[CommandLine.arguments[1]] else { exit(64) }
    scenario()
    waitUntilOtherThreadsSleep()
    print("ready", getpid(), Globals.remark)
    fflush(nil)
    while readLine() != nil {}
  }
}

/// Uses a value in a way that the optimiser cannot see through.
@inline(never) @_optimize(none)
func use<Value>(_ value: Value) {}

enum Globals {
  nonisolated(unsafe) static var kept: [Any] = []
  /// What a scenario has to tell its test.
  nonisolated(unsafe) static var remark = ""
}
