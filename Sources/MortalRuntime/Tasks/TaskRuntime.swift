import MortalImage
import MortalSystem

/// The layout of one process's tasks, once it has been checked against those tasks.
package struct TaskRuntime: Sendable {
  private typealias Layout = RuntimeLayout.Task

  package enum Recognition {
    case noTasks
    case known(TaskRuntime)
    case unknown(taskCount: Int)
  }

  /// What one task says about a layout.
  private enum Evidence {
    /// It waits, and the record of what it waits for points back at it.
    case confirms
    case agrees
    /// It has neither finished nor a reason not to run, as happens for a moment when it ends.
    case unexplained
    case contradicts
  }

  private typealias LiveTask = (address: Address, bytes: UnsafeRawBufferPointer)

  /// The first word of every task.
  package let taskMetadata: Address
  /// The first word of every slab of frames.
  package let slabMetadata: Address?
  private let layout: Layout

  package func task(_ bytes: UnsafeRawBufferPointer, at address: Address, in memory: FrozenMemory)
    -> AsyncTask
  {
    AsyncTask(bytes, at: address, layout: layout, in: memory)
  }

  /// Finds the row of ``RuntimeLayout`` that fits the tasks among some blocks.
  package static func recognise(in process: FrozenProcess, blocks: [Block], reflection: Reflection)
    -> Recognition
  {
    let tasks = liveTasks(in: blocks, reflection: reflection)
    guard let first = tasks.first else { return .noTasks }
    let version = statedVersion(in: process) ?? Layout.statedVersion
    guard version == Layout.statedVersion,
      let layout = bestLayout(for: tasks, in: process, reflection: reflection)
    else { return .unknown(taskCount: tasks.count) }

    let firstWordsOfSlabs = tasks.lazy.compactMap {
      process.memory.word(at: $0.bytes.word(at: Layout.firstSlab))
    }
    let slabMetadata = firstWordsOfSlabs.first { process.image(containing: $0) != nil }
    return .known(
      TaskRuntime(taskMetadata: first.bytes.word(at: 0), slabMetadata: slabMetadata, layout: layout)
    )
  }

  /// A task's metadata has a kind of its own, which needs no symbol to find.
  private static func liveTasks(in blocks: [Block], reflection: Reflection) -> [LiveTask] {
    let memory = reflection.memory
    var isTaskMetadata: [Address: Bool] = [:]
    var tasks: [LiveTask] = []
    for block in blocks where block.size > Layout.firstSlab {
      guard let bytes = memory.bytes(at: block.start, count: block.size),
        let header = ObjectHeader(bytes, at: block.start, in: memory), !header.isDying
      else { continue }
      let isTask =
        isTaskMetadata[header.metadata] ?? (reflection.kind(ofMetadata: header.metadata) == .task)
      isTaskMetadata[header.metadata] = isTask
      if isTask { tasks.append((block.start, bytes)) }
    }
    return tasks
  }

  /// The version that the runtime states for debuggers. Swift 6.0 and static builds state none.
  private static func statedVersion(in process: FrozenProcess) -> UInt32? {
    let library = process.images.first { $0.name == LibraryName.concurrency }
    guard let variable = library?.export(named: Layout.versionSymbol) else { return nil }
    return process.memory.load(UInt32.self, at: variable.lowerBound)
  }

  /// The layout that the fewest tasks speak against, if those are few enough.
  private static func bestLayout(
    for tasks: [LiveTask], in process: FrozenProcess, reflection: Reflection
  ) -> Layout? {
    // Each thread that was stopped in mid-run may have been making or ending a task.
    let tolerance = process.threads.count(where: \.isBusy)
    let code = process.images.flatMap(\.codeRanges).merged()
    var best: Layout?
    var fewestFaults = tolerance + 1
    for layout in RuntimeLayout.tasks where fewestFaults > 0 {
      var counts: [Evidence: Int] = [:]
      for (address, bytes) in tasks {
        let task = AsyncTask(bytes, at: address, layout: layout, in: process.memory)
        let fits = bytes.count >= layout.size && code.covers(bytes.word(at: Layout.resumeFunction))
        counts[fits ? evidence(of: task, reflection: reflection) : .contradicts, default: 0] += 1
      }
      let unexplained = counts[.unexplained, default: 0]
      let isExcused = counts[.confirms] != nil && unexplained <= process.threads.count
      let faults = counts[.contradicts, default: 0] + (isExcused ? 0 : unexplained)
      if faults < fewestFaults {
        best = layout
        fewestFaults = faults
      }
    }
    return best
  }

  private static func evidence(of task: AsyncTask, reflection: Reflection) -> Evidence {
    let memory = reflection.memory
    if let result = task.resultOffset {
      guard reflection.isMetadata(task.bytes.word(at: result + Layout.Result.type)) else {
        return .contradicts
      }
    }
    if task.outcome != nil || task.isRunning { return .agrees }
    if task.hasDependency {
      // The record of what it waits for is the last to be added, or nearly so.
      let pointsBack = task.recordAddresses.prefix(4).contains {
        memory.word(at: $0.offset(by: Layout.Record.waitingTask)) == task.address
      }
      return pointsBack ? .confirms : .contradicts
    }
    // A task that has not begun has only its first frame, which lies inside it and has no caller.
    let frame = task.bytes.word(at: Layout.resumeContext)
    let hasNotBegun = frame &- task.address < task.bytes.count && memory.word(at: frame) == 0
    return hasNotBegun || task.resultOffset == nil ? .agrees : .unexplained
  }
}
