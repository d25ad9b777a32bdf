import CMortalShim
import MortalImage
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Runs a command, follows its threads and children, and freezes each Swift program as it ends.
///
/// The tracer takes over this process's signals and waits for all of its children, so it must run
/// on the main thread of a process that has no other work.
package final class Tracer {
  /// What became of one Swift program.
  package struct Capture {
    package let executable: String
    package let processID: Int32
    package let result: Result<FrozenProcess, CaptureError>
    /// For a fork, its memory as it began, which is its parent's to answer for.
    package var inherited: FrozenProcess?
    package var arguments: [String] = []
  }

  /// What is known once the command has ended.
  package struct Outcome {
    package var ending: Ending
    /// Whether a signal asked the run to end.
    package var wasInterrupted: Bool
    /// The names of the toolchain's own programs that ran.
    package var passedOver: [String]
    /// The executables of Swift programs that outlived the command, and were left running.
    package var stillRunning: [String]

    /// Whether the command went wrong. It did not if it only ended because it was asked to.
    package var isFailure: Bool {
      let requests = [SIGINT, SIGTERM, SIGHUP]
      return switch ending {
      case .exited(let status): status != 0 && !wasInterrupted && !requests.contains(status - 128)
      case .signalled(let signal): !requests.contains(signal)
      }
    }
  }

  private let command: LaunchedCommand
  private let includesTools: Bool
  private let agent: AgentPreload?
  private let report: (Capture) -> Void
  private var relay: SignalRelay
  private var processOfThread: [pid_t: TracedProcess] = [:]
  /// Processes with a thread held at its exit, waiting for their other threads.
  private var endingProcesses: [pid_t: TracedProcess] = [:]
  private var passedOver: Set<String> = []
  private var commandEnding: Ending?
  private var headStart: HeadStart?

  /// Runs `arguments` to its end, and calls `report` for each Swift program that ends on the way.
  package static func run(
    _ arguments: [[CChar]], includingTools: Bool, agent: AgentPreload? = nil,
    report: @escaping (Capture) -> Void
  ) throws(LaunchError) -> Outcome {
    defer { mortal_release_signals() }
    let command = try LaunchedCommand(arguments)
    mortal_start_witness(CommandLine.unsafeArgv)
    defer { mortal_stop_witness() }
    // Any earlier, and the command would inherit it.
    MemoryLimits.volunteerToBeKilled()
    let outcome = Tracer(command, includesTools: includingTools, agent: agent, report: report)
      .follow()
    try command.checkExecution()
    return outcome
  }

  private init(
    _ command: LaunchedCommand, includesTools: Bool, agent: AgentPreload?,
    report: @escaping (Capture) -> Void
  ) {
    self.command = command
    self.includesTools = includesTools
    self.agent = agent
    self.report = report
    relay = SignalRelay(command: command.process)
    _ = process(of: command.process)
  }

  private func follow() -> Outcome {
    while true {
      handleEvents()
      if let commandEnding {
        awaitStragglers()
        return Outcome(
          ending: commandEnding, wasInterrupted: relay.wasInterrupted,
          passedOver: passedOver.sorted(),
          stillRunning: runningSwiftPrograms.map(\.executable).sorted())
      }
      relay.suspendWithCommand()
      relay.wait(atMost: useIdleTime(), commandIsRunning: true)
    }
  }

  /// Returns how long the tracer may now sleep, or `nil` if only news needs to wake it.
  private func useIdleTime() -> Duration? {
    guard endingProcesses.isEmpty else { return .milliseconds(10) }
    if headStart?.isOver == true { headStart = nil }
    return headStart.map { $0.advance() ? .zero : .milliseconds(5) }
  }

  /// Gives programs that outlive the command time to end, as a server does after its script.
  private func awaitStragglers() {
    let start = ContinuousClock.now
    while !processOfThread.isEmpty {
      // A process that has only just been forked may yet turn out to be a Swift program.
      let patience: Duration =
        runningSwiftPrograms.isEmpty ? .milliseconds(200) : .seconds(relay.wasInterrupted ? 10 : 2)
      if start.duration(to: .now) > patience, endingProcesses.isEmpty { return }
      relay.wait(atMost: .milliseconds(10), commandIsRunning: false)
      handleEvents()
    }
  }

  private var runningSwiftPrograms: [TracedProcess] {
    processOfThread.compactMap { thread, process in
      let isRunning = process.isWatched && thread == process.runningThreads.min()
      return isRunning && ProcessFreezer.isSwiftProgram(thread) ? process : nil
    }
  }

  private func handleEvents() {
    while let (thread, event) = TraceEvent.poll() { handle(event, of: thread) }
    for process in endingProcesses.values {
      // A thread that was already exiting when the process ended never reports it.
      process.runningThreads = process.runningThreads.filter { !ProcFS(thread: $0).hasEnded }
      if process.runningThreads.isEmpty { freeze(process) }
    }
  }

  private func handle(_ event: TraceEvent, of thread: pid_t) {
    let isCommand = processOfThread[thread]?.id == command.process
    var signal: Int32 = 0
    switch event {
    case .ended(let ending):
      return threadEnded(thread, ending: ending)
    case .spawned(let child, let sharesMemory):
      // The end of a vfork that never executes says nothing about its parent's heap.
      if let made = process(of: child), made.id == child, made.isFork, sharesMemory {
        made.isWatched = false
      }
    case .executed:
      guard let process = process(of: thread) else { break }
      if !programStarted(in: process) { return }
    case .exiting(let ending):
      guard let process = process(of: thread) else { break }
      if process.threadIsExiting(thread, ending: ending) {
        endingProcesses[process.id] = process
        return
      }
    case .suspended:
      if isCommand { relay.commandChanged(isSuspended: true) }
      mortal_listen(thread)
      return
    case .awoke:
      process(of: thread)?.recordBirth(of: thread)
      mortal_restart_interrupted_call(thread)
      if isCommand { relay.commandChanged(isSuspended: false) }
    case .receiving(let received):
      if isCommand { relay.commandReceived(received) }
      // The kernel drops an ignored signal at once, unless the process is traced.
      mortal_restart_interrupted_call(thread)
      signal = received
    }
    mortal_resume(thread, signal)
  }

  /// The process of a thread. A new thread may report before the one that made it does.
  private func process(of thread: pid_t) -> TracedProcess? {
    if let known = processOfThread[thread] { return known }
    let status = ProcFS(thread: thread).status
    guard status["TracerPid"] == String(getpid()), let id = status["Tgid"].flatMap({ pid_t($0) })
    else { return nil }
    let parent = status["PPid"].flatMap { pid_t($0) }.flatMap { processOfThread[$0] }
    let process = processOfThread[id] ?? TracedProcess(id: id, parent: parent)
    process.runningThreads.insert(thread)
    processOfThread[thread] = process
    return process
  }

  /// Decides what to do about a newly executed program, and returns whether it is still traced.
  private func programStarted(in process: TracedProcess) -> Bool {
    for thread in process.runningThreads where thread != process.id {
      processOfThread[thread] = nil
    }
    process.runningThreads = [process.id]
    process.finalThreads = []
    process.isFork = false
    process.inherited = nil
    process.executable = ProcFS(thread: process.id).executable ?? "process \(process.id)"
    process.role = ProgramRole(executable: process.executable, startedBy: process.parentRole)

    let isCommand = process.id == command.process
    let isAskedFor = includesTools || isCommand && process.role == .utility
    process.isWatched = process.role == .user || isAskedFor
    process.isKnownSwift = process.isWatched && ProcessFreezer.isSwiftProgram(process.id)
    if process.isKnownSwift {
      process.arguments = ProcFS(thread: process.id).arguments
      agent?.load(into: process.id)
      headStart = HeadStart(for: process.id)
    }
    if !process.isWatched { passedOver.insert(URL(filePath: process.executable).lastPathComponent) }
    guard process.role == .buildStep, !isAskedFor, !isCommand else { return true }
    processOfThread[process.id] = nil
    mortal_detach(process.id, 0)
    return false
  }

  private func threadEnded(_ thread: pid_t, ending: Ending) {
    if thread == command.process { commandEnding = ending }
    guard let process = processOfThread.removeValue(forKey: thread) else { return }
    process.runningThreads.remove(thread)
    process.heldThreads.removeAll { $0 == thread }
    if thread == process.id, process.isWatched, process.isKnownSwift {
      process.isWatched = false
      report(
        Capture(executable: process.executable, processID: thread, result: .failure(.vanished)))
    }
  }

  private func freeze(_ process: TracedProcess) {
    endingProcesses[process.id] = nil
    let ready = headStart?.process == process.id ? headStart.take()?.pages : nil
    let result = process.isWatched ? process.freeze(using: ready) : nil
    process.isWatched = false
    // The process ends, and frees its memory, while its copy is analysed.
    for thread in process.heldThreads { mortal_resume(thread, 0) }
    guard let result else { return }
    HugePages.supplier.withLock { $0 = { ready?.replace($0) } }
    defer { HugePages.supplier.withLock { $0 = nil } }
    report(
      Capture(
        executable: process.executable, processID: process.id, result: result,
        inherited: process.inherited.take(), arguments: process.arguments))
  }
}
