import CMortalShim
import Dispatch
import MortalImage
import MortalSystem

/// Memory that the kernel has cleared already, so that a stopped process need not wait for that.
final class ReadyPages {
  private static let hugePage = HugePages.size
  /// A smaller copy takes a few milliseconds anyway.
  private static let leastSize = 16 << 20

  /// What has not been moved elsewhere.
  private var rest: UnsafeMutableRawBufferPointer

  var size: Int { rest.count }

  /// Fails unless there is plenty of room for a copy of the process.
  init?(forCopyOf thread: pid_t) {
    let size =
      MemoryLimits.bytes(ProcFS(thread: thread).status["RssAnon"]) / Self.hugePage * Self.hugePage
    guard size >= Self.leastSize, 3 * size < MemoryLimits.room ?? 0,
      mortal_address_space_limit() == .max
    else { return nil }
    let mapped = mmap(
      nil, size + Self.hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
    guard let mapped, Int(bitPattern: mapped) != -1 else { return nil }
    let padding = Self.padding(before: mapped)
    munmap(mapped, padding)
    munmap(mapped + padding + size, Self.hugePage - padding)
    rest = UnsafeMutableRawBufferPointer(start: mapped + padding, count: size)

    HugePages.prefer(in: UnsafeRawBufferPointer(rest))
    // Each thread writes only to pages of its own.
    nonisolated(unsafe) let memory = rest
    DispatchQueue.concurrentPerform(iterations: size / Self.hugePage) { huge in
      for offset in stride(from: 0, to: Self.hugePage, by: Address.pageSize) {
        memory[huge * Self.hugePage + offset] = 0
      }
    }
  }

  deinit { munmap(rest.baseAddress, rest.count) }

  /// Puts its pages in the place of the whole huge pages of some fresh memory, as far as they go.
  func replace(_ fresh: UnsafeMutableRawBufferPointer) {
    guard let start = fresh.baseAddress else { return }
    let padding = Self.padding(before: start)
    let size = min(rest.count, (fresh.count - padding) / Self.hugePage * Self.hugePage)
    guard size > 0, mortal_move_pages(rest.baseAddress, start + padding, size) else { return }
    rest = UnsafeMutableRawBufferPointer(rebasing: rest[size...])
  }

  /// The distance to the next huge page.
  private static func padding(before address: UnsafeMutableRawPointer) -> Int {
    -Int(bitPattern: address) & (hugePage - 1)
  }
}
