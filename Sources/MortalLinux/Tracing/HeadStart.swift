import MortalSystem

/// Has the kernel clear the memory for a program's copy and graph while that program still runs.
///
/// That saves a few hundredths of a second, which only a short run would notice. So the memory is
/// bounded, and is given back once the program has run for a while.
struct HeadStart {
  private static let longestRun = Duration.seconds(1)
  private static let mostBytes = 160 << 20

  let process: pid_t
  let pages: ReadyPages
  private let start = ContinuousClock.now

  /// Fails if the work would take a processor from the program, or memory is short.
  init?(for process: pid_t) {
    guard sysconf(Int32(_SC_NPROCESSORS_ONLN)) > 1, let pages = ReadyPages(capacity: Self.mostBytes)
    else { return nil }
    self.process = process
    self.pages = pages
  }

  var isOver: Bool { start.duration(to: .now) > Self.longestRun }

  /// Clears one huge page if the program's size calls for more, and returns whether it did. The
  /// tracer hears no news meanwhile.
  func advance() -> Bool {
    // The graph reserves a little more than the copy takes.
    let wanted = ReadyPages.sizeOfCopy(of: process) * 5 / 2
    return wanted >= ReadyPages.leastSize && pages.size < wanted && pages.clearOneMore()
  }
}
