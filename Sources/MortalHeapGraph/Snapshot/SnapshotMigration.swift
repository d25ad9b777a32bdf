import MortalReport
import MortalRuntime
import MortalSystem

/// Recovers what earlier versions of the format did not store.
enum SnapshotMigration {
  /// Version 1 stores no gaps, but its graph shows the two that matter.
  static func gaps(in graph: HeapGraph, memory: MemorySplit, program: String) -> [Gap] {
    let hasUnreadTasks = graph.tracingRoots.contains { graph.type(of: $0) == .task }
    let isSwept = memory.free == nil
    guard isSwept || hasUnreadTasks else { return [] }
    let explanation =
      "the snapshot of \(program) is from mortal 0.1.0, which could not read its "
      + "\(isSwept ? "allocator" : "tasks"). Take another with this version"
    return [Gap(explanation, hidesMemory: isSwept)]
  }

  static let rootKinds: [Root.Kind] = [
    .global, .task, .timer, .dispatchSource, .observer, .stack, .library, .idleThread,
  ]

  struct Traits: OptionSet {
    static let awaitsContinuation = Traits(rawValue: 1)
    static let awaitsTask = Traits(rawValue: 2)
    static let sleeps = Traits(rawValue: 4)
    static let isCancellable = Traits(rawValue: 8)
    static let isChild = Traits(rawValue: 16)
    static let isBusy = Traits(rawValue: 32)
    static let isTest = Traits(rawValue: 64)

    let rawValue: UInt8
  }

  /// A root as versions 1 and 2 store it. Except for a thread, its title is its `fingerprintKey`.
  struct TitledRoot {
    let kind: Root.Kind
    let title: String
    let shortTitle: String
    let traits: Traits
    let site: CodeSite?

    /// `nil` if no version wrote such a title.
    var root: Root? {
      switch kind {
      case .global:
        return image.map(Root.unnamedGlobal) ?? variable.map(Root.global)
      case .library:
        return image.map(Root.libraryData) ?? variable.map(Root.toolchainGlobal)
          ?? matching([.otherMemory])
      case .stack, .idleThread:
        return thread
      case .task:
        return matching([.runningTask, .queuedTask, .mainTask]) ?? .suspendedTask(suspendedTask)
      case .timer:
        return matching([.timer(repeats: false), .timer(repeats: true)])
      case .dispatchSource:
        return matching(SnapshotFormat.sources.map(Root.dispatchSource))
      case .observer:
        let named = title(after: "an observer of ").map { Root.observer(.named($0)) }
        return matching([.observer(.every), .observer(.unnamed)]) ?? named
      }
    }

    private var image: String? { title(after: "a global in ") }

    /// From `static App.Registry.shared` and `static Registry.shared`.
    private var variable: GlobalVariable? {
      let isStatic = title.hasPrefix("static ")
      let word = isStatic ? "static " : "global "
      guard let qualified = title(after: word) else { return nil }
      let name = String(shortTitle.trimmingPrefix(word))
      let module = String(qualified.dropLast(name.count + 1))
      return GlobalVariable(module: module, name: name, isStatic: isStatic)
    }

    private var thread: Root? {
      guard let number = title(after: "the stack of thread ").flatMap({ UInt32($0) }) else {
        return nil
      }
      let activity: ThreadActivity = traits.contains(.isBusy) ? .busy : .blocked
      return .thread(number: Int(number), kind == .idleThread ? .idle : activity)
    }

    private var suspendedTask: SuspendedTask {
      var task = SuspendedTask()
      if let site, let scope = title(after: "a task suspended in ") {
        task.frames = [.init(function: scope == "top-level code" ? nil : scope, site: site)]
      }
      if traits.contains(.awaitsTask) { task.awaits = .task }
      if traits.contains(.awaitsContinuation) { task.awaits = .continuation }
      task.sleeps = traits.contains(.sleeps)
      task.isCancellable = traits.contains(.isCancellable)
      task.isChild = traits.contains(.isChild)
      task.isTest = traits.contains(.isTest)
      return task
    }

    private func title(after prefix: String) -> String? {
      title.hasPrefix(prefix) ? String(title.dropFirst(prefix.count)) : nil
    }

    private func matching(_ roots: [Root]) -> Root? { roots.first { $0.fingerprintKey == title } }
  }
}
