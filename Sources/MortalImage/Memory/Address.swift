import MortalSystem

/// A location in another process's memory.
@usableFromInline
package typealias Address = UInt

extension Address {
  /// Moves by `bytes`, wrapping, since an address read from a damaged heap can be anything.
  @inlinable package func offset(by bytes: Int) -> Address { self &+ UInt(bitPattern: bytes) }

  /// The next multiple of `alignment`, which must be a power of two.
  @inlinable package func roundedUp(to alignment: Int) -> Address {
    offset(by: alignment - 1).roundedDown(to: alignment)
  }

  @inlinable package func roundedDown(to alignment: Int) -> Address { self & ~UInt(alignment - 1) }
}

extension Int {
  /// The next multiple of `alignment`.
  @inlinable package func roundedUp(to alignment: Int) -> Int {
    (self + alignment - 1) / alignment * alignment
  }
}

extension Array where Element == Range<Address> {
  /// Whether one of these ranges, which must be in order, has `address`.
  package func covers(_ address: Address) -> Bool {
    let index = partitioningIndex(where: { $0.upperBound > address })
    return index < count && self[index].contains(address)
  }

  /// Whether one of these ranges, which must be in order, has part of `range`.
  package func overlaps(_ range: Range<Address>) -> Bool {
    let index = partitioningIndex(where: { $0.upperBound > range.lowerBound })
    return index < count && self[index].overlaps(range)
  }

  /// The parts of these ranges that `others` cover too. Both lists must be in order.
  package func intersection(_ others: [Range<Address>]) -> [Range<Address>] {
    subtracting(subtracting(others))
  }

  package var totalSize: Int { reduce(0) { $0 + $1.count } }

  /// The parts of these ranges that none of `holes` covers. Both lists must be in order.
  package func subtracting(_ holes: [Range<Address>]) -> [Range<Address>] {
    var remains: [Range<Address>] = []
    for range in self {
      var start = range.lowerBound
      for hole in holes[holes.partitioningIndex(where: { $0.upperBound > start })...] {
        guard hole.lowerBound < range.upperBound else { break }
        if hole.lowerBound > start { remains.append(start..<hole.lowerBound) }
        start = Swift.max(start, hole.upperBound)
      }
      if start < range.upperBound { remains.append(start..<range.upperBound) }
    }
    return remains
  }

  /// The same addresses in order, with ranges that touch or overlap joined.
  package func merged() -> [Range<Address>] {
    var merged: [Range<Address>] = []
    for range in sorted(by: { $0.lowerBound < $1.lowerBound }) where !range.isEmpty {
      if let last = merged.last, range.lowerBound <= last.upperBound {
        merged[merged.count - 1] = last.lowerBound..<Swift.max(last.upperBound, range.upperBound)
      } else {
        merged.append(range)
      }
    }
    return merged
  }
}
