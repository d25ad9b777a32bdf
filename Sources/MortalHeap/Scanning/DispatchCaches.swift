import MortalProcess

/// Finds the records of finished work that Dispatch keeps for reuse, a list to each thread.
///
/// They still point at the tasks and blocks that they ran, and would hide a leak of those.
enum DispatchCaches {
  private static let (countOffset, nextOffset) = (8, 16)
  /// How far below a thread's control block the thread-local variables of Dispatch may lie.
  private static let localsSize = 2048

  static func records(in process: FrozenProcess, table: BlockTable) -> Set<Address> {
    func record(at address: Address) -> (count: UInt32, next: Address)? {
      guard let index = table.index(containing: address),
        table.blocks[index] == Block(start: address, size: Frameworks.dispatchWorkSize),
        let bytes = process.memory.bytes(at: address, count: Frameworks.dispatchWorkSize)
      else { return nil }
      return (bytes.value(UInt32.self, at: countOffset) ?? 0, bytes.word(at: nextOffset))
    }
    /// Each record of a cache has the number of those from it to the end.
    func list(from head: Address) -> [Address] {
      var (members, next) = ([Address](), head)
      guard let length = record(at: head)?.count else { return [] }
      while let (count, following) = record(at: next), Int(count) == Int(length) - members.count,
        count > 0
      {
        members.append(next)
        next = following
      }
      return next == 0 && members.count == length ? members : []
    }
    let heads = process.threads.flatMap { thread in
      stride(from: 8, through: localsSize, by: 8).compactMap {
        process.memory.word(at: thread.threadPointer.offset(by: -$0))
      }
    }
    return Set(heads.flatMap(list))
  }
}
