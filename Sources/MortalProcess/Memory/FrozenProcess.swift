/// Everything that was read from one process: its memory, its threads and its executable images.
package struct FrozenProcess: Sendable {
  package let processID: Int32
  package let memory: FrozenMemory
  /// The executable first, then its libraries.
  package let images: [LoadedImage]
  package let threads: [ThreadState]
  /// `nil` if it was still running.
  package let ending: Ending?
  /// Whether it is a fork of another program, which has the stacks of threads that it never ran.
  package let isFork: Bool
  /// How much of its memory refused to be read.
  package let unreadableBytes: Int

  let mappings: [Mapping]
  /// The ranges that the program had touched, in order.
  let touched: [Range<Address>]

  package func image(containing address: Address) -> LoadedImage? {
    images.first { $0.range.contains(address) }
  }

  /// The touched memory that belongs to no image and no file: heaps, stacks and arenas.
  package var anonymousRanges: [Range<Address>] {
    touchedParts(of: \.isAnonymous).subtracting(images.map(\.range).merged())
  }

  /// How many bytes of some ranges, which must be in order, the program had touched.
  package func touchedBytes(in ranges: [Range<Address>]) -> Int {
    func total(_ ranges: [Range<Address>]) -> Int { ranges.reduce(0) { $0 + $1.count } }
    return total(ranges) - total(ranges.subtracting(touched))
  }

  func touchedParts(of isIncluded: (Mapping) -> Bool) -> [Range<Address>] {
    touched.subtracting(mappings.filter { !isIncluded($0) }.map(\.range))
  }
}
