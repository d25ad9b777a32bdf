import CMortalShim
import Dispatch
import MortalImage
import MortalSystem

/// Memory that the kernel has cleared already, so that a stopped process need not wait for that.
///
/// Sharing it is safe: other threads reach it only under the lock of `HugePages.supplier`.
final class ReadyPages: @unchecked Sendable {
  private static let hugePage = HugePages.size
  /// A smaller copy takes a few milliseconds anyway.
  static let leastSize = 16 << 20

  /// What has not been moved elsewhere.
  private var rest: UnsafeMutableRawBufferPointer
  /// How much of that has been cleared.
  private(set) var size = 0

  /// Reserves addresses. Fails unless there is plenty of room for that much memory.
  init?(capacity: Int) {
    guard 3 * capacity < MemoryLimits.room ?? 0, mortal_address_space_limit() == .max else {
      return nil
    }
    let mapped = mmap(
      nil, capacity + Self.hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
    guard let mapped, Int(bitPattern: mapped) != -1 else { return nil }
    let padding = Self.padding(before: mapped)
    munmap(mapped, padding)
    munmap(mapped + padding + capacity, Self.hugePage - padding)
    rest = UnsafeMutableRawBufferPointer(start: mapped + padding, count: capacity)
    HugePages.prefer(in: UnsafeRawBufferPointer(rest))
  }

  /// Clears enough for a copy of a process, on every processor.
  convenience init?(forCopyOf thread: pid_t) {
    let wanted = Self.sizeOfCopy(of: thread)
    guard wanted >= Self.leastSize else { return nil }
    self.init(capacity: wanted)
    // Each thread writes only to pages of its own.
    nonisolated(unsafe) let memory = rest
    DispatchQueue.concurrentPerform(iterations: wanted / Self.hugePage) {
      Self.clear(hugePageAt: $0 * Self.hugePage, in: memory)
    }
    size = wanted
  }

  deinit { munmap(rest.baseAddress, rest.count) }

  static func sizeOfCopy(of thread: pid_t) -> Int {
    MemoryLimits.bytes(ProcFS(thread: thread).status["RssAnon"]) / hugePage * hugePage
  }

  /// Clears another huge page, and returns whether there was one.
  func clearOneMore() -> Bool {
    guard size < rest.count else { return false }
    Self.clear(hugePageAt: size, in: rest)
    size += Self.hugePage
    return true
  }

  /// Puts its pages in the place of the whole huge pages of some fresh memory, as far as they go.
  func replace(_ fresh: UnsafeMutableRawBufferPointer) {
    guard let start = fresh.baseAddress else { return }
    let padding = Self.padding(before: start)
    let moved = min(size, (fresh.count - padding) / Self.hugePage * Self.hugePage)
    guard moved > 0, mortal_move_pages(rest.baseAddress, start + padding, moved) else { return }
    rest = UnsafeMutableRawBufferPointer(rebasing: rest[moved...])
    size -= moved
  }

  private static func clear(hugePageAt start: Int, in memory: UnsafeMutableRawBufferPointer) {
    for offset in stride(from: 0, to: hugePage, by: Address.pageSize) { memory[start + offset] = 0 }
  }

  /// The distance to the next huge page.
  private static func padding(before address: UnsafeMutableRawPointer) -> Int {
    -Int(bitPattern: address) & (hugePage - 1)
  }
}
