/// Reads a core file, as the kernel or `gcore` writes it.
///
/// A core leaves out code and constants, so the very binaries that it was made with must be at hand.
package struct CoreFile {
  private let path: String
  private let file: ELFFile
  private let notes: CoreNotes
  /// In order, and without overlaps.
  private var segments: [ELFFile.Segment] = []

  package static func isELF(at path: String) -> Bool { ELFFile(path: path) != nil }

  package static func process(at path: String) throws(CaptureError) -> FrozenProcess {
    guard let file = ELFFile(path: path), file.isCore else { throw .notACore }
    guard file.isForThisProcessor else {
      throw .damagedCore("it comes from a processor other than x86-64")
    }
    guard !file.isTruncated else { throw .truncatedCore }
    return try CoreFile(path: path, file: file).process()
  }

  private init(path: String, file: ELFFile) {
    (self.path, self.file) = (path, file)
    notes = CoreNotes(file.notes.map(file.bytes(in:)))
    for segment in file.segments.sorted(by: { $0.address < $1.address })
    where segment.address < 1 << 47 && segment.memorySize >= max(1, segment.contents.count)
      && segment.address % UInt(Address.pageSize) == 0 && segment.memorySize % Address.pageSize == 0
      && segment.address >= segments.last?.range.upperBound ?? 0
    {
      segments.append(segment)
    }
  }

  private func process() throws(CaptureError) -> FrozenProcess {
    guard !notes.threads.isEmpty,
      let executable = notes.files.first(where: { $0.range.contains(notes.entry) })
    else { throw .damagedCore("it lists no thread or no executable") }
    let dumped = segments.filter { !$0.contents.isEmpty }.map {
      FrozenMemory.Region(start: $0.address, bytes: file.bytes(in: $0.contents))
    }
    let (mappings, memory) = (mappings, FrozenMemory(regions: dumped, buffers: []))
    let images = try images(in: mappings, executable: executable.path, dumped: memory)
    guard images.contains(where: \.isSwift) else { throw .notSwift(executable.path) }
    if images.first?.file?.isStatic == true { throw .staticExecutable }

    // A region must be whole, so the parts of a constant one that were dumped are left out.
    let constants = images.flatMap(\.constantRegions)
    let hidden = constants.map(\.range).merged()
    let regions = Self.joined(
      dumped.filter { region in !hidden.contains { $0.overlaps(region.range) } })
    return FrozenProcess(
      processID: notes.processID,
      memory: FrozenMemory(
        regions: regions + constants, buffers: images.compactMap(\.file?.buffer) + [file.buffer]),
      images: images, threads: notes.threads, ending: nil, isFork: false, mappings: mappings,
      touched: regions.map(\.range).merged(), unreadable: [])
  }

  /// Makes one region of those that follow each other both in memory and in the file.
  private static func joined(_ regions: [FrozenMemory.Region]) -> [FrozenMemory.Region] {
    var joined: [FrozenMemory.Region] = []
    for region in regions {
      guard let last = joined.last, last.range.upperBound == region.start,
        last.bytes.baseAddress?.advanced(by: last.bytes.count) == region.bytes.baseAddress
      else {
        joined.append(region)
        continue
      }
      joined[joined.count - 1].bytes = .init(
        start: last.bytes.baseAddress, count: last.bytes.count + region.bytes.count)
    }
    return joined
  }

  /// The memory map. `gcore` gives no segment to a mapping that it leaves out.
  private var mappings: [Mapping] {
    let starts = Set(segments.map(\.address))
    let names = Dictionary(notes.files.map { ($0.range.lowerBound, $0) }) { first, _ in first }
    let dumped = segments.map { segment in
      Mapping(
        range: segment.range, isReadable: segment.isWritable || names[segment.address] != nil,
        isWritable: segment.isWritable, isExecutable: segment.isExecutable, isShared: false,
        fileOffset: names[segment.address]?.offset ?? 0,
        name: names[segment.address]?.path
          ?? (segment.range.contains(notes.mainStack) ? "[stack]" : ""))
    }
    let leftOut = names.values.filter { !starts.contains($0.range.lowerBound) }.map {
      Mapping(
        range: $0.range, isReadable: true, isWritable: false, isExecutable: true, isShared: false,
        fileOffset: $0.offset, name: $0.path)
    }
    var all: [Mapping] = []
    for mapping in (dumped + leftOut).sorted(by: { $0.range.lowerBound < $1.range.lowerBound }) {
      if mapping.range.lowerBound >= all.last?.range.upperBound ?? 0 { all.append(mapping) }
    }
    return all
  }

  private func images(in mappings: [Mapping], executable: String, dumped: FrozenMemory)
    throws(CaptureError) -> [LoadedImage]
  {
    var (missing, rebuilt) = ([String](), [String]())
    let folder = Path.directory(of: Path.resolved(path) ?? path)
    let images = LoadedImage.all(
      in: mappings, executable: ProcFS.removingDeletedMark(from: executable)
    ) { path, first in
      // The first page has the file's headers and its build id.
      guard let page = dumped.bytes(at: first.range.lowerBound, count: Address.pageSize) else {
        return ELFFile(path: path)
      }
      guard page.starts(with: ELFFile.magic) else { return nil }
      let found = [path, folder + "/" + Path.name(of: path), folder + path].compactMap(
        ELFFile.init(path:))
      let same = found.first { $0.isSameBuild(asLoaded: page) }
      if same == nil { if found.isEmpty { missing.append(path) } else { rebuilt.append(path) } }
      return same
    }
    guard missing.isEmpty, rebuilt.isEmpty else {
      throw .wrongBinaries(missing: missing, rebuilt: rebuilt)
    }
    return images.filter { !$0.isMissingFromDisk }
  }
}
