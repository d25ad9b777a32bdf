import Foundation
import TestSupport
import Testing

@testable import MortalImage

@Suite struct AgentTablesTests {
  private static let address: Address = 0x7000_0000
  private static let blocks = [
    Block(start: 0x5000_0010, size: 24), Block(start: 0x5000_0038, size: 8),
  ]
  private static let rounds =
    ProcessInfo.processInfo.environment["MORTAL_FUZZ_ROUNDS"].flatMap(Int.init) ?? 1000

  /// Tables with one sample, one span, a test's name and two stacks, in their first 64 words.
  private var words: [UInt] {
    var words = [UInt](repeating: 0, count: 64 + AgentLayout.leafSize / 8)
    let size = UInt(8 * words.count)
    words[0..<13] = [
      AgentLayout.magic, Self.address, size, 17, 0, 8 * 16, 2, 8 * 24, 8 * 24, 8 * 20, 4, 8 * 64, 1,
    ]
    words[16..<18] = [~0x6000_0000, (100 << 5 | 17) << 32 | 5]
    words[20] = (0x500 << 1) << 32 | 1
    words[25..<29] = [0, 0, 1, 0x742e41]
    words[29..<33] = [0, 0, 1, 0x1000]
    words[33..<38] = [0, 1 << 32 | 5, 2, 0x2000, 0x3000 | AgentLayout.Stack.resumePoint]
    words[64] = 9 << 32
    return words
  }

  @Test func soundTablesAreRead() throws {
    try words.withUnsafeBytes { bytes in
      let tables = try #require(AgentTables(bytes, at: Self.address))
      #expect(tables.stackIDs(of: Self.blocks) == [9, 0])
      #expect(
        tables.samples.map { [Int($0.block), Int($0.stack), $0.size, $0.interval] } == [
          [0x6000_0000, 5, 100, 1 << 17]
        ])
      let stack = try #require(tables.stack(9))
      #expect(stack.frames == [.returnAddress(0x2000), .resumePoint(0x3000)])
      #expect(stack.origin == 5)
      #expect(stack.test == "A.t")
    }
  }

  @Test func tablesFromAnotherAddressAreRefused() {
    #expect(words.withUnsafeBytes { AgentTables($0, at: Self.address + 4096) == nil })
  }

  @Test func damagedTablesGiveOnlyBoundedAnswers() {
    var generator = SeededGenerator(seed: 19)
    var words = words
    let sound = Array(words[..<66])
    for _ in 0..<Self.rounds {
      words[..<sound.count] = sound[...]
      for _ in 0..<Int.random(in: 1...6, using: &generator) {
        let value = UInt.random(in: 0 ... .max, using: &generator)
        let extremes: [UInt] = [
          0, .max, 1 << 63, value, value >> 32, value >> 58, (value >> 58) << 32,
        ]
        words[Int.random(in: 3..<sound.count, using: &generator)] = extremes[Int(value % 7)]
      }
      words.withUnsafeBytes { bytes in
        let tables = AgentTables(bytes, at: Self.address)
        let samples = tables?.samples ?? []
        #expect(samples.allSatisfy { $0.size > 0 && $0.interval > 0 })
        for id in samples.prefix(8).map(\.stack) + (tables?.stackIDs(of: Self.blocks) ?? []) + [
          5, 9, .max,
        ] {
          guard let stack = tables?.stack(id) else { continue }
          #expect(stack.frames.count <= AgentLayout.Stack.deepest)
          #expect(stack.origin ?? 0 < id)
        }
      }
    }
  }
}
