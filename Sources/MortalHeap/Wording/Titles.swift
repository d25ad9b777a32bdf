import MortalHeapGraph
import MortalSystem

// What a report calls roots and closures. These may be reworded freely: fingerprints are made from
// each one's `fingerprintKey`, and nothing is decided by a title.

extension Root {
  /// As in `static App.Registry.shared`.
  var title: String { title(withModule: true) }
  var shortTitle: String { title(withModule: false) }

  private func title(withModule: Bool) -> String {
    switch self {
    case .global(let variable), .toolchainGlobal(let variable):
      let name = withModule ? "\(variable.module).\(variable.name)" : variable.name
      return variable.isStatic ? "static \(name)" : "global \(name)"
    case .unnamedGlobal(let image), .libraryData(let image): return "a global in \(image)"
    case .otherMemory: return "thread-local or mapped memory"
    case .thread(let number, _): return "the stack of thread \(number)"
    case .runningTask: return "a running task"
    case .queuedTask: return "a task that is about to run"
    case .mainTask: return "the main task"
    case .suspendedTask(let task):
      guard let point = task.resumePoint else { return "a suspended task" }
      return "a task suspended in \(point.function ?? "top-level code")"
    case .timer(let repeats): return repeats ? "a repeating timer" : "a timer"
    case .repeatedTask: return "a RepeatedTask"
    case .dispatchSource(.cancelledSleep): return "the timer of a cancelled Task.sleep"
    case .dispatchSource(.asyncAfter): return "asyncAfter"
    case .dispatchSource(.sleep): return "the timer of a Task.sleep"
    case .dispatchSource(let kind): return "a dispatch source (\(kind))"
    case .observer(.named(let name)): return "an observer of \(name)"
    case .observer(.unnamed), .observer(.withheld): return "an observer of a notification"
    case .observer(.every): return "an observer of every notification"
    case .queuedWork: return "work that waits on a queue"
    case .testRunner: return "Swift Testing"
    case .testVariable: return "a variable of the test"
    }
  }
}

extension CodeDescription {
  /// As in `closure in Connection.start(_:)`.
  var title: String {
    guard let function else { return "closure" }
    let place = "in \(function.enclosing ?? "top-level code")"
    return switch function.kind {
    case .closure, .thunk: "closure \(place)"
    case .localFunction(let name): "local function \(name) \(place)"
    case .methodReference:
      ["bound method", boundMethod, place].compactMap(\.self).joined(separator: " ")
    case .function: "bound method \(function.member ?? "")"
    }
  }
}
