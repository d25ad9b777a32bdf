import MortalImage

extension FrozenMemory {
  /// Creates memory that has a copy of some bytes at each address.
  package convenience init(contents: [Address: [UInt8]]) {
    let copies = contents.mapValues(Copy.init)
    let regions = copies.map { Region(start: $0, bytes: UnsafeRawBufferPointer($1.bytes)) }
    self.init(regions: regions, owners: Array(copies.values))
  }
}

private final class Copy {
  let bytes: UnsafeMutableRawBufferPointer

  init(_ original: [UInt8]) {
    bytes = .allocate(byteCount: original.count, alignment: 16)
    original.withUnsafeBytes { bytes.copyMemory(from: $0) }
  }

  deinit { bytes.deallocate() }
}
