import MortalSystem

/// Works out why a process may not be traced.
enum TracePermission {
  /// The bit of `CAP_SYS_PTRACE`.
  private static let traceCapability: UInt64 = 1 << 19

  static func explanation(for thread: pid_t) -> String {
    let status = ProcFS(thread: thread).status
    let owner = status["Uid"].flatMap { uid_t($0.prefix(while: \.isNumber)) }
    let ownStatus = ProcFS(thread: getpid()).status
    let capabilities = ownStatus["CapEff"].flatMap { UInt64($0, radix: 16) } ?? 0
    return explanation(
      tracer: status["TracerPid"].flatMap { pid_t($0) } ?? 0,
      owner: owner == geteuid() ? nil : owner,
      scope: ProcFS.setting("kernel/yama/ptrace_scope") ?? 0,
      hasCapability: capabilities & traceCapability != 0, isUndumpable: isUndumpable(thread))
  }

  /// The kernel gives the files in `/proc` of such a process to root.
  private static func isUndumpable(_ thread: pid_t) -> Bool {
    var file = stat()
    return stat(ProcFS(thread: thread).path("maps"), &file) == 0 && file.st_uid != geteuid()
  }

  /// - Parameter owner: The process's user, if that is not ours.
  static func explanation(
    tracer: pid_t, owner: uid_t?, scope: Int, hasCapability: Bool, isUndumpable: Bool = false
  ) -> String {
    let capability = "with sudo or CAP_SYS_PTRACE (in Docker, --cap-add SYS_PTRACE)"
    if tracer != 0 {
      return
        "process \(tracer) is tracing it already. Stop the debugger, or wait for the other mortal to finish"
    }
    if scope == 3 {
      return
        "kernel.yama.ptrace_scope is 3, which forbids all tracing until the next boot. Use a core file"
    }
    if hasCapability {
      return "a seccomp, AppArmor or SELinux policy forbids tracing it. Allow ptrace there"
    }
    if let owner { return "it belongs to user \(owner). Run mortal as that user, or \(capability)" }
    if isUndumpable {
      return "it has made itself undumpable, or has changed its user. Run mortal \(capability)"
    }
    if scope > 0 {
      let agent = scope == 1 ? ", start the program with Mortal's agent" : ""
      return
        "kernel.yama.ptrace_scope is \(scope). Set it to 0 with sysctl\(agent), or run mortal \(capability)"
    }
    return "a sandbox may forbid tracing. Run mortal \(capability)"
  }
}
