import Foundation

// Each of these adds 8 MB to one part of the account.

/// Hides from the optimiser what is done with some memory.
@inline(never) @_optimize(none)
private func fill<Value>(_ value: inout Value) {
  withUnsafeMutableBytes(of: &value) { _ = memset($0.baseAddress!, 1, $0.count) }
}

private typealias Kilobyte = InlineArray<128, Int>

@inline(never) private func waitWithLargeFrame() async {
  var frame = InlineArray<63, Kilobyte>(repeating: Kilobyte(repeating: 0))
  fill(&frame)
  try? await Task.sleep(for: .seconds(3600))
  fill(&frame)
}

@inline(never) func largeFrames() {
  for _ in 0..<128 { Task.detached { await waitWithLargeFrame() } }
}

@inline(never) func deepStacks() {
  for _ in 0..<8 {
    let thread = Thread {
      var frame = InlineArray<1024, Kilobyte>(repeating: Kilobyte(repeating: 0))
      fill(&frame)
      sleep(3600)
      fill(&frame)
    }
    thread.stackSize = 8 * megabyte
    thread.start()
  }
}

enum Chunks {
  nonisolated(unsafe) static var first: UnsafeMutableRawPointer?
}

/// A list in the manner of C, in which each block begins with the address of the next.
@inline(never) func linkedBlocks() {
  for _ in 0..<512 {
    let block = filledBlock(of: 16 << 10)
    block.storeBytes(of: Chunks.first, as: UnsafeMutableRawPointer?.self)
    Chunks.first = block
  }
}

@inline(never) func mappedFile() {
  let size = 8 * megabyte
  let file = fileno(tmpfile())
  ftruncate(file, size)
  use(memset(mmap(nil, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), 1, size))
}

/// Frees every other block, and so leaves holes. They are too small for the next round's blocks.
@inline(never) func holes() {
  let size = Chunks.first == nil ? 16 << 10 : 32 << 10
  let blocks = (0..<16 * megabyte / size).map { _ in filledBlock(of: size) }
  for position in stride(from: 0, to: blocks.count, by: 2) { free(blocks[position]) }
  Chunks.first = blocks.last
}
