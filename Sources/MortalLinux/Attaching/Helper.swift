import CMortalShim
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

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
      case .unsupportedPlatform: "Mortal reads heaps only on Linux on x86-64 or arm64"
      case .sanitized: "a sanitizer has replaced the allocator; run without it"
      case .traced: "a debugger or `mortal run` is tracing this process; run the tests without it"
      case .couldNotStart: "the helper that reads the heap could not be started, as in a sandbox"
      case .crashed: "the helper that reads the heap crashed"
      case .tookLongerThan(let limit):
        "the helper that reads the heap took more than \(limit.components.seconds) s"
      }
    }
  }

  /// Starts a helper, and returns its answer. The kernel ends it after `limit`, whatever it is
  /// doing.
  package static func ask(_ question: [UInt8], within limit: Duration) throws(Failure) -> [UInt8] {
    guard mortal_can_trace() else { throw .unsupportedPlatform }
    guard !mortal_has_sanitizer() else { throw .sanitized }
    guard ProcFS.fields(of: "/proc/self/status")["TracerPid"] ?? "0" == "0" else { throw .traced }

    var ends: [Int32] = [0, 0]
    guard mortal_socket_pair(&ends) == 0 else { throw .couldNotStart }
    let socket = File(descriptor: ends[0])
    let start = ContinuousClock.now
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
    var environment = ProcessInfo.processInfo.environment
    environment[MORTAL_HELPER_VARIABLE] = "\(limit.wholeMilliseconds)"
    environment["SWIFT_BACKTRACE"] = "enable=no"
    // An executable that only loads this code later would run its own `main` a second time.
    if let path = mortal_helper_library() {
      let library = URL(filePath: String(cString: path))
      let folders: [String?] = [
        library.deletingLastPathComponent().path, environment["LD_LIBRARY_PATH"],
      ]
      program = Subprocess.find("true") ?? "/bin/true"
      environment["LD_PRELOAD"] = library.lastPathComponent
      environment["LD_LIBRARY_PATH"] = folders.compactMap(\.self).joined(separator: ":")
    }
    return Subprocess.spawn([program], environment: environment, sharing: socket, as: STDIN_FILENO)
  }
}
