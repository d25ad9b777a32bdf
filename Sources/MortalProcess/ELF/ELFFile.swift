/// A 64-bit little-endian ELF file, mapped from disk. Every offset in it is checked before use.
struct ELFFile: Sendable {
  /// A part of the file that the loader maps.
  struct Segment {
    var address: Address
    var memorySize: Int
    var contents: Range<Int>
    var isWritable: Bool
    var isExecutable: Bool
  }

  struct Section {
    var address: Address
    var contents: Range<Int>
  }

  let buffer: MappedBuffer
  private(set) var segments: [Segment] = []
  private(set) var sections: [String: Section] = [:]
  /// Whether it asks for no dynamic loader.
  private(set) var isStatic = true

  init?(path: String) {
    guard let file = try? File(path: path), let buffer = try? MappedBuffer(file: file),
      buffer.bytes.starts(with: [0x7f, 0x45, 0x4c, 0x46, 2, 1])
    else { return nil }
    self.buffer = buffer
    readSegments()
    readSections()
  }

  var isSwift: Bool { sections.keys.contains { $0.hasPrefix("swift5_") } }

  func bytes(in range: Range<Int>) -> UnsafeRawBufferPointer {
    UnsafeRawBufferPointer(rebasing: buffer.bytes[range])
  }

  func bytes(ofSection name: String) -> UnsafeRawBufferPointer? {
    sections[name].map { bytes(in: $0.contents) }
  }

  private var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(buffer.bytes) }

  private mutating func readSegments() {
    let (load, interpreter): (UInt32, UInt32) = (1, 3)
    for header in headers(at: 32, countAt: 56, size: 56) {
      let kind = header.value(UInt32.self, at: 0)
      if kind == interpreter { isStatic = false }
      guard kind == load, let flags = header.value(UInt32.self, at: 4),
        header.word(at: 40) < 1 << 47,
        let contents = range(at: header.word(at: 8), count: header.word(at: 32))
      else { continue }
      segments.append(
        Segment(
          address: header.word(at: 16), memorySize: Int(header.word(at: 40)), contents: contents,
          isWritable: flags & 2 != 0, isExecutable: flags & 1 != 0))
    }
  }

  private mutating func readSections() {
    let headers = headers(at: 40, countAt: 60, size: 64)
    func contents(_ header: UnsafeRawBufferPointer) -> Range<Int>? {
      let takesNoSpace = header.value(UInt32.self, at: 4) == 8
      return takesNoSpace ? 0..<0 : range(at: header.word(at: 24), count: header.word(at: 32))
    }
    guard let namesIndex = bytes.value(UInt16.self, at: 62).map(Int.init),
      namesIndex < headers.count, let names = contents(headers[namesIndex]).map(bytes(in:))
    else { return }
    for header in headers {
      guard let name = header.value(UInt32.self, at: 0), let contents = contents(header) else {
        continue
      }
      sections[names.string(at: Int(name))] = Section(
        address: header.word(at: 16), contents: contents)
    }
  }

  /// The entries of the table whose position and length the file header gives at two offsets.
  private func headers(at position: Int, countAt length: Int, size: Int) -> [UnsafeRawBufferPointer]
  {
    let count = UInt(bytes.value(UInt16.self, at: length) ?? 0)
    guard let table = range(at: bytes.word(at: position), count: count * UInt(size)) else {
      return []
    }
    return stride(from: table.lowerBound, to: table.upperBound, by: size).map {
      bytes(in: $0..<$0 + size)
    }
  }

  private func range(at offset: UInt, count: UInt) -> Range<Int>? {
    let size = UInt(bytes.count)
    return offset <= size && count <= size - offset ? Int(offset)..<Int(offset + count) : nil
  }
}

extension UnsafeRawBufferPointer {
  /// The text from `offset` to the next zero byte.
  func string(at offset: Int) -> String {
    String(decoding: dropFirst(offset).prefix { $0 != 0 }, as: UTF8.self)
  }
}
