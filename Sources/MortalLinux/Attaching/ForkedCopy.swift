import CMortalShim
import MortalImage
import MortalSystem

/// A fork that a process's agent has made, and that is held still. It ends with this object, or
/// with this process.
final class ForkedCopy: Sendable {
  /// What is known once the process has forked, and can go on.
  struct Birth {
    let parentThread: pid_t
    /// In the process's own namespace, which need not be ours.
    let localID: pid_t
  }

  /// The copy closes its descriptors before it lets itself be traced.
  private static let patience = Duration.seconds(10)

  let id: pid_t
  private let parentThread: pid_t
  private let agent: RemoteAgent

  /// Fails if the copy cannot be found or traced. It then ends by itself.
  init?(_ birth: Birth, agent: RemoteAgent) {
    guard let id = Self.find(birth) else { return nil }
    let deadline = ContinuousClock.now + Self.patience
    while mortal_adopt_copy(id, agent.addresses) != 0 {
      guard .now < deadline, !ProcFS(thread: id).hasEnded else { return nil }
      usleep(100)
    }
    self.id = id
    self.agent = agent
    parentThread = birth.parentThread
  }

  deinit {
    mortal_end_copy(id)
    // Only its parent can take the last trace of it away.
    guard agent.isStill(in: parentThread) else { return }
    var pause = ProcessPause()
    pause.stop(thread: parentThread)
    if agent.isStill(in: parentThread) { _ = pause.ask(agent, mortal_ask_to_reap) }
  }

  private static func find(_ birth: Birth) -> pid_t? {
    let parent = ProcFS(thread: birth.parentThread)
    let list = ProcFS.lines(of: parent.path("task/\(birth.parentThread)/children"))
    let children = list.joined().split(separator: " ").compactMap { pid_t(String($0)) }
    return ([birth.localID] + children).first { candidate in
      let status = ProcFS(thread: candidate).status
      let localID = (status["NSpid"] ?? status["Pid"])?.split(separator: "\t").last
      return status["PPid"].flatMap { pid_t($0) } == parent.process && localID == "\(birth.localID)"
    }
  }
}
