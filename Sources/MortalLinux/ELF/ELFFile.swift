import MortalImage
import MortalSystem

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

  /// The offsets in `Elf64_Ehdr`.
  private enum FileHeader {
    static let type = 16
    static let machine = 18
    static let segmentTable = 32
    static let sectionTable = 40
    static let segmentCount = 56
    static let sectionCount = 60
    static let sectionOfNames = 62
    static let size = 64

    /// `ET_CORE`.
    static let coreType: UInt16 = 4
  }

  /// The offsets in `Elf64_Phdr`.
  private enum SegmentHeader {
    static let type = 0
    static let flags = 4
    static let fileOffset = 8
    static let address = 16
    static let fileSize = 32
    static let memorySize = 40
    static let alignment = 48
    static let size = 56

    /// `PF_X` and `PF_W`.
    static let isExecutable: UInt32 = 1
    static let isWritable: UInt32 = 2
  }

  /// The values of `p_type`.
  private enum SegmentType: UInt32 {
    case load = 1
    case interpreter = 3
    case note = 4
    case threadLocal = 7
  }

  /// The offsets in `Elf64_Shdr`.
  private enum SectionHeader {
    static let name = 0
    static let type = 4
    static let address = 16
    static let fileOffset = 24
    static let contentsSize = 32
    static let size = 64

    /// `SHT_NOBITS`: the section takes no room in the file.
    static let emptyType: UInt32 = 8
  }

  /// `\u{7f}ELF`, and then the codes for 64 bits and for little-endian numbers.
  static let magic: [UInt8] = [0x7f, 0x45, 0x4c, 0x46, 2, 1]

  /// No real image has more variables in each thread. A damaged one may say that it has.
  private static let mostThreadLocalBytes: UInt = 16 << 20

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
    // Without `O_NONBLOCK`, opening a named pipe would wait for a writer.
    guard let handle = try? File(path: path, flags: O_RDONLY | O_NONBLOCK),
      let buffer = try? MappedBuffer(file: handle), buffer.bytes.starts(with: Self.magic)
    else { return nil }
    self.handle = handle
    self.buffer = buffer
    readSegments()
    readSections()
  }

  var isSwift: Bool { sections.keys.contains { $0.hasPrefix("swift5_") } }
  var isCore: Bool { bytes.value(UInt16.self, at: FileHeader.type) == FileHeader.coreType }
  var machine: UInt16? { bytes.value(UInt16.self, at: FileHeader.machine) }

  /// Compares its first page, past the file header that stripping changes, with a loaded one.
  func isSameBuild(asLoaded page: UnsafeRawBufferPointer) -> Bool {
    let start = FileHeader.size
    let end = min(page.count, segments.first?.contents.upperBound ?? 0)
    return end > start && bytes[start..<end].elementsEqual(page[start..<end])
  }

  func bytes(in range: Range<Int>) -> UnsafeRawBufferPointer {
    UnsafeRawBufferPointer(rebasing: buffer.bytes[range])
  }

  func bytes(ofSection name: String) -> UnsafeRawBufferPointer? {
    sections[name].map { bytes(in: $0.contents) }
  }

  private var bytes: UnsafeRawBufferPointer { UnsafeRawBufferPointer(buffer.bytes) }

  private mutating func readSegments() {
    let headers = table(
      at: FileHeader.segmentTable, countAt: FileHeader.segmentCount, entrySize: SegmentHeader.size)
    isTruncated = headers.isEmpty
    for header in headers { readSegment(header) }
  }

  private mutating func readSegment(_ header: UnsafeRawBufferPointer) {
    let fileSize = header.word(at: SegmentHeader.fileSize)
    let memorySize = header.word(at: SegmentHeader.memorySize)
    let contents = range(at: header.word(at: SegmentHeader.fileOffset), count: fileSize)
    if contents == nil, fileSize > 0 { isTruncated = true }

    switch header.value(UInt32.self, at: SegmentHeader.type).flatMap(SegmentType.init) {
    case .interpreter:
      isStatic = false
    case .note:
      if let contents { notes.append(contents) }
    case .threadLocal:
      let size = memorySize &+ header.word(at: SegmentHeader.alignment)
      threadLocalSize = Int(min(size, Self.mostThreadLocalBytes))
    case .load:
      guard let flags = header.value(UInt32.self, at: SegmentHeader.flags), let contents,
        memorySize < Address.limit
      else { return }
      segments.append(
        Segment(
          address: header.word(at: SegmentHeader.address), memorySize: Int(memorySize),
          contents: contents, isWritable: flags & SegmentHeader.isWritable != 0,
          isExecutable: flags & SegmentHeader.isExecutable != 0))
    case nil:
      break
    }
  }

  private mutating func readSections() {
    let headers = table(
      at: FileHeader.sectionTable, countAt: FileHeader.sectionCount, entrySize: SectionHeader.size)
    guard let namesIndex = bytes.value(UInt16.self, at: FileHeader.sectionOfNames).map(Int.init),
      namesIndex < headers.count,
      let names = contents(ofSection: headers[namesIndex]).map(bytes(in:))
    else { return }
    for header in headers {
      guard let name = header.value(UInt32.self, at: SectionHeader.name),
        let contents = contents(ofSection: header)
      else { continue }
      let section = Section(address: header.word(at: SectionHeader.address), contents: contents)
      sections[names.string(at: Int(name))] = section
    }
  }

  private func contents(ofSection header: UnsafeRawBufferPointer) -> Range<Int>? {
    if header.value(UInt32.self, at: SectionHeader.type) == SectionHeader.emptyType { return 0..<0 }
    let offset = header.word(at: SectionHeader.fileOffset)
    return range(at: offset, count: header.word(at: SectionHeader.contentsSize))
  }

  /// The entries of the table whose position and length the file header gives at two offsets.
  private func table(at position: Int, countAt length: Int, entrySize: Int)
    -> [UnsafeRawBufferPointer]
  {
    let count = UInt(bytes.value(UInt16.self, at: length) ?? 0)
    guard let table = range(at: bytes.word(at: position), count: count * UInt(entrySize)) else {
      return []
    }
    return stride(from: table.lowerBound, to: table.upperBound, by: entrySize).map {
      bytes(in: $0..<$0 + entrySize)
    }
  }

  private func range(at offset: UInt, count: UInt) -> Range<Int>? {
    let size = UInt(bytes.count)
    return offset <= size && count <= size - offset ? Int(offset)..<Int(offset + count) : nil
  }
}
