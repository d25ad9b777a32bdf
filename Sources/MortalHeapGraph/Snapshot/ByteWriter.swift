/// Writes the numbers, texts and lists that a snapshot is made of.
struct ByteWriter {
  private var bytes = SnapshotFormat.magic

  init() { write(SnapshotFormat.version) }

  /// Seven bits to a byte, the lowest first. The top bit of a byte says that another follows.
  mutating func write(_ number: some BinaryInteger) {
    var rest = UInt64(truncatingIfNeeded: number)
    while rest >= 0x80 {
      bytes.append(UInt8(truncatingIfNeeded: rest) | 0x80)
      rest >>= 7
    }
    bytes.append(UInt8(rest))
  }

  /// In zigzag form, which writes 0, -1, 1 and -2 as 0, 1, 2 and 3.
  mutating func write(signed number: Int) { write(number << 1 ^ number >> 63) }

  mutating func write(_ flag: Bool) { write(flag ? 1 : 0) }

  mutating func write(_ text: String) {
    write(text.utf8.count)
    bytes += text.utf8
  }

  mutating func write<List: Collection>(list: List, _ element: (inout Self, List.Element) -> Void) {
    write(list.count)
    for member in list { element(&self, member) }
  }

  mutating func write(texts: [String]) { write(list: texts) { $0.write($1) } }

  /// An optional is a list of at most one.
  mutating func write<Value>(optional value: Value?, _ element: (inout Self, Value) -> Void) {
    write(list: value.map { [$0] } ?? [], element)
  }

  mutating func write(optionalText text: String?) { write(optional: text) { $0.write($1) } }

  mutating func write<Value: Equatable>(_ value: Value, among values: [Value]) {
    guard let position = values.firstIndex(of: value) else {
      preconditionFailure("the snapshot format has no number for \(value)")
    }
    write(position)
  }

  /// The whole file, with its checksum.
  consuming func finish() -> [UInt8] {
    let checksum = SnapshotFormat.checksum(of: bytes[...])
    return bytes + withUnsafeBytes(of: checksum.littleEndian, Array.init)
  }
}
