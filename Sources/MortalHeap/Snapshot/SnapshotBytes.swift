import MortalProcess

/// Why a file could not be opened as a snapshot.
package enum SnapshotError: Error, Equatable, CustomStringConvertible {
  case damaged
  case newer(version: Int)

  package var description: String {
    switch self {
    case .damaged:
      "the snapshot is truncated or damaged. Copy it again in binary mode, or take another"
    case .newer(let version):
      "the snapshot has format version \(version), which needs a newer mortal"
    }
  }
}

/// The numbers, texts and lists that a snapshot is made of. `docs/snapshot-format.md` describes it.
enum SnapshotBytes {
  static let magic = Array("MORTAL\r\n".utf8)
  static let version = 2
  /// A node with more edges than this has their labels beside their targets.
  static let labelsInPattern = 16

  /// FNV-1a over 64-bit words, the last of them filled with zeros.
  static func checksum(of bytes: ArraySlice<UInt8>) -> UInt64 {
    bytes.withUnsafeBytes { bytes in
      stride(from: 0, to: bytes.count, by: 8).reduce(0xcbf2_9ce4_8422_2325) { sum, offset in
        let word =
          bytes.value(UInt64.self, at: offset)
          ?? bytes[offset...].reversed().reduce(0) { $0 << 8 | UInt64($1) }
        return (sum ^ word) &* 0x100_0000_01b3
      }
    }
  }

  struct Writer {
    private(set) var bytes = magic

    mutating func write(_ number: some BinaryInteger) {
      var rest = UInt64(truncatingIfNeeded: number)
      while rest >= 0x80 {
        bytes.append(UInt8(truncatingIfNeeded: rest) | 0x80)
        rest >>= 7
      }
      bytes.append(UInt8(rest))
    }

    mutating func write(signed number: Int) { write(number << 1 ^ number >> 63) }

    mutating func write(_ flag: Bool) { write(flag ? 1 : 0) }

    mutating func write(_ text: String) {
      write(text.utf8.count)
      bytes += text.utf8
    }

    mutating func write<List: Collection>(list: List, _ element: (inout Self, List.Element) -> Void)
    {
      write(list.count)
      for member in list { element(&self, member) }
    }

    mutating func write(texts: [String]) { write(list: texts) { $0.write($1) } }

    /// An optional is a list of at most one.
    mutating func write<Value>(optional value: Value?, _ element: (inout Self, Value) -> Void) {
      write(list: value.map { [$0] } ?? [], element)
    }

    consuming func finish() -> [UInt8] {
      bytes + withUnsafeBytes(of: checksum(of: bytes[...]).littleEndian, Array.init)
    }
  }

  struct Reader {
    private let bytes: [UInt8]
    private let end: Int
    private var position = magic.count

    /// The version that the file was written in.
    private(set) var fileVersion = 0

    var isAtEnd: Bool { position == end }

    init(_ bytes: [UInt8]) throws(SnapshotError) {
      (self.bytes, end) = (bytes, bytes.count - 8)
      guard bytes.starts(with: magic) else { throw .damaged }
      fileVersion = try number(below: 1 << 20)
      guard fileVersion <= version else { throw .newer(version: fileVersion) }
      let stored = bytes.withUnsafeBytes { $0.value(UInt64.self, at: end) }
      guard fileVersion > 0, stored == checksum(of: bytes[..<end]).littleEndian else {
        throw .damaged
      }
    }

    mutating func word() throws(SnapshotError) -> UInt {
      var (result, shift): (UInt, Int) = (0, 0)
      while position < end, shift < 64 {
        position += 1
        result |= UInt(bytes[position - 1] & 0x7f) << shift
        if bytes[position - 1] < 0x80 { return result }
        shift += 7
      }
      throw .damaged
    }

    /// The limit keeps indices in range, and sums from overflowing.
    mutating func number(below limit: Int = 1 << 47) throws(SnapshotError) -> Int {
      let number = try word()
      guard number < limit else { throw .damaged }
      return Int(number)
    }

    mutating func signed() throws(SnapshotError) -> Int {
      let number = try number(below: 1 << 49)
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

    mutating func list<Element>(_ element: (inout Self) throws(SnapshotError) -> Element)
      throws(SnapshotError) -> [Element]
    {
      var members: [Element] = []
      for _ in 0..<(try count()) { members.append(try element(&self)) }
      return members
    }

    mutating func texts() throws(SnapshotError) -> [String] {
      try list { reader throws(SnapshotError) in try reader.text() }
    }

    mutating func choice<Value>(among values: [Value]) throws(SnapshotError) -> Value {
      values[try number(below: values.count)]
    }
  }
}

extension SnapshotBytes.Writer {
  mutating func write<Value: Equatable>(_ value: Value, among values: [Value]) {
    write(values.firstIndex(of: value) ?? 0)
  }
}

/// The order in which a snapshot numbers each choice. Only ever add to the end of one.
enum SnapshotChoices {
  static let kinds: [NodeType.Kind] = [.instance, .carrier, .block, .raw]
  static let holders: [Holder.Kind] = [
    .global, .task, .timer, .dispatchSource, .observer, .stack, .library, .idleThread,
  ]
  static let strengths: [Strength] = [.strong, .weak, .unowned, .unsafe, .guessed]
  static let slots: [Place.Slot] = [.property, .existentialProperty, .other]
  static let qualities: [RootQuality] = [
    .complete, .toolchainMayHaveDroppedPointers, .anyCodeMayHaveDroppedPointers, .partial,
    .missing,
  ]

  static func marks(gone name: String) -> [NodeType.Mark?] { [nil, .part, .handle, .gone(name)] }

  static func functions(local name: String) -> [FunctionName.Kind] {
    [.closure, .methodReference, .localFunction(name), .function, .thunk]
  }
}
