import CMortalShim
import MortalImage
import MortalSystem

/// How much memory a look at a heap takes, and whether this process has that much.
///
/// A look is refused only for what is known: first the size of the copy, and then the number of
/// blocks.
package struct MemoryBudget: Sendable {
  /// The rules, which need the graph and little more.
  package static let findingLeaks = MemoryBudget(bytesPerBlock: 48)
  /// The questions that also need a path to every block.
  package static let tracingPaths = MemoryBudget(bytesPerBlock: 90)

  /// For the types of a program, and for the stacks of our own threads.
  private static let fixedCost = 12 << 20

  /// Measured on heaps with one or two references to each block.
  private let bytesPerBlock: Int

  /// - Parameter guessBlockCount: Called only to tell the user how much the whole look would need.
  func checkCopy(_ plan: CopyPlan, guessBlockCount: () -> Int) throws(CaptureError) {
    let memory = plan.touched.totalSize + Self.fixedCost
    // Untouched pages cost no memory, but they do count against `ulimit -v`.
    let addresses = plan.regions.totalSize + Self.fixedCost
    guard let shortage = Shortage(memory: memory, addresses: addresses) else { return }
    throw shortage.error(adding: guessBlockCount() * bytesPerBlock)
  }

  package func checkGraph(blockCount: Int) throws(CaptureError) {
    // The list of the blocks is there already.
    let bytes = blockCount * (bytesPerBlock - MemoryLayout<Block>.stride)
    var shortage = Shortage(memory: bytes, addresses: bytes)
    // A program that has just ended may still be giving its memory back.
    while let earlier = shortage {
      usleep(100_000)
      shortage = Shortage(memory: bytes, addresses: bytes)
      if let shortage, shortage.room < earlier.room + (1 << 20) { throw shortage.error(adding: 0) }
    }
  }
}

/// A limit that an allocation would break.
private struct Shortage {
  let used: Int
  let wanted: Int
  let room: Int

  init?(memory: Int, addresses: Int) {
    let status = ProcFS(thread: getpid()).status
    if let room = MemoryLimits.room, memory > room {
      self.init(used: MemoryLimits.bytes(status["RssAnon"]), wanted: memory, room: room)
      return
    }
    let mapped = MemoryLimits.bytes(status["VmSize"])
    let room = max(0, Int(clamping: mortal_address_space_limit()) - mapped)
    guard addresses > room else { return nil }
    self.init(used: mapped, wanted: addresses, room: room)
  }

  private init(used: Int, wanted: Int, room: Int) {
    self.used = used
    self.wanted = wanted
    self.room = room
  }

  func error(adding later: Int) -> CaptureError {
    .tooLarge(needed: used + wanted + later, available: used + room)
  }
}
