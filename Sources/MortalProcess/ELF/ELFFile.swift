import CMortalShim

/// A 64-bit little-endian ELF file, mapped from disk. Every offset in it is checked before use.
struct ELFFile: Sendable {
  /// A part of the file that the loader maps.
  struct Segment {
    var address: Address
    var memorySize: Int
    var contents: Range<Int>
    var isWritable: Bool
    var isExecutable: Bool

    var range: Range<Address> { address..<address.offset(by: memorySize) }
  }

  struct Section {
    var address: Address
    var contents: Range<Int>
  }

  /// The values of `p_type`.
  private enum SegmentKind {
    static let load: UInt32 = 1
    static let interpreter: UInt32 = 3
    static let note: UInt32 = 4
    static let threadLocal: UInt32 = 7
  }

  static let magic: [UInt8] = [0x7f, 0x45, 0x4c, 0x46, 2, 1]

  let handle: File
  let buffer: MappedBuffer
  private(set) var notes: [Range<Int>] = []
  /// Whether it ends before all that its headers list.
  private(set) var isTruncated = false
  private(set) var segments: [Segment] = []
  private(set) var sections: [String: Section] = [:]
  /// Whether it asks for no dynamic loader.
  private(set) var isStatic = true
  /// The most room that its variables take in each thread, with their alignment.
  private(set) var threadLocalSize = 0

  init?(path: String) {
    guard let file = try? File(path: path, flags: O_RDONLY | O_NONBLOCK),
      let buffer = try? MappedBuffer(file: file),
      buffer.bytes.starts(with: Self.magic)
    else { return nil }
    (handle, self.buffer) = (file, buffer)
    readSegments()
    readSections()
  }

  var isSwift: Bool { sections.keys.contains { $0.hasPrefix("swift5_") } }

  var isCore: Bool { bytes.value(UInt16.self, at: 16) == 4 }
  var isForThisProcessor: Bool { bytes.value(UInt16.self, at: 18) == 62 }

  /// Compares its first page, past the file header that stripping changes, with a loaded one.
  func isSameBuild(asLoaded page: UnsafeRawBufferPointer) -> Bool {
    let end = min(page.count, segments.first?.contents.upperBound ?? 0)
    return end > 64 && bytes[64..<end].elementsEqual(page[64..<end])
  }

  func bytes(in range: Range<Int>) -> UnsafeRawBufferPointer {
    UnsafeRawBufferPointer(rebasing: buffer.bytes[range])
  }

  func bytes(ofSection name: String) -> UnsafeRawBufferPointer? {
    sections[name].map { bytes(in: $0.contents) }
  }

  private var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(buffer.bytes) }

  private mutating func readSegments() {
    let headers = headers(at: 32, countAt: 56, size: 56)
    isTruncated = headers.isEmpty
    for header in headers {
      let contents = range(at: header.word(at: 8), count: header.word(at: 32))
      if contents == nil, header.word(at: 32) > 0 { isTruncated = true }
      let kind = header.value(UInt32.self, at: 0)
      if kind == SegmentKind.interpreter { isStatic = false }
      if kind == SegmentKind.note, let contents { notes.append(contents) }
      if kind == SegmentKind.threadLocal {
        threadLocalSize = Int(min(header.word(at: 40) &+ header.word(at: 48), 1 << 24))
      }
      guard kind == SegmentKind.load, let flags = header.value(UInt32.self, at: 4),
        header.word(at: 40) < 1 << 47, let contents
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
