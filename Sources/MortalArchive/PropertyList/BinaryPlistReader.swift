/// The high four bits of the byte that begins a value in a binary property list.
///
/// The low four bits are the base-2 logarithm of a number's size, or else a count, where 15 means
/// that the count follows as an integer. Core Foundation's `CFBinaryPList.c` defines the format.
enum BinaryPlistKind: UInt8 {
  /// The low bits are 0 for null, 8 for false and 9 for true.
  case singleton = 0x00
  case integer = 0x10
  case real = 0x20
  case date = 0x30
  case data = 0x40
  case asciiString = 0x50
  case utf16String = 0x60
  /// A reference of a keyed archive. The low bits are its size, less one.
  case uid = 0x80
  case array = 0xa0
  case set = 0xc0
  case dictionary = 0xd0
}

/// Reads `bplist00`: values, then a table of their offsets, then a trailer of 32 bytes.
struct BinaryPlistReader {
  /// The byte offsets of the fields of Core Foundation's `CFBinaryPlistTrailer`.
  private enum Trailer {
    static let offsetIntSize = 6
    static let objectRefSize = 7
    static let numObjects = 8
    static let topObject = 16
    static let offsetTableOffset = 24
    static let size = 32
  }

  private let bytes: [UInt8]
  private let valueCount: Int
  private let referenceSize: Int
  /// Where the values end and the table begins.
  private let end: Int
  private var position = 0
  private var list = PropertyList()

  static func read(_ bytes: [UInt8]) throws(ArchiveError) -> PropertyList {
    guard bytes.count < 8 || bytes[6] == UInt8(ascii: "0") else {
      throw ArchiveError(.notAnArchive, "this binary property list has a version other than 0")
    }
    let trailer = bytes.count - Trailer.size
    let truncated = ArchiveError(
      .damaged, "the file is truncated, or its last 32 bytes are damaged")
    guard trailer > 8 else { throw truncated }
    let offsetSize = Int(bytes[trailer + Trailer.offsetIntSize])
    let referenceSize = Int(bytes[trailer + Trailer.objectRefSize])
    let count = bytes.bigEndian(at: trailer + Trailer.numObjects, size: 8)
    let root = bytes.bigEndian(at: trailer + Trailer.topObject, size: 8)
    let table = bytes.bigEndian(at: trailer + Trailer.offsetTableOffset, size: 8)
    guard (1...8).contains(offsetSize), (1...8).contains(referenceSize), table > 8, table < trailer
    else { throw truncated }
    guard count <= (trailer - Int(table)) / offsetSize else {
      throw ArchiveError(
        .damaged, "the count of \(count) values is out of range for the file's size")
    }
    guard root < count else {
      throw ArchiveError(.damaged, "the top value, \(root), is out of range: there are \(count)")
    }

    var reader = Self(
      bytes: bytes, valueCount: Int(count), referenceSize: referenceSize, end: Int(table))
    reader.list.root = PropertyList.Index(root)
    try reader.readValues(offsetSize: offsetSize)
    try reader.checkKeys()
    guard try reader.list.expansion().values <= Double(bytes.count * 8 + 10_000) else {
      throw ArchiveError(
        .tooLarge, "the property list repeats its containers so often that it would fill memory")
    }
    return reader.list
  }

  private mutating func readValues(offsetSize: Int) throws(ArchiveError) {
    list.values.reserveCapacity(valueCount)
    list.members.reserveCapacity(end / referenceSize)
    var bytesRead = 0
    for index in 0..<valueCount {
      let offset = bytes.bigEndian(at: end + index * offsetSize, size: offsetSize)
      guard offset >= 8, offset < end else {
        throw ArchiveError(.damaged, "the offset of value \(index), \(offset), is out of range")
      }
      position = Int(offset)
      list.values.append(try readValue())
      // Values that overlap would let a small file fill any amount of memory.
      bytesRead += position - Int(offset)
      guard bytesRead <= 2 * bytes.count else { throw damaged("values overlap") }
    }
  }

  private mutating func readValue() throws(ArchiveError) -> PropertyList.Value {
    let marker = try readNumber(size: 1)
    let low = Int(marker & 0x0f)
    switch (BinaryPlistKind(rawValue: UInt8(marker & 0xf0)), low) {
    case (.singleton, 0): return .null
    case (.singleton, 8...9): return .bool(low == 9)
    case (.integer, 0...3):
      return .integer(Int64(truncatingIfNeeded: try readNumber(size: 1 << low)))
    case (.integer, 4): return try readWideInteger()
    case (.real, 2): return .real(Double(Float(bitPattern: UInt32(try readNumber(size: 4)))))
    case (.real, 3): return .real(Double(bitPattern: try readNumber(size: 8)))
    case (.date, 3): return .date(Double(bitPattern: try readNumber(size: 8)))
    case (.data, _): return .data(Data(bytes[try readRun(low, unit: 1)]))
    case (.asciiString, _): return .string(narrowString(try readRun(low, unit: 1)))
    case (.utf16String, _):
      let run = try readRun(low, unit: 2)
      let units = stride(from: run.lowerBound, to: run.upperBound, by: 2).map {
        UInt16(bytes.bigEndian(at: $0, size: 2))
      }
      return .string(String(decoding: units, as: UTF16.self))
    case (.uid, 0...7): return .reference(Int(clamping: try readNumber(size: low + 1)))
    case (.array, _), (.set, _): return .array(try readMembers(low, each: 1))
    case (.dictionary, _): return .dictionary(try readMembers(low, each: 2))
    default: throw damaged("0x\(String(marker, radix: 16)) begins no kind of value")
    }
  }

  /// The format says ASCII. Some writers put UTF-8 there, and Apple's reader takes Latin-1.
  private func narrowString(_ run: Range<Int>) -> String {
    bytes.withUnsafeBufferPointer { all in
      let text = UnsafeBufferPointer(rebasing: all[run])
      if text.allSatisfy({ $0 < 0x80 }) { return String(decoding: text, as: UTF8.self) }
      return String(bytes: text, encoding: .utf8) ?? String(bytes: text, encoding: .isoLatin1) ?? ""
    }
  }

  private mutating func readWideInteger() throws(ArchiveError) -> PropertyList.Value {
    let high = try readNumber(size: 8)
    let low = try readNumber(size: 8)
    if high == 0 { return PropertyList.Value(low) }
    guard high == .max, low > Int64.max else { throw damaged("an integer does not fit in 64 bits") }
    return .integer(Int64(truncatingIfNeeded: low))
  }

  private mutating func readMembers(_ low: Int, each: Int) throws(ArchiveError) -> Range<Int> {
    let run = try readRun(low, unit: each * referenceSize)
    let first = list.members.count
    for offset in stride(from: run.lowerBound, to: run.upperBound, by: referenceSize) {
      let member = bytes.bigEndian(at: offset, size: referenceSize)
      guard member < valueCount else {
        throw damaged("the reference to value \(member) is out of range: there are \(valueCount)")
      }
      list.members.append(PropertyList.Index(member))
    }
    return first..<list.members.count
  }

  /// Reads a count, which is `low` or else follows the marker, and steps over that many units.
  private mutating func readRun(_ low: Int, unit: Int) throws(ArchiveError) -> Range<Int> {
    var count = UInt64(low)
    if low == 15 {
      let marker = try readNumber(size: 1)
      guard (0x10...0x13).contains(marker) else { throw damaged("a count is not an integer") }
      count = try readNumber(size: 1 << Int(marker & 3))
    }
    guard count <= (end - position) / unit else {
      throw damaged("the count \(count) is out of range for the file's size")
    }
    let start = position
    position += Int(count) * unit
    return start..<position
  }

  private mutating func readNumber(size: Int) throws(ArchiveError) -> UInt64 {
    guard size <= end - position else { throw damaged("a value is cut short") }
    position += size
    return bytes.bigEndian(at: position - size, size: size)
  }

  private func checkKeys() throws(ArchiveError) {
    for case .dictionary(let range) in list.values {
      for position in range.prefix(range.count / 2)
      where list.string(at: list.members[position]) == nil {
        throw ArchiveError(.damaged, "a key of the property list is not a string")
      }
    }
  }

  private func damaged(_ message: String) -> ArchiveError {
    ArchiveError(.damaged, "offset \(position): \(message)")
  }
}

extension [UInt8] {
  fileprivate func bigEndian(at start: Int, size: Int) -> UInt64 {
    var number: UInt64 = 0
    for index in start..<start + size { number = number << 8 | UInt64(self[index]) }
    return number
  }
}
