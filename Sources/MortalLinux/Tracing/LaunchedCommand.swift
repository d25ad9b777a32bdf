import CMortalShim
import MortalSystem

/// A command that has been started as our child, and traced from before its first instruction.
struct LaunchedCommand {
  let process: pid_t

  private let name: String
  private let failure: File

  /// Starts a command, given as bytes because arguments need not be UTF-8.
  init(_ arguments: [[CChar]]) throws(LaunchError) {
    guard mortal_can_trace() else { throw .unsupportedPlatform }
    let argv = arguments.map { strdup($0 + [0]) }
    defer { for argument in argv { free(argument) } }
    name = String(decoding: arguments[0].map(UInt8.init(bitPattern:)), as: UTF8.self)

    var gateDescriptor: Int32 = -1
    var failureDescriptor: Int32 = -1
    process = mortal_fork_gated(argv + [nil], &gateDescriptor, &failureDescriptor)
    guard process > 0 else { throw .cannotFork(.last) }
    failure = File(descriptor: failureDescriptor)

    // If the gate closes unopened, the child ends without running the command.
    let gate = File(descriptor: gateDescriptor)
    guard mortal_seize(process) == 0 else { throw Self.diagnose(.last, seizing: process) }
    try? gate.write("!")
  }

  /// Throws if the command was never executed. Call this once its process has ended.
  func checkExecution() throws(LaunchError) {
    guard let bytes = try? failure.readAll(), bytes.count == 4 else { return }
    let code = bytes.withUnsafeBytes { $0.loadUnaligned(as: Int32.self) }
    throw .cannotExecute(command: name, SystemError(code: code))
  }

  private static func diagnose(_ cause: SystemError, seizing process: pid_t) -> LaunchError {
    if let tracer = ProcFS(thread: process).status["TracerPid"], tracer != "0" {
      return .alreadyTraced(by: "process \(tracer)")
    }
    return .tracingDenied(cause, yamaScope: ProcFS.setting("kernel/yama/ptrace_scope"))
  }
}
