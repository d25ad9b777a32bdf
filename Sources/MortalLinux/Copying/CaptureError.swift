import MortalSystem

/// Why a Swift program's memory could not be read. Each message names the cause and the cure.
package enum CaptureError: Error, Equatable, CustomStringConvertible {
  case staticExecutable
  case unreadable(SystemError)
  case vanished
  case copyWasKilled
  case unsupportedPlatform
  case noSuchProcess
  case notPermitted(String)
  case notSwift(String)
  case exited
  case wouldNotStop
  case tooLarge(needed: Int, available: Int)
  case notACore
  case truncatedCore
  case damagedCore(String)
  case wrongBinaries(missing: [String], rebuilt: [String])

  package var description: String {
    switch self {
    case .staticExecutable:
      "it is a fully static executable, whose allocator and runtime mortal cannot read. "
        + "Build it without -static-executable or the static Linux SDK; -static-stdlib is fine"
    case .unreadable(let cause) where cause.code == ENOMEM:
      "there is not enough memory to copy its heap. Raise `ulimit -v`, or use a smaller workload"
    case .unreadable(let cause):
      "reading its memory is not permitted (\(cause)). It may have made itself undumpable, or a "
        + "sandbox may forbid process_vm_readv; run with CAP_SYS_PTRACE"
    case .vanished:
      "it was killed before its memory could be read. End it with SIGINT or SIGTERM instead"
    case .copyWasKilled:
      "the copy that its agent made was killed while it was being read, as happens when memory runs "
        + "out. The process itself was not harmed. Raise the memory limit, or try again when the process is less busy"
    case .unsupportedPlatform:
      "mortal reads heaps only on Linux on x86-64 or arm64. On a Mac, use `leaks`"
    case .noSuchProcess:
      "there is no such process. Find its id with `pidof`, in the same container as mortal"
    case .notPermitted(let explanation): "no permission: " + explanation
    case .notSwift(let executable):
      "it is not a Swift process: it runs \(executable). If that starts your program, give your program's process id"
    case .exited:
      "it exited before it could be read. To look at a program as it ends, use `mortal run`"
    case .wouldNotStop:
      "one of its threads did not stop within 2 seconds, as when it waits for a disk. Try again"
    case .tooLarge(let needed, let available):
      "its heap needs about \(needed >> 20) MB of memory to analyse, and \(available >> 20) MB is available, "
        + "so it was not read. Raise the memory limit, or write a core file with `gcore` and read it on a larger machine"
    case .notACore:
      "it is a program, not a core file. To run it, write `mortal run --` before it"
    case .truncatedCore:
      "the core file is truncated. Make another with `ulimit -c unlimited` and enough room on the disk"
    case .damagedCore(let cause):
      "the core file cannot be read: \(cause). Make another with `gcore`"
    case .wrongBinaries(let missing, let rebuilt):
      "the core needs the binaries that it was made with: "
        + (missing.map { "\($0) is missing" } + rebuilt.map { "\($0) has been rebuilt" }).joined(
          separator: ", ")
        + ". Put the originals beside the core file"
    }
  }
}
