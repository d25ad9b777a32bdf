import MortalProcess

/// Reads the concurrency runtime's records of unfinished tasks.
struct TaskReader {
  private typealias Offset = RuntimeLayout.Task
  private typealias Status = RuntimeLayout.Task.Status

  private enum Record: UInt8 { case dependency, asyncLet, group, cancellationHandler }

  private static let deepestStack = 64

  private let reflection: Reflection
  private let taskSize: Int
  private var holders: [[Address]: Holder] = [:]
  private lazy var hasAsyncMain = reflection.images.first.map {
    !$0.hasSymbols || $0.symbol(named: "async_Main") != nil
  }

  init(runtime: TaskRuntime, reflection: Reflection) {
    self.reflection = reflection
    taskSize = runtime.layout.size
  }

  /// The frames of a slab that have not returned.
  func usedPart(ofSlab slab: UnsafeRawBufferPointer) -> UnsafeRawBufferPointer {
    slab.slice(0, Offset.Slab.frames + Int(slab.value(UInt32.self, at: Offset.Slab.usedBytes) ?? 0))
  }

  /// The words of a task that may keep something in use, and its closure, which it owns.
  func parts(of task: UnsafeRawBufferPointer, at address: Address) -> (
    words: [UnsafeRawBufferPointer], closure: UnsafeRawBufferPointer?
  ) {
    let slab = Int(bitPattern: task.word(at: Offset.firstSlab) &- address)
    let end =
      (taskSize..<max(taskSize, task.count)).contains(slab)
      ? slab + usedPart(ofSlab: task.slice(slab, .max)).count : task.count
    // A child's link to its next sibling neither holds nor wakes that.
    var skipped = isChild(task) ? [taskSize + 8..<taskSize + 16] : []
    let first = contexts(of: task).last.map { Int(bitPattern: $0 &- address) }
    let closure = first.flatMap {
      (taskSize + 48..<max(taskSize + 48, end)).contains($0) ? $0 - 24..<$0 - 8 : nil
    }
    if let closure { skipped.append(closure) }
    let bounds = [ObjectHeader.size] + skipped.flatMap { [$0.lowerBound, $0.upperBound] } + [end]
    let words = stride(from: 0, to: bounds.count, by: 2).map {
      task.slice(bounds[$0], bounds[$0 + 1] - bounds[$0])
    }
    return (words, closure.map { task.slice($0.lowerBound, $0.count) })
  }

  mutating func holder(of task: UnsafeRawBufferPointer, hasClosure: Bool) -> Holder {
    let isRunning =
      task.word(at: Offset.status) & (Status.isRunning | Status.isLocked) != 0
    let returns = contexts(of: task).compactMap { reflection.memory.word(at: $0 &+ 8) }
    let frames = [task.word(at: Offset.resumeFunction)] + returns
    var holder = holders[frames] ?? describe(frames)
    holders[frames] = holder
    if task.word(at: Offset.status) & Status.isEnqueued != 0 {
      return Holder(.task, "a task that is about to run", traits: .isQueued)
    }
    if isRunning { return Holder(.task, Frameworks.runningTask) }

    // The main task is meant to last. An `async let` lies inside its parent, where it cannot be seen.
    let records = records(of: task)
    let isMain = task.value(UInt32.self, at: Offset.id) == 1 && !hasClosure && hasAsyncMain == true
    if isMain, holder.site == nil { return Holder(.task, "the main task") }
    guard !isMain, !records.contains(where: { $0.kind == .asyncLet }),
      let dependency = records.first(where: { $0.kind == .dependency })?.address
    else { return holder }
    switch reflection.memory.load(
      UInt32.self, at: dependency.offset(by: Offset.Record.dependencyKind))
    {
    case 1, 3: holder.traits.insert(.awaitsTask)
    case 2: holder.traits.insert(.awaitsContinuation)
    default: break
    }
    if isChild(task) { holder.traits.insert(.isChild) }
    if task.word(at: Offset.status) & Status.isCancelled == 0,
      records.contains(where: { $0.kind != .dependency })
    {
      holder.traits.insert(.isCancellable)
    }
    return holder
  }

  private func isChild(_ task: UnsafeRawBufferPointer) -> Bool {
    task.word(at: Offset.flags) & Offset.Flag.isChild != 0
  }

  /// The task's frames, innermost first. Each begins with its caller, and the place to return to.
  private func contexts(of task: UnsafeRawBufferPointer) -> [Address] {
    let all = sequence(first: task.word(at: Offset.resumeContext)) { [reflection] in
      reflection.memory.word(at: $0)
    }
    return Array(all.prefix(Self.deepestStack).prefix { $0 != 0 })
  }

  private func records(of task: UnsafeRawBufferPointer) -> [(kind: Record, address: Address)] {
    let memory = reflection.memory
    let all = sequence(first: task.word(at: Offset.firstRecord)) {
      memory.word(at: $0.offset(by: Offset.Record.next))
    }
    return all.prefix(4096).prefix { $0 != 0 }.compactMap { address in
      memory.load(UInt8.self, at: address).flatMap(Record.init).map { ($0, address) }
    }
  }

  private func describe(_ frames: [Address]) -> Holder {
    let symbols = frames.map { reflection.symbols.symbol(containing: $0)?.name }
    var traits: Holder.Traits =
      symbols.contains { $0.map(Toolchain.runsTests) == true } ? .isTest : []
    for (frame, symbol) in zip(frames, symbols) {
      guard let name = symbol.flatMap(FunctionName.init(symbol:)) else { continue }
      guard name.kind != .thunk, !Toolchain.modules.contains(name.module) else {
        if name.member?.contains("sleep") == true { traits.insert(.sleeps) }
        continue
      }
      let place = name.enclosing ?? "top-level code"
      var holder = Holder(.task, "a task suspended in " + place, traits: traits)
      holder.site = ClosureSite(resuming: frame)
      return holder
    }
    return Holder(.task, "a suspended task", traits: traits)
  }
}
