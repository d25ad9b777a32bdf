import CMortalShim

/// A second copy of this program, which may stop and read the first, and answers one question.
///
/// The shim's constructor turns the copy aside before `main`, so nothing has to be installed.
package enum Helper {
  /// Why a helper gave no answer. Each description completes a sentence.
  package enum Failure: Error, CustomStringConvertible {
    case unsupportedPlatform, sanitized, traced, couldNotStart, crashed
    case tookLongerThan(Duration)

    package var description: String {
      switch self {
      case .unsupportedPlatform: "Mortal reads heaps only on Linux on x86-64"
      case .sanitized: "a sanitizer has replaced the allocator; run without it"
      case .traced: "a debugger or `mortal run` is tracing this process; run it by itself"
      case .couldNotStart: "the helper that reads the heap could not be started, as in a sandbox"
      case .crashed: "the helper that reads the heap crashed"
      case .tookLongerThan(let limit):
        "the helper that reads the heap took more than \(limit.components.seconds) s"
      }
    }
  }

  /// Starts a helper, and returns its answer. The kernel ends it after `limit`, whatever it is doing.
  package static func ask(_ question: [UInt8], within limit: Duration) throws(Failure) -> [UInt8] {
    guard mortal_can_trace() else { throw .unsupportedPlatform }
    guard !mortal_has_sanitizer() else { throw .sanitized }
    guard ProcFS.fields(of: "/proc/self/status")["TracerPid"] ?? "0" == "0" else { throw .traced }

    var ends: [Int32] = [0, 0]
    guard mortal_socket_pair(&ends) == 0 else { throw .couldNotStart }
    let (socket, start) = (File(descriptor: ends[0]), ContinuousClock.now)
    let helper = launch(with: ends[1], limit: limit)
    close(ends[1])
    guard let helper else { throw .couldNotStart }

    // The helper waits for the question, so it has this permission by the time that it needs it.
    mortal_allow_tracer(helper)
    defer { mortal_allow_tracer(0) }
    let isAsked = mortal_send_last(socket.descriptor, question, question.count) == 0
    let answer = isAsked ? try? socket.readAll(patience: limit) : nil
    if answer == nil { kill(helper, SIGKILL) }
    guard Subprocess.reap(helper) == 0, let answer, !answer.isEmpty else {
      throw start.duration(to: .now) >= limit ? .tookLongerThan(limit) : .crashed
    }
    return answer
  }

  /// In the helper, answers the question of the process that started it.
  package static func serve(_ answer: (_ question: [UInt8], _ asker: Int32) -> [UInt8]) {
    MemoryLimits.volunteerToBeKilled()
    let socket = File(descriptor: STDIN_FILENO)
    guard let question = try? socket.readAll(), !question.isEmpty else { return }
    try? socket.write(answer(question, getppid()))
  }

  private static func launch(with socket: Int32, limit: Duration) -> pid_t? {
    var program = "/proc/self/exe"
    var variables = [
      MORTAL_HELPER_VARIABLE: "\(limit.milliseconds)", "SWIFT_BACKTRACE": "enable=no",
    ]
    // An executable that only loads this code later would run its own `main` a second time.
    if let library = mortal_helper_library().map({ String(cString: $0) }) {
      let folders = [Path.directory(of: library), Environment["LD_LIBRARY_PATH"]]
      program = Path.find(program: "true") ?? "/bin/true"
      variables["LD_PRELOAD"] = Path.name(of: library)
      variables["LD_LIBRARY_PATH"] = folders.compactMap(\.self).joined(separator: ":")
    }
    let inherited = Environment.entries.filter { variables[String($0.prefix { $0 != "=" })] == nil }
    return Subprocess.spawn(
      [program], environment: inherited + variables.map { "\($0)=\($1)" }, sharing: socket,
      as: STDIN_FILENO)
  }
}
