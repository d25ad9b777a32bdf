import CMortalShim

/// Why a Swift program's memory could not be read. Each message names the cause and the cure.
package enum CaptureError: Error, Equatable, CustomStringConvertible {
  case staticExecutable
  case unreadable(SystemError)
  case vanished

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
    }
  }
}
