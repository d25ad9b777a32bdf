import Foundation
import MortalHeap
import MortalHeapGraph
import MortalHeapReader
import MortalLinux
import MortalReport
import TestSupport
import Testing

@testable import MortalImage

/// Overwrites jemalloc's records in the copy of a real heap. `MORTAL_FUZZ_ROUNDS` lengthens this.
@Suite(.enabled(if: Preload.isAtHand(Preload.jemalloc), "needs jemalloc"))
struct DamagedRecordTests {
  private static let rounds =
    ProcessInfo.processInfo.environment["MORTAL_FUZZ_ROUNDS"].flatMap { Int($0) }
    ?? (Workspace.isCI ? 12 : 4)

  private let process: FrozenProcess
  /// The words of each kind of record: the extents and the tree, the bins, and the bins' stacks.
  private let targets: [[Address]]
  private let slabRecord: Address

  init() throws {
    let service = try RunningService(Preload.command(Preload.jemalloc) + [RunningService.program()])
    try service.grow()
    let process = try FrozenProcess.copy(ofRunning: service.child.id).copy
    let image = try #require(process.images.first { $0.name.hasPrefix("libjemalloc") })
    let tree = try #require(JemallocRadixTree(in: image, of: process))
    let heap = AllocatorSurvey(of: process).heap
    let records = Set(heap.blocks.compactMap { tree.entry(for: $0.start)?.record }).sorted()
    let locals = process.threads.map { process.threadLocalRange(beside: $0.threadPointer) }
    let layout = try #require(JemallocLayout.all(for: tree.page).last)
    let bins = locals.compactMap {
      JemallocThreadCache(in: $0, layout: layout, memory: process.memory)?.bins
    }.joined()

    func words(in ranges: [Range<Address>]) -> [Address] {
      ranges.flatMap { stride(from: $0.lowerBound, to: $0.upperBound, by: 8) }
    }
    func isSet(_ address: Address) -> Bool { process.memory.word(at: address) ?? 0 != 0 }
    self.process = process
    let slab = heap.blocks.compactMap { tree.entry(for: $0.start) }.first {
      $0.isSlab && tree.page.slabSize(of: $0.sizeClass) == Address.pageSize
    }
    slabRecord = try #require(slab).record
    targets = [
      words(in: records.flatMap { [$0..<$0 + 24, $0 + 64..<$0 + 80] }),
      words(in: process.touchedParts(of: heap.reserved)).filter(isSet),
      words(in: locals).filter(isSet),
      words(in: bins.map(\.slots)),
    ]
    try #require(targets.allSatisfy { !$0.isEmpty })
  }

  /// Runs `body` with a few words changed, and then puts them back.
  private func withDamage(seed: Int, _ body: () throws -> Void) throws {
    var random = SeededGenerator(seed: seed)
    func place() throws -> UnsafeMutablePointer<UInt> {
      let kind = targets[random.number(below: targets.count)]
      let bytes = process.memory.bytes(at: kind[random.number(below: kind.count)], count: 8)
      let word = try #require(bytes?.baseAddress)
      return UnsafeMutableRawPointer(mutating: word).assumingMemoryBound(to: UInt.self)
    }
    var originals: [(place: UnsafeMutablePointer<UInt>, value: UInt)] = []
    defer { for (place, value) in originals.reversed() { place.pointee = value } }
    for _ in 0..<[1, 1, 3, 30][random.number(below: 4)] {
      let word = try place()
      originals.append((word, word.pointee))
      let flipped = word.pointee ^ 1 << UInt(random.number(below: 64))
      let values = try [flipped, flipped, flipped, 0, .max, UInt(random.next()), place().pointee]
      word.pointee = values[random.number(below: values.count)]
    }
    try body()
  }

  @Test func theWalkersBlocksStayInOrderAndApart() throws {
    for seed in 0..<Self.rounds * 20 {
      try withDamage(seed: seed) {
        let blocks = AllocatorSurvey(of: process).heap.blocks
        let isSound = zip(blocks, blocks.dropFirst()).allSatisfy { $0.range.upperBound <= $1.start }
        #expect(isSound, "seed \(seed)")
      }
    }
  }

  @Test func damageMakesUpNoFinding() throws {
    func firmFindings() throws -> Set<String> {
      let findings = try HeapAnalysis(leaksIn: HeapSnapshot(of: process), withAddresses: true)
        .findings
      let firm = findings.filter { $0.confidence > .suspect && !$0.isToolchain }
      return Set(
        firm.flatMap { finding in
          (finding.addresses ?? []).map { "\(finding.rule) \(String($0, radix: 16))" }
        })
    }
    let real = try firmFindings()
    try #require(!real.isEmpty)
    for seed in 0..<Self.rounds {
      try withDamage(seed: seed) {
        let madeUp = try firmFindings().subtracting(real)
        #expect(madeUp == [], "seed \(seed)")
      }
    }
  }

  @Test func aSlabThatTheTreeHasLostMakesTheReportIncomplete() throws {
    let entries = targets[1].filter { address in
      let entry = JemallocRadixTree.Entry(process.memory.word(at: address) ?? 0)
      return entry.isSlab && entry.record == slabRecord
    }
    try #require(entries.count == 1)
    let word = try #require(process.memory.bytes(at: entries[0], count: 8)?.baseAddress)
    UnsafeMutableRawPointer(mutating: word).storeBytes(of: 0, as: UInt.self)
    #expect(try HeapSnapshot(of: process).gaps.map(\.hidesMemory) == [true])
  }

  @Test func aSlabWhoseBitsDisagreeWithItsCountMakesTheReportIncomplete() throws {
    let bytes = try #require(process.memory.bytes(at: slabRecord + 64, count: 8)?.baseAddress)
    #expect(try HeapSnapshot(of: process).gaps == [])
    UnsafeMutableRawPointer(mutating: bytes).assumingMemoryBound(to: UInt.self).pointee ^= 1
    #expect(try HeapSnapshot(of: process).gaps.map(\.hidesMemory) == [true])
  }
}
