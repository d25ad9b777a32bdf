import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Why a command could not be started under the tracer. Each message names the cause and the cure.
package enum LaunchError: Error, Equatable, CustomStringConvertible {
  case unsupportedPlatform
  case cannotFork(SystemError)
  case cannotExecute(command: String, SystemError)
  case alreadyTraced(by: String)
  case tracingDenied(SystemError, yamaScope: Int?)

  package var description: String {
    switch self {
    case .unsupportedPlatform:
      "heaps can be read only on Linux on x86-64 or arm64. On a Mac, use `leaks -atExit -- PROGRAM`"
    case .cannotFork(let cause):
      "cannot start a process: \(cause). Check the limits that `ulimit -a` shows"
    case .cannotExecute(let command, let cause):
      "cannot run '\(command)': \(Self.advice(for: command, cause))"
    case .alreadyTraced(let tracer):
      "the program is already traced by \(tracer), and can have only one tracer. "
        + "Run mortal outside any debugger, strace or other mortal"
    case .tracingDenied(_, let scope?) where scope >= 2:
      "tracing is not permitted: kernel.yama.ptrace_scope is \(scope). "
        + (scope == 2
          ? "Set it to 1 with sysctl, or run with CAP_SYS_PTRACE"
          : "Set it to 1 in the system's sysctl settings, and restart the machine")
    case .tracingDenied(let cause, _):
      "tracing is not permitted: ptrace answered '\(cause)'. In a container, allow it with "
        + "`--cap-add SYS_PTRACE` or a seccomp profile that permits ptrace and process_vm_readv"
    }
  }

  private static func advice(for command: String, _ cause: SystemError) -> String {
    let isExecutable = FileManager.default.isExecutableFile(atPath: command)
    return switch cause.code {
    case ENOENT where isExecutable && command.contains("/"):
      "its interpreter or loader is missing. Check its first line, or rebuild it on this system"
    case ENOENT where isExecutable:
      "no such command in PATH. For the file in this folder, write './\(command)'"
    case ENOENT:
      "no such command. Check the spelling, or give the path of the built program"
    case _ where command.hasSuffix(".swift"):
      "it is source code. Compile it with `swiftc -g`, and run the executable"
    case EACCES where FileManager.default.fileExists(atPath: command + "/."):
      "it is a folder. For a package, run `mortal run -- swift run` inside it"
    case EACCES:
      "\(cause). It must be a file that you may execute; see `chmod +x`"
    default:
      "\(cause). Check that it runs without mortal"
    }
  }
}
