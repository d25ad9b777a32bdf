import Foundation
import MortalLinux
import TestSupport
import Testing

@testable import MortalImage

/// Compares the blocks that a walker finds with those that a program has logged.
@Suite struct WalkerTests {
  /// `scripts/matrix` gives the command of the same program for each of its rows.
  private static let rowsCommand = ProcessInfo.processInfo.environment["MORTAL_LOGGED_HEAP"]

  private func expectExactWalk(of command: [String], seed: Int) throws {
    let child = try Child(command + ["\(seed)"])
    try eventually("the program has logged its blocks") { child.output.hasSuffix("ready\n") }
    try child.waitUntilAsleep()
    let logged = child.output.split(separator: "\n").dropLast().map { line in
      let fields = line.split(separator: " ")
      return [UInt(fields[0], radix: 16), UInt(fields[1])].compactMap(\.self)
    }
    let process = try FrozenProcess.copy(ofRunning: child.id).copy
    let heap = AllocatorSurvey(of: process).heap
    let found = heap.blocks.map { [$0.start, UInt($0.size)] }

    #expect(logged.count > 10_000)
    let isDamaged = heap.isDamaged
    #expect(!isDamaged)
    #expect(process.unreadableBytes == 0)
    let missed = Array(Set(logged).subtracting(found).prefix(5))
    #expect(missed == [])
    // Some allocators take a block for each thread, which a variable of that thread points at.
    let ownBlocks = process.threads.flatMap { thread in
      let locals = process.threadLocalRange(beside: thread.threadPointer)
      return stride(from: locals.lowerBound, to: locals.upperBound, by: 8).map(process.memory.word)
    }
    let unlogged = Set(found).subtracting(logged)
    let madeUp = Array(unlogged.filter { !ownBlocks.contains($0[0]) }.prefix(5))
    #expect(madeUp == [])
    #expect(unlogged.count <= process.threads.count)
  }

  @Test(arguments: ["", "glibc.malloc.hugetlb=2", "glibc.malloc.tcache_count=200"], [1, 2])
  func glibcIsWalkedExactly(tunables: String, seed: Int) throws {
    let program = try Fixture.c("logged_heap", ["-fno-builtin"])
    try expectExactWalk(of: ["env", "GLIBC_TUNABLES=\(tunables)", program], seed: seed)
  }

  @Test(
    .enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"),
    arguments: ["", "tcache:false", "cache_oblivious:false,dirty_decay_ms:0"], [1, 2])
  func jemallocIsWalkedExactly(options: String, seed: Int) throws {
    let program = try Fixture.c("logged_heap", ["-fno-builtin"])
    let command = Preload.command(Preload.jemalloc) + ["MALLOC_CONF=\(options)", program]
    try expectExactWalk(of: command, seed: seed)
  }

  @Test(.enabled(if: rowsCommand != nil, "is for scripts/matrix"), arguments: [1, 2, 3])
  func theRowsAllocatorIsWalkedExactly(seed: Int) throws {
    let text = try #require(Self.rowsCommand)
    try expectExactWalk(of: JSONDecoder().decode([String].self, from: Data(text.utf8)), seed: seed)
  }
}
