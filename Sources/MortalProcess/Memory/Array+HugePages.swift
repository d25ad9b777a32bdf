import CMortalShim

extension Array {
  /// Reserves room, and if that is large asks for huge pages, which are several times quicker to fill.
  @inlinable package mutating func reserveHugePages(for count: Int) {
    reserveCapacity(count)
    withUnsafeBytes { [bytes = capacity * MemoryLayout<Element>.stride] in
      preferHugePages(at: $0.baseAddress, count: bytes)
    }
  }
}

@usableFromInline
func preferHugePages(at start: UnsafeRawPointer?, count: Int) {
  guard count >= 2 << 20 else { return }
  let page = UnsafeMutableRawPointer(
    bitPattern: Address(bitPattern: start).roundedDown(to: Address.pageSize))
  mortal_prefer_huge_pages(page, count)
}
