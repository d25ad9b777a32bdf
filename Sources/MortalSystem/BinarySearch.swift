extension RandomAccessCollection {
  /// The first index whose element is past a point, in a collection sorted around that point.
  ///
  /// - Complexity: O(log *n*).
  @inlinable package func partitioningIndex(where isPast: (Element) -> Bool) -> Index {
    var low = startIndex
    var length = count
    while length > 0 {
      let middle = index(low, offsetBy: length / 2)
      if isPast(self[middle]) {
        length /= 2
      } else {
        low = index(after: middle)
        length -= length / 2 + 1
      }
    }
    return low
  }
}
