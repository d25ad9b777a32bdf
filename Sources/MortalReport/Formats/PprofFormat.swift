/// Writes a tree as the `Profile` message of pprof's `profile.proto`.
///
/// A frame is a function there, and those above it are its callers.
package enum PprofFormat {
  /// A protocol buffer, with only the two kinds of field that a profile needs.
  private struct Message {
    private(set) var bytes: [UInt8] = []

    mutating func add(_ field: Int, _ number: Int) {
      append(varint: field << 3)
      append(varint: number)
    }

    mutating func add(_ field: Int, bytes value: some Collection<UInt8>) {
      append(varint: field << 3 | 2)
      append(varint: value.count)
      bytes += value
    }

    mutating func add(_ field: Int, packed numbers: some Sequence<Int>) {
      add(field) { message in
        for number in numbers { message.append(varint: number) }
      }
    }

    mutating func add(_ field: Int, message fill: (inout Message) -> Void) {
      var inner = Message()
      fill(&inner)
      add(field, bytes: inner.bytes)
    }

    private mutating func append(varint number: Int) {
      var rest = UInt(number)
      while rest >= 0x80 {
        bytes.append(UInt8(rest & 0x7f | 0x80))
        rest >>= 7
      }
      bytes.append(UInt8(rest))
    }
  }

  private struct Place: Hashable {
    let name: String
    let location: SourceLocation?
  }

  /// The numbers of the fields of `Profile`.
  private enum Field {
    static let sampleType = 1
    static let sample = 2
    static let mapping = 3
    static let location = 4
    static let function = 5
    static let stringTable = 6
  }

  package static func bytes(of tree: FlameTree, program: String) -> [UInt8] {
    var strings = [""]
    var positions = ["": 0]
    func string(_ text: String) -> Int {
      if let known = positions[text] { return known }
      positions[text] = strings.count
      strings.append(text)
      return strings.count - 1
    }
    var profile = Message()
    // The last is the one that pprof shows. The names are those of Go's heap profiles.
    for (type, unit) in [("inuse_objects", "count"), ("inuse_space", "bytes")] {
      profile.add(Field.sampleType) { valueType in
        valueType.add(1, string(type))
        valueType.add(2, string(unit))
      }
    }
    profile.add(Field.mapping) { mapping in
      mapping.add(1, 1)  // id
      mapping.add(5, string(program.asPlainText))  // filename
      mapping.add(7, 1)  // has_functions, so that pprof looks for no binary
    }

    // Each place gets a function and a location, which have the same id.
    var places: [Place] = []
    var idOfPlace: [Place: Int] = [:]
    let ids = tree.frames.map { frame in
      let place = Place(name: frame.name.asPlainText, location: frame.location)
      if let known = idOfPlace[place] { return known }
      places.append(place)
      idOfPlace[place] = places.count
      return places.count
    }
    for (position, frame) in tree.frames.enumerated() where frame.count > 0 {
      let stack = sequence(first: position) { tree.frames[$0].parent }
      profile.add(Field.sample) { sample in
        sample.add(1, packed: stack.map { ids[$0] })  // location_id
        sample.add(2, packed: [frame.count, frame.bytes])  // value
      }
    }
    for (id, place) in zip(1..., places) {
      profile.add(Field.location) { location in
        location.add(1, id)  // id
        location.add(2, 1)  // mapping_id
        location.add(4) { line in
          line.add(1, id)  // function_id
          line.add(2, place.location?.line ?? 0)
        }
      }
      profile.add(Field.function) { function in
        function.add(1, id)  // id
        function.add(2, string(place.name))
        function.add(4, string(place.location?.file.asPlainText ?? ""))
      }
    }
    for text in strings { profile.add(Field.stringTable, bytes: text.utf8) }
    return Gzip.wrapping(profile.bytes)
  }
}

/// RFC 1952 with no compression, since readers of profiles expect the wrapper and Foundation has
/// none.
private enum Gzip {
  private static let header: [UInt8] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff]
  private static let longestBlock = Int(UInt16.max)

  static func wrapping(_ bytes: [UInt8]) -> [UInt8] {
    var file = header
    func append(_ number: some FixedWidthInteger) {
      withUnsafeBytes(of: number.littleEndian) { file += $0 }
    }
    for start in stride(from: 0, through: bytes.count, by: longestBlock) {
      let block = bytes[start...].prefix(longestBlock)
      let isLast = block.count < longestBlock
      file.append(isLast ? 1 : 0)
      append(UInt16(block.count))
      append(~UInt16(block.count))
      file += block
    }
    append(crc32(of: bytes))
    append(UInt32(truncatingIfNeeded: bytes.count))
    return file
  }

  private static func crc32(of bytes: [UInt8]) -> UInt32 {
    var crc = UInt32.max
    for byte in bytes {
      crc ^= UInt32(byte)
      for _ in 0..<8 { crc = crc >> 1 ^ (crc & 1 == 0 ? 0 : 0xedb8_8320) }
    }
    return ~crc
  }
}
