/// Writes `bplist00`, with the values in the order of the list's table.
struct BinaryPlistWriter {
  private let list: PropertyList
  private let referenceSize: Int
  private var bytes = Array("bplist00".utf8)

  static func bytes(of list: PropertyList) -> [UInt8] {
    var writer = Self(list: list, referenceSize: size(of: UInt64(list.values.count)))
    writer.bytes.reserveCapacity(list.members.count * writer.referenceSize + 20 * list.values.count)
    let offsets = list.values.map { value in
      defer { writer.write(value) }
      return UInt64(writer.bytes.count)
    }
    let table = UInt64(writer.bytes.count)
    for offset in offsets { writer.write(offset, size: size(of: table)) }

    // The trailer, which begins with six unused bytes.
    writer.write(0, size: 6)
    writer.write(UInt64(size(of: table)), size: 1)
    writer.write(UInt64(writer.referenceSize), size: 1)
    writer.write(UInt64(offsets.count), size: 8)
    writer.write(UInt64(list.root), size: 8)
    writer.write(table, size: 8)
    return writer.bytes
  }

  /// The bytes that a number needs, as a power of two.
  private static func size(of number: UInt64) -> Int {
    number < 1 << 8 ? 1 : number < 1 << 16 ? 2 : number < 1 << 32 ? 4 : 8
  }

  private mutating func write(_ value: PropertyList.Value) {
    switch value {
    case .null: bytes.append(0)
    case .bool(let isTrue): bytes.append(isTrue ? 9 : 8)
    case .integer(let number): write(integer: UInt64(truncatingIfNeeded: number))
    case .unsigned(let number):
      // An integer of 8 bytes is signed, so this takes 16.
      write(.integer, low: 4, 0, size: 8)
      write(number, size: 8)
    case .real(let number): write(.real, low: 3, number.bitPattern, size: 8)
    case .date(let seconds): write(.date, low: 3, seconds.bitPattern, size: 8)
    case .data(let data):
      write(.data, count: data.count)
      bytes += data
    case .string(let text) where text.utf8.allSatisfy({ $0 < 0x80 }):
      write(.asciiString, count: text.utf8.count)
      bytes += text.utf8
    case .string(let text):
      write(.utf16String, count: text.utf16.count)
      for unit in text.utf16 { write(UInt64(unit), size: 2) }
    case .reference(let number):
      let size = Self.size(of: UInt64(number))
      write(.uid, low: size - 1, UInt64(number), size: size)
    case .array(let range): write(.array, count: range.count)
    case .dictionary(let range): write(.dictionary, count: range.count / 2)
    }
    for position in value.memberRange { write(UInt64(list.members[position]), size: referenceSize) }
  }

  private mutating func write(_ kind: BinaryPlistKind, count: Int) {
    bytes.append(kind.rawValue | UInt8(min(count, 15)))
    if count >= 15 { write(integer: UInt64(count)) }
  }

  private mutating func write(integer: UInt64) {
    let size = Self.size(of: integer)
    write(.integer, low: size.trailingZeroBitCount, integer, size: size)
  }

  private mutating func write(_ kind: BinaryPlistKind, low: Int, _ number: UInt64, size: Int) {
    bytes.append(kind.rawValue | UInt8(low))
    write(number, size: size)
  }

  private mutating func write(_ number: UInt64, size: Int) {
    withUnsafeBytes(of: number.bigEndian) {
      bytes += UnsafeRawBufferPointer(rebasing: $0[(8 - size)...])
    }
  }
}
