import ImageSupport
import TestSupport
import Testing

@testable import MortalImage

@Suite struct MemoryTests {
  @Test(arguments: 0..<20) func theBlockTableAgreesWithALinearSearch(seed: Int) {
    var random = SeededGenerator(seed: seed)
    var blocks: [Block] = []
    var next = Address(0x1000)
    for _ in 0..<80 {
      next = next.offset(by: [0, 0, 8, 16, 3000, 1 << 20, 1 << 40][random.number(below: 7)])
      let size = [seed < 10 ? 16 : 8, 24, 40, 1024, 5000, 1 << 21][random.number(below: 6)]
      blocks.append(Block(start: next, size: size))
      next = next.offset(by: size)
    }
    let table = BlockTable(blocks)
    for block in blocks {
      for offset in [-9, -1, 0, 1, 15, block.size / 2, block.size - 1, block.size] {
        let address = block.start.offset(by: offset)
        #expect(
          table.index(containing: address) == blocks.firstIndex { $0.range.contains(address) })
      }
    }
    #expect(BlockTable([]).index(containing: 0) == nil)
  }

  @Test(arguments: 0..<20) func rangesSubtractAsSetsDo(seed: Int) {
    var random = SeededGenerator(seed: seed)
    func ranges() -> [Range<Address>] {
      (0..<6).map { _ in
        let start = Address(random.number(below: 60))
        return start..<start.offset(by: random.number(below: 12))
      }
    }
    let whole = ranges()
    let holes = ranges()
    let expected = Set(whole.joined()).subtracting(holes.joined()).sorted()
    #expect(Array(whole.merged().subtracting(holes.merged()).joined()) == expected)
  }

  @Test func readsStayInsideTheirRegion() {
    let memory = FrozenMemory(contents: [0x1000: [1, 0, 0, 0, 0, 0, 0, 0, 104, 105, 0, 33]])
    #expect(memory.word(at: 0x1000) == 1)
    #expect(memory.string(at: 0x1008) == "hi")
    #expect(memory.string(at: 0x100b) == nil)
    #expect([0, 0xfff, 0x1005, .max].compactMap(memory.word(at:)).isEmpty)
  }
}
