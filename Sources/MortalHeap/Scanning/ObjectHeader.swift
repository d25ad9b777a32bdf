import MortalProcess

/// The two words that begin every Swift object: its metadata, and its reference counts.
struct ObjectHeader {
  static let size = 16

  let metadata: Address
  /// Zero for an object that can never be freed.
  let strongCount: UInt32
  let unownedCount: UInt32
  /// Whether its `deinit` has begun, after which its fields mean nothing.
  let isDying: Bool

  /// Fails unless the second word could be the counts of an object at `address`.
  @inline(__always) init?(
    _ bytes: UnsafeRawBufferPointer, at address: Address, in memory: FrozenMemory
  ) {
    metadata = bytes.word(at: 0)
    var counts = bytes.word(at: 8)
    guard metadata % 8 == 0, metadata >= 4096, metadata < 1 << 47 else { return nil }
    if Self.isImmortal(counts) {
      (strongCount, unownedCount, isDying) = (0, 0, false)
      return
    }
    if let table = Self.sideTable(in: counts) {
      guard let record = memory.bytes(at: table, count: 24), record.word(at: 0) == address else {
        return nil
      }
      counts = record.word(at: 16)
    } else if counts & 1 == 0 || counts >> 63 != 0 {
      return nil
    }
    let unowned = UInt32(truncatingIfNeeded: counts) >> 1
    isDying = counts >> 32 & 1 != 0
    guard unowned > 0 || isDying else { return nil }
    strongCount = Self.isImmortal(counts) ? 0 : UInt32(counts >> 33 & 0x3fff_ffff) + 1
    // The strong references together hold one unowned count.
    unownedCount = max(unowned, 1) - 1
  }

  /// The object that a side table belongs to. Its counts move there at its first weak reference,
  /// and weak references point at the table instead of the object.
  static func owner(ofSideTable table: Address, in memory: FrozenMemory) -> Address? {
    guard let object = memory.word(at: table), let counts = memory.word(at: object &+ 8),
      sideTable(in: counts) == table
    else { return nil }
    return object
  }

  private static func sideTable(in counts: UInt) -> Address? {
    counts >> 62 == 3 ? counts << 3 : nil
  }

  private static func isImmortal(_ counts: UInt) -> Bool {
    counts >> 63 != 0 && UInt32(truncatingIfNeeded: counts) | 1 == .max && counts >> 62 != 3
  }
}
