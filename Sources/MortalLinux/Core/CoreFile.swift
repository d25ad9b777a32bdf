import MortalImage
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Reads a core file, as the kernel or `gcore` writes it.
///
/// A core leaves out code and constants, so the very binaries that it was made with must be at
/// hand.
package struct CoreFile {
  private let path: String
  private let file: ELFFile
  private let architecture: Architecture
  private let notes: CoreNotes
  /// In order, and without overlaps.
  private var segments: [ELFFile.Segment] = []

  package static func isELF(at path: String) -> Bool { ELFFile(path: path) != nil }

  package static func process(at path: String) throws(CaptureError) -> FrozenProcess {
    guard let file = ELFFile(path: path), file.isCore else { throw .notACore }
    guard let architecture = Architecture.all.first(where: { $0.elfMachine == file.machine }) else {
      throw .damagedCore("it comes from a processor other than x86-64 and arm64")
    }
    guard !file.isTruncated else { throw .truncatedCore }
    return try CoreFile(path: path, file: file, architecture: architecture).process()
  }

  private init(path: String, file: ELFFile, architecture: Architecture) {
    self.path = path
    self.file = file
    self.architecture = architecture
    notes = CoreNotes(file.notes.map(file.bytes(in:)), architecture: architecture)
    for segment in file.segments.sorted(by: { $0.address < $1.address }) {
      let isInRange = segment.address < Address.limit
      let holdsItsContents = segment.memorySize >= max(1, segment.contents.count)
      let isWholePages =
        segment.address % UInt(Address.pageSize) == 0 && segment.memorySize % Address.pageSize == 0
      let followsLast = segment.address >= segments.last?.range.upperBound ?? 0
      if isInRange, holdsItsContents, isWholePages, followsLast { segments.append(segment) }
    }
  }

  private func process() throws(CaptureError) -> FrozenProcess {
    guard !notes.threads.isEmpty,
      let executable = notes.files.first(where: { $0.range.contains(notes.entry) })
    else { throw .damagedCore("it lists no thread or no executable") }
    let dumped = segments.filter { !$0.contents.isEmpty }.map {
      FrozenMemory.Region(start: $0.address, bytes: file.bytes(in: $0.contents))
    }
    let mappings = mappings
    let memory = FrozenMemory(regions: dumped, owners: [])
    let images = try images(in: mappings, executable: executable.path, dumped: memory)
    guard images.contains(where: \.loaded.isSwift) else { throw .notSwift(executable.path) }
    if images.first?.file?.isStatic == true { throw .staticExecutable }

    // A region must be whole, so the parts of a constant one that were dumped are left out.
    let constants = images.flatMap(\.constantRegions)
    let hidden = constants.map(\.range).merged()
    let regions = Self.joined(
      dumped.filter { region in !hidden.contains { $0.overlaps(region.range) } })
    let whole = FrozenMemory(
      regions: regions + constants, owners: images.compactMap(\.file?.buffer) + [file.buffer])
    return FrozenProcess(
      processID: notes.processID, architecture: architecture, memory: whole,
      images: images.map(\.loaded), threads: try threads(given: whole), ending: nil, isFork: false,
      mappings: mappings,
      touched: regions.map(\.range).merged(), unreadable: [])
  }

  private func threads(given memory: FrozenMemory) throws(CaptureError) -> [ThreadState] {
    try notes.threads.map { thread throws(CaptureError) in
      let state = ThreadState(id: thread.id, words: thread.main, architecture: architecture) {
        memory.load(UInt32.self, at: $0)
      }
      guard var state else { throw .damagedCore("a thread's registers are missing") }
      state.registers += thread.others.filter { $0 != 0 }
      return state
    }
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
    throws(CaptureError) -> [OpenImage]
  {
    var missing: [String] = []
    var rebuilt: [String] = []
    let folder = URL(filePath: path).resolvingSymlinksInPath().deletingLastPathComponent().path
    let images = OpenImage.all(
      in: mappings, executable: ProcFS.removingDeletedMark(from: executable)
    ) { path, first in
      // The first page has the file's headers and its build id.
      guard let page = dumped.bytes(at: first.range.lowerBound, count: Address.pageSize) else {
        return ELFFile(path: path)
      }
      guard page.starts(with: ELFFile.magic) else { return nil }
      let places = [path, folder + "/" + URL(filePath: path).lastPathComponent, folder + path]
      let found = places.compactMap(ELFFile.init(path:))
      if let same = found.first(where: { $0.isSameBuild(asLoaded: page) }) { return same }
      if found.isEmpty { missing.append(path) } else { rebuilt.append(path) }
      return nil
    }
    guard missing.isEmpty, rebuilt.isEmpty else {
      throw .wrongBinaries(missing: missing, rebuilt: rebuilt)
    }
    return images.filter { $0.file != nil }
  }
}
