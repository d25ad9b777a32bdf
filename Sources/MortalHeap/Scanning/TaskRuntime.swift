import MortalProcess

/// The layout of one process's tasks, once it has been checked against those tasks.
struct TaskRuntime {
  typealias Layout = RuntimeLayout.Task

  enum Recognition {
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

  let layout: Layout
  /// The first word of every task, and of every slab of frames.
  let taskMetadata: Address
  let slabMetadata: Address?

  /// - Parameter blocks: The blocks among which the tasks are.
  static func recognise(in process: FrozenProcess, blocks: [Block], reflection: Reflection)
    -> Recognition
  {
    let tasks = liveTasks(in: blocks, reflection: reflection)
    guard let first = tasks.first else { return .noTasks }
    guard statedVersion(in: process) ?? Layout.statedVersion == Layout.statedVersion else {
      return .unknown(taskCount: tasks.count)
    }
    // Each thread that was stopped in mid-run may have been making or ending a task.
    let tolerance = process.threads.count(where: \.isBusy)
    let code = process.images.flatMap(\.codeRanges).merged()
    var best: (layout: Layout, faults: Int)?
    for layout in RuntimeLayout.tasks {
      var counts: [Evidence: Int] = [:]
      for task in tasks {
        counts[evidence(of: task, for: layout, code: code, reflection: reflection), default: 0] += 1
      }
      let isConfirmed = counts[.confirms] != nil
      let unexplained = counts[.unexplained, default: 0]
      let isExcused = isConfirmed && unexplained <= process.threads.count
      let faults = counts[.contradicts, default: 0] + (isExcused ? 0 : unexplained)
      if faults <= tolerance, faults < best?.faults ?? .max { best = (layout, faults) }
      if faults == 0 { break }
    }
    guard let best else { return .unknown(taskCount: tasks.count) }
    let slabMetadata = tasks.lazy.compactMap { task in
      process.memory.word(at: task.bytes.word(at: Layout.firstSlab))
    }.first { process.image(containing: $0) != nil }
    return .known(
      TaskRuntime(
        layout: best.layout, taskMetadata: first.bytes.word(at: 0), slabMetadata: slabMetadata))
  }

  private typealias LiveTask = (address: Address, bytes: UnsafeRawBufferPointer)

  /// A task's metadata has a kind of its own, which needs no symbol to find.
  private static func liveTasks(in blocks: [Block], reflection: Reflection) -> [LiveTask] {
    var isTaskMetadata: [Address: Bool] = [:]
    var tasks: [LiveTask] = []
    for block in blocks where block.size > Layout.firstSlab {
      guard let bytes = reflection.memory.bytes(at: block.start, count: block.size),
        let header = ObjectHeader(bytes, at: block.start, in: reflection.memory), !header.isDying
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
    let name = "_swift_concurrency_debug_internal_layout_version"
    let library = process.images.first { $0.name == "libswift_Concurrency.so" }
    return library?.export(named: name).flatMap {
      process.memory.load(UInt32.self, at: $0.lowerBound)
    }
  }

  private static func evidence(
    of task: LiveTask, for layout: Layout, code: [Range<Address>], reflection: Reflection
  ) -> Evidence {
    let memory = reflection.memory
    let bytes = task.bytes
    guard bytes.count >= layout.size, code.covers(bytes.word(at: Layout.resumeFunction)) else {
      return .contradicts
    }
    let result = layout.resultOffset(in: bytes)
    if let result {
      let type = bytes.word(at: result + Layout.Result.type)
      guard reflection.isMetadata(type) else { return .contradicts }
      if (1...2).contains(bytes.word(at: result + Layout.Result.outcome)) { return .agrees }
    }

    let status = bytes.word(at: Layout.status)
    if status & (Layout.Status.isRunning | Layout.Status.isLocked) != 0 { return .agrees }
    guard status & Layout.Status.hasDependency == 0 else {
      let records = sequence(first: bytes.word(at: Layout.firstRecord)) {
        memory.word(at: $0.offset(by: Layout.Record.next))
      }
      let pointsBack = records.prefix(4).contains {
        memory.word(at: $0.offset(by: Layout.Record.waitingTask)) == task.address
      }
      return pointsBack ? .confirms : .contradicts
    }
    // A task that has not begun has only its first frame, which lies inside it and has no caller.
    let context = bytes.word(at: Layout.resumeContext)
    let hasNotBegun = context &- task.address < bytes.count && memory.word(at: context) == 0
    return hasNotBegun || result == nil ? .agrees : .unexplained
  }
}

extension RuntimeLayout.Task {
  /// Where a task records its result, if it has one.
  func resultOffset(in task: UnsafeRawBufferPointer) -> Int? {
    let flags = task.word(at: Self.flags)
    guard flags & Flag.hasResult != 0 else { return nil }
    return size + (flags & Flag.isChild != 0 ? Self.childFragmentSize : 0)
      + (flags & Flag.isInGroup != 0 ? Self.groupFragmentSize : 0)
  }
}

extension Reflection {
  /// Whether an address begins with a kind, below which is the address of a value witness table.
  fileprivate func isMetadata(_ address: Address) -> Bool {
    guard address % 8 == 0, let kind = memory.word(at: address), kind < 0x800 else { return false }
    return memory.word(at: address &- 8).flatMap(memory.word(at:)) != nil
  }
}
