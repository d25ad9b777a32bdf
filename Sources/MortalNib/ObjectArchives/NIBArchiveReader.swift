/// Reads `NIBArchive`: a header, and tables of objects, keys, values and class names.
struct NIBArchiveReader {
  static let signature = Array("NIBArchive".utf8)

  private struct Table {
    let name: String
    let count: Int
    let offset: Int
  }

  /// The byte that begins a value.
  private enum ValueType: UInt8 {
    case int8, int16, int32, int64, `false`, `true`, float, double, data, null, object
  }

  /// The signature and two 32-bit versions come first, and then each table's count and offset.
  private static let firstTableOffset = signature.count + 2 * 4
  private static let headerSize = firstTableOffset + 4 * 8

  private let bytes: [UInt8]
  private var position = signature.count

  static func read(_ bytes: [UInt8], budget: WorkBudget) throws(NibError) -> ObjectArchive {
    var reader = NIBArchiveReader(bytes: bytes)
    let version = try reader.integer(UInt32.self)
    guard version == 1 else {
      throw reader.damage("NIBArchive version \(version) is unknown", back: 4)
    }
    // The coder's version, which does not change the layout.
    _ = try reader.integer(UInt32.self)
    let objects = try reader.table("object")
    let keys = try reader.table("key")
    let values = try reader.table("value")
    let classes = try reader.table("class")
    guard objects.count > 0 else {
      throw NibError(.damaged, "there is no root object", offset: firstTableOffset)
    }

    let keyNames = try reader.rows(of: keys) { reader throws(NibError) in
      let key = try reader.name(length: reader.varint())
      return key == "UINibEncoderEmptyKey" ? "" : key
    }
    let classNames = try reader.rows(of: classes) { reader throws(NibError) in
      let length = try reader.varint()
      let fallbacks = try reader.varint()
      // The 32-bit indices of the classes to use if this one is unknown.
      _ = try reader.take(4 * fallbacks)
      return try reader.name(length: length)
    }
    let archive = ObjectArchive(budget: budget)
    archive.fields = try reader.rows(of: values) { reader throws(NibError) in
      ObjectArchive.Field(
        key: keyNames[try reader.index(in: keys)], value: try reader.value(objects: objects))
    }
    archive.entries = try reader.rows(of: objects) { reader throws(NibError) in
      ObjectArchive.Entry(
        className: classNames[try reader.index(in: classes)], fields: try reader.range(in: values))
    }
    return archive
  }

  private mutating func table(_ name: String) throws(NibError) -> Table {
    let count = Int(try integer(UInt32.self))
    let offset = Int(try integer(UInt32.self))
    guard bytes.count >= Self.headerSize else { throw truncated }
    let cause = "is out of range: the file has \(bytes.count) bytes, and may be truncated"
    guard (Self.headerSize...bytes.count).contains(offset) else {
      throw damage("the \(name) table's offset, \(offset), \(cause)", back: 4)
    }
    // No row is smaller than a byte.
    guard count <= bytes.count - offset else {
      throw damage("the \(name) table's count, \(count), \(cause)", back: 8)
    }
    return Table(name: name, count: count, offset: offset)
  }

  private mutating func rows<Row>(of table: Table, _ read: (inout Self) throws(NibError) -> Row)
    throws(NibError) -> [Row]
  {
    position = table.offset
    var rows: [Row] = []
    for _ in 0..<table.count { rows.append(try read(&self)) }
    return rows
  }

  private mutating func value(objects: Table) throws(NibError) -> ObjectArchive.Value {
    let type = try integer(UInt8.self)
    switch ValueType(rawValue: type) {
    case .int8: return .number(Double(try integer(Int8.self)))
    case .int16: return .number(Double(try integer(Int16.self)))
    case .int32: return .number(Double(try integer(Int32.self)))
    case .int64: return .number(Double(try integer(Int64.self)))
    case .false: return .bool(false)
    case .true: return .bool(true)
    case .float:
      // By way of its digits, or 0.1 would become 0.10000000149.
      return .number(Double(String(Float(bitPattern: try integer(UInt32.self)))) ?? .nan)
    case .double: return .number(Double(bitPattern: try integer(UInt64.self)))
    case .data: return .bytes(try take(varint()))
    case .null: return .null
    case .object:
      let number = Int(try integer(UInt32.self))
      guard number < objects.count else { throw outOfRange(number, in: objects, back: 4) }
      return .object(number)
    case nil: throw damage("the value type \(type) is unknown", back: 1)
    }
  }

  private mutating func index(in table: Table) throws(NibError) -> Int {
    let start = position
    let index = try varint()
    guard index < table.count else { throw outOfRange(index, in: table, back: position - start) }
    return index
  }

  private mutating func range(in table: Table) throws(NibError) -> Range<Int> {
    let start = position
    let first = try varint()
    let count = try varint()
    guard count > 0 else { return 0..<0 }
    guard first + count <= table.count else {
      throw outOfRange(first + count - 1, in: table, back: position - start)
    }
    return first..<first + count
  }

  private mutating func name(length: Int) throws(NibError) -> String {
    guard length <= NibBuilder.longestName else {
      throw damage("a name's length, \(length), is out of range", back: 0)
    }
    return String(decoding: try take(length).prefix { $0 != 0 }, as: UTF8.self)
  }

  /// Seven bits a byte, low group first. Unlike LEB128, the high bit marks the last byte.
  private mutating func varint() throws(NibError) -> Int {
    var number = 0
    for shift in stride(from: 0, to: 35, by: 7) {
      let byte = try integer(UInt8.self)
      number |= Int(byte & 0x7f) << shift
      if byte & 0x80 != 0 { return number }
    }
    throw damage("a count or an index is out of range: it does not end in five bytes", back: 5)
  }

  private mutating func integer<Number: FixedWidthInteger & BitwiseCopyable>(_: Number.Type)
    throws(NibError) -> Number
  {
    let stored = try take(Number.bitWidth / 8)
    return Number(littleEndian: stored.withUnsafeBytes { $0.loadUnaligned(as: Number.self) })
  }

  private mutating func take(_ count: Int) throws(NibError) -> ArraySlice<UInt8> {
    guard count <= bytes.count - position else { throw truncated }
    position += count
    return bytes[position - count..<position]
  }

  private var truncated: NibError {
    damage(
      "the data here runs past the end of the file, at \(bytes.count); it is truncated", back: 0)
  }

  private func outOfRange(_ index: Int, in table: Table, back: Int) -> NibError {
    damage("\(table.name) \(index) is out of range: there are \(table.count)", back: back)
  }

  /// - Parameter back: How many bytes before the present position the fault is.
  private func damage(_ message: String, back: Int) -> NibError {
    NibError(.damaged, message, offset: position - back)
  }
}
