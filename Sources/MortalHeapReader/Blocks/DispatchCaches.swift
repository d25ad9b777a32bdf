import MortalImage
import MortalRuntime
import MortalSystem

/// Finds the records of finished work that Dispatch keeps for reuse, a list to each thread.
///
/// They still point at the tasks and blocks that they ran, and would hide a leak of those.
enum DispatchCaches {
  private typealias Layout = RuntimeLayout.Dispatch

  static func records(in process: FrozenProcess, inventory: BlockInventory) -> Set<Address> {
    let table = inventory.table
    func record(at address: Address) -> (count: UInt32, next: Address)? {
      guard let block = table.index(containing: address).map({ table.blocks[$0] }),
        block.start == address, inventory.rounding.explains(block.size, asking: Layout.workSize),
        let bytes = process.memory.bytes(at: address, count: Layout.workSize)
      else { return nil }
      let count = bytes.value(UInt32.self, at: Layout.cachedCount) ?? 0
      return (count, bytes.word(at: Layout.nextCached))
    }
    // Each record of a cache has the number of records from it to the end, as in 3, 2, 1.
    func list(from head: Address) -> [Address] {
      guard let length = record(at: head)?.count else { return [] }
      var members: [Address] = []
      var next = head
      while let (count, following) = record(at: next), Int(count) == Int(length) - members.count,
        count > 0
      {
        members.append(next)
        next = following
      }
      return next == 0 && members.count == length ? members : []
    }
    var records = Set<Address>()
    for thread in process.threads {
      let locals = process.threadLocalRange(beside: thread.threadPointer)
      guard let words = process.memory.bytes(at: locals.lowerBound, count: locals.count) else {
        continue
      }
      for offset in stride(from: 0, to: words.count, by: 8) where words.word(at: offset) != 0 {
        records.formUnion(list(from: words.word(at: offset)))
      }
    }
    return records
  }
}
