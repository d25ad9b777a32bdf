import MortalImage
import MortalSystem

/// The two words that begin every Swift object: its metadata, and its reference counts.
@usableFromInline
package struct ObjectHeader {
  @inlinable package static var size: Int { 16 }
  /// The size of a `HeapObjectSideTableEntry`, which begins with its object.
  package static let sideTableSize = 32

  @usableFromInline package let metadata: Address
  /// Zero for an object that can never be freed.
  @usableFromInline package let strongCount: UInt32
  @usableFromInline package let unownedCount: UInt32
  /// Whether its `deinit` has begun, after which its fields mean nothing.
  @usableFromInline package let isDying: Bool

  /// Fails unless the second word could be the counts of an object at `address`.
  @inlinable @inline(__always)
  package init?(_ bytes: UnsafeRawBufferPointer, at address: Address, in memory: FrozenMemory) {
    metadata = bytes.word(at: 0)
    guard metadata % 8 == 0, metadata >= Address.pageSize, metadata < Address.limit else {
      return nil
    }
    var counts = ReferenceCounts(inHeader: bytes)
    if counts.isImmortal {
      strongCount = 0
      unownedCount = 0
      isDying = false
      return
    }
    if let table = counts.sideTable {
      guard let moved = ReferenceCounts(inSideTable: table, of: address, in: memory) else {
        return nil
      }
      counts = moved
    } else if !counts.areInline {
      return nil
    }
    isDying = counts.isDeiniting
    guard counts.unowned > 0 || isDying else { return nil }
    strongCount = counts.isImmortal ? 0 : counts.extraStrong + 1
    // The strong references together hold one unowned count.
    unownedCount = max(counts.unowned, 1) - 1
  }

  /// Fails unless it is that of an object which is in use, is not immortal, and has no side table.
  @inlinable @inline(__always) package init?(plain bytes: UnsafeRawBufferPointer) {
    let counts = ReferenceCounts(inHeader: bytes)
    guard counts.areInline, !counts.isDeiniting, counts.unowned > 0 else { return nil }
    metadata = bytes.word(at: 0)
    strongCount = counts.extraStrong &+ 1
    unownedCount = counts.unowned &- 1
    isDying = false
  }

  /// A quick test of whether some bytes may begin with an object that is never freed.
  @inlinable package static func mayBeImmortal(_ bytes: UnsafeRawBufferPointer) -> Bool {
    ReferenceCounts(inHeader: bytes).usesSlowPath
  }

  /// Where an object keeps its counts, once it has had a weak reference.
  @inlinable package static func sideTable(of object: UnsafeRawBufferPointer) -> Address? {
    ReferenceCounts(inHeader: object).sideTable
  }

  /// Whether a side table's object has begun its `deinit`, so that a weak reference to it is `nil`.
  package static func isDead(sideTable table: Address, in memory: FrozenMemory) -> Bool {
    guard let object = memory.word(at: table) else { return false }
    return ReferenceCounts(inSideTable: table, of: object, in: memory)?.isDeiniting == true
  }

  /// The object that a side table belongs to. Its counts move there at its first weak reference,
  /// and weak references point at the table instead of the object.
  package static func owner(ofSideTable table: Address, in memory: FrozenMemory) -> Address? {
    guard let object = memory.word(at: table), let header = memory.bytes(at: object, count: size),
      ReferenceCounts(inHeader: header).sideTable == table
    else { return nil }
    return object
  }
}

/// `RefCountBitsT`, from the runtime's `RefCount.h`.
///
/// | Bits | Meaning |
/// |---|---|
/// | 0 | a pure Swift object, as every object on Linux is |
/// | 1–31 | the unowned count |
/// | 32 | `deinit` has begun |
/// | 33–62 | the strong count, less one |
/// | 63 | the slow path: the object is immortal, or with bit 62 the rest is a side table's address
/// |
@usableFromInline
struct ReferenceCounts {
  @usableFromInline let bits: UInt

  @inlinable init(inHeader bytes: UnsafeRawBufferPointer) { bits = bytes.word(at: 8) }

  /// Fails unless the table points back at the object.
  @inlinable init?(inSideTable table: Address, of object: Address, in memory: FrozenMemory) {
    guard let entry = memory.bytes(at: table, count: 24), entry.word(at: 0) == object else {
      return nil
    }
    bits = entry.word(at: 16)
  }

  @inlinable var unowned: UInt32 { UInt32(truncatingIfNeeded: bits) >> 1 }
  @inlinable var isDeiniting: Bool { bits >> 32 & 1 != 0 }
  @inlinable var extraStrong: UInt32 { UInt32(bits >> 33 & 0x3fff_ffff) }
  @inlinable var usesSlowPath: Bool { bits >> 63 != 0 }
  @inlinable var areInline: Bool { bits & 1 != 0 && !usesSlowPath }
  @inlinable var sideTable: Address? { bits >> 62 == 3 ? bits << 3 : nil }
  @inlinable var isImmortal: Bool { usesSlowPath && unowned == .max >> 1 && sideTable == nil }
}
