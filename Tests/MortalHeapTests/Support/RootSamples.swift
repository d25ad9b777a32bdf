@testable import MortalHeap
@testable import MortalHeapGraph

/// One root of each kind, with the title that release 0.1.0 gave it.
enum RootSamples {
  struct Sample: Sendable {
    let root: Root
    let title: String
    var isInVersion1 = true

    init(_ root: Root, _ title: String, isInVersion1: Bool = true) {
      self.root = root
      self.title = title
      self.isInVersion1 = isInVersion1
    }
  }

  private static func task(in function: String?) -> Root {
    .task { $0.frames = [.init(function: function, site: CodeSite(resuming: 0))] }
  }

  static let all = [
    Sample(.global("Store.shared"), "static App.Store.shared"),
    Sample(.global(.init(module: "App", name: "cache", isStatic: false)), "global App.cache"),
    Sample(.toolchainGlobal(.init(module: "Swift", name: "a", isStatic: false)), "global Swift.a"),
    Sample(.unnamedGlobal(image: "App"), "a global in App"),
    Sample(.libraryData(image: "libc.so.6"), "a global in libc.so.6"),
    Sample(.otherMemory, "thread-local or mapped memory"),
    Sample(.thread(number: 3, .blocked), "the stack of thread 3"),
    Sample(.thread(number: 4, .idle), "the stack of thread 4"),
    Sample(.runningTask, "a running task"),
    Sample(.queuedTask, "a task that is about to run"),
    Sample(.mainTask, "the main task"),
    Sample(.task(), "a suspended task"),
    Sample(task(in: "Feed.load()"), "a task suspended in Feed.load()"),
    Sample(task(in: nil), "a task suspended in top-level code"),
    Sample(.timer(repeats: false), "a timer"),
    Sample(.timer(repeats: true), "a repeating timer"),
    Sample(.dispatchSource(.asyncAfter), "asyncAfter"),
    Sample(.dispatchSource(.sleep), "the timer of a Task.sleep"),
    Sample(.dispatchSource(.timer), "a dispatch source (timer)"),
    Sample(.dispatchSource(.read), "a dispatch source (read)"),
    Sample(.dispatchSource(.write), "a dispatch source (write)"),
    Sample(.dispatchSource(.signal), "a dispatch source (signal)"),
    Sample(.observer(.named("didSaveTheDocument")), "an observer of didSaveTheDocument"),
    Sample(.observer(.unnamed), "an observer of a notification"),
    Sample(.observer(.every), "an observer of every notification"),
    Sample(.repeatedTask, "a RepeatedTask", isInVersion1: false),
    Sample(
      .dispatchSource(.cancelledSleep), "the timer of a cancelled Task.sleep", isInVersion1: false),
    Sample(.queuedWork, "work that waits on a queue", isInVersion1: false),
    Sample(.testRunner, "Swift Testing", isInVersion1: false),
    Sample(.testVariable, "a variable of the test", isInVersion1: false),
  ]
}
