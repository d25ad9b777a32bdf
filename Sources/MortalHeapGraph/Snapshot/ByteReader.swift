import MortalImage

/// Reads the numbers, texts and lists that a ``ByteWriter`` wrote, from a file that may be
/// anything.
struct ByteReader {
  /// The version that the file was written in.
  private(set) var version = 0

  private let bytes: [UInt8]
  /// Where the checksum begins.
  private let end: Int
  private var position = SnapshotFormat.magic.count

  var isAtEnd: Bool { position == end }

  /// Checks the header and the checksum.
  init(_ bytes: [UInt8]) throws(SnapshotError) {
    self.bytes = bytes
    end = bytes.count - MemoryLayout<UInt64>.size
    guard bytes.starts(with: SnapshotFormat.magic) else { throw .damaged }
    version = try number(below: 1 << 20)
    guard version <= SnapshotFormat.version else { throw .newer(version: version) }
    let stored = bytes.withUnsafeBytes { $0.value(UInt64.self, at: end) }
    let computed = SnapshotFormat.checksum(of: bytes[..<end])
    guard version > 0, stored == computed.littleEndian else { throw .damaged }
  }

  /// The limit keeps indices in range, and sums from overflowing.
  mutating func number(below limit: Int = Int(Address.limit)) throws(SnapshotError) -> Int {
    var number: UInt = 0
    for shift in stride(from: 0, to: UInt.bitWidth, by: 7) where position < end {
      let byte = bytes[position]
      position += 1
      number |= UInt(byte & 0x7f) << shift
      if byte >= 0x80 { continue }
      guard number < limit else { throw .damaged }
      return Int(number)
    }
    throw .damaged
  }

  mutating func smallNumber(below limit: Int = 1 << 32) throws(SnapshotError) -> UInt32 {
    UInt32(try number(below: limit))
  }

  mutating func signed() throws(SnapshotError) -> Int {
    let number = try number(below: 4 * Int(Address.limit))
    return number >> 1 ^ -(number & 1)
  }

  mutating func flag() throws(SnapshotError) -> Bool { try number(below: 2) == 1 }

  /// The length of a list, which cannot have more members than there are bytes left.
  mutating func count() throws(SnapshotError) -> Int {
    let count = try number()
    guard count <= end - position else { throw .damaged }
    return count
  }

  mutating func text() throws(SnapshotError) -> String {
    let length = try count()
    position += length
    return String(decoding: bytes[position - length..<position], as: UTF8.self)
  }

  mutating func optionalText() throws(SnapshotError) -> String? { try flag() ? text() : nil }

  mutating func texts() throws(SnapshotError) -> [String] {
    try (0..<count()).map { _ throws(SnapshotError) in try text() }
  }

  mutating func choice<Value>(among values: [Value]) throws(SnapshotError) -> Value {
    values[try number(below: values.count)]
  }
}
