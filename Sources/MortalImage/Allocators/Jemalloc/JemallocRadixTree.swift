/// jemalloc's map from each page to the record of its extent.
///
/// The root is an array in the library's data, with a pointer to a leaf for each gigabyte or more of
/// addresses. A leaf has a word for each page. The first and the last page of every extent are set.
struct JemallocRadixTree {
  struct Entry {
    /// The address of the extent's record.
    let record: Address
    let sizeClass: Int
    let isSlab: Bool

    /// The record's address has 48 bits, with the class above it and flags in its low bits.
    init(_ word: UInt) {
      record = word & 0x0000_ffff_ffff_ffc0
      sizeClass = Int(word >> 48)
      isSlab = word & 1 != 0
    }
  }

  /// How many entries of a possible leaf are tried before it is given up.
  private static let attempts = 16

  let page: JemallocPage
  private let memory: FrozenMemory
  private let root: Address

  /// Finds the root among an image's variables, as it has no symbol.
  ///
  /// A leaf gives itself away by an entry whose record names the very page that the entry is for.
  init?(in image: LoadedImage, of process: FrozenProcess) {
    memory = process.memory
    let anonymous = process.writableAnonymousRanges
    for range in process.touchedParts(of: process.writableRanges(of: image)) {
      guard let words = memory.bytes(at: range.lowerBound, count: range.count) else { continue }
      for offset in stride(from: 0, to: words.count, by: 8) {
        let leaf = words.word(at: offset)
        guard leaf != 0, leaf % 64 == 0, anonymous.covers(leaf) else { continue }
        for page in JemallocPage.all {
          guard let address = Self.address(confirmingLeaf: leaf, page: page, of: process) else {
            continue
          }
          let root = range.lowerBound.offset(by: offset) &- 8 * (address >> page.leafBits)
          guard image.range.contains(root) else { continue }
          self.root = root
          self.page = page
          return
        }
      }
    }
    return nil
  }

  private static func address(
    confirmingLeaf leaf: Address, page: JemallocPage, of process: FrozenProcess
  ) -> Address? {
    guard let entries = process.memory.bytes(at: leaf, count: page.leafSize) else { return nil }
    var attemptsLeft = attempts
    for range in process.touchedParts(of: [leaf..<leaf.offset(by: page.leafSize)]) {
      for offset in stride(
        from: Int(range.lowerBound - leaf), to: Int(range.upperBound - leaf), by: 8)
      {
        let entry = Entry(entries.word(at: offset))
        guard entry.record != 0 else { continue }
        let address = process.memory.word(
          at: entry.record.offset(by: JemallocLayout.Extent.address))
        if let address, address != 0, address < 1 << 48, page.position(of: address) == offset {
          return address
        }
        attemptsLeft -= 1
        if attemptsLeft == 0 { return nil }
      }
    }
    return nil
  }

  func entry(for address: Address) -> Entry? {
    let word = leaf(for: address)?.word(at: page.position(of: address)) ?? 0
    return word == 0 ? nil : Entry(word)
  }

  /// The first page in a range that belongs to an extent.
  func firstEntry(in range: Range<Address>) -> (page: Address, entry: Entry)? {
    var start = range.lowerBound.roundedUp(to: page.size)
    while start < range.upperBound {
      let end = min(range.upperBound, (start | (1 << page.leafBits - 1)) + 1)
      if let leaf = leaf(for: start) {
        for address in stride(from: start, to: end, by: page.size) {
          let entry = Entry(leaf.word(at: page.position(of: address)))
          if entry.record != 0 { return (address, entry) }
        }
      }
      start = end
    }
    return nil
  }

  private func leaf(for address: Address) -> UnsafeRawBufferPointer? {
    memory.word(at: root &+ 8 * (address >> page.leafBits)).flatMap {
      memory.bytes(at: $0, count: page.leafSize)
    }
  }
}

extension JemallocPage {
  fileprivate var leafSize: Int { 8 << (leafBits - bits) }

  /// Where in its leaf the entry of an address is.
  fileprivate func position(of address: Address) -> Int {
    8 * Int((address % (1 << leafBits)) >> bits)
  }
}
