import MortalImage
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// An image of a process, together with its open file.
struct OpenImage {
  let loaded: LoadedImage
  /// `nil` if it was deleted or replaced, and can no longer be opened.
  let file: ELFFile?

  var range: Range<Address> { loaded.range }

  /// The parts that the process cannot have changed, served from the file.
  var constantRegions: [FrozenMemory.Region] {
    guard let file else { return [] }
    return file.segments.filter { !$0.isWritable }.compactMap { segment in
      Range(start: loaded.bias &+ segment.address, count: segment.contents.count).map {
        FrozenMemory.Region(start: $0.lowerBound, bytes: file.bytes(in: segment.contents))
      }
    }
  }

  private init(path: String, file: ELFFile?, mapped: Range<Address>) {
    let firstPage = file?.segments.first?.address.roundedDown(to: Address.pageSize) ?? 0
    let bias = mapped.lowerBound &- firstPage
    // Variables that start out as zero lie beyond the part that is mapped from the file.
    let end = file?.segments.last.map { (bias &+ $0.address).offset(by: $0.memorySize) }
    self.file = file
    loaded = LoadedImage(
      path: path, name: URL(filePath: path).lastPathComponent,
      range: mapped.lowerBound..<max(mapped.lowerBound, end ?? mapped.upperBound), bias: bias,
      contents: file.map { LoadedImage.Contents(of: $0, at: path, bias: bias) })
  }

  /// The images of a running process, with its executable first.
  ///
  /// Those that are `opened` already are not opened again.
  static func all(in mappings: [Mapping], of thread: pid_t, opened: [OpenImage] = []) -> [OpenImage]
  {
    let proc = ProcFS(thread: thread)
    let executable = proc.executable
    return all(in: mappings, executable: executable) { path, first in
      let known = opened.first {
        $0.range.lowerBound == first.range.lowerBound && $0.loaded.path == path
      }
      if let known { return known.file }

      // The path itself may lead to another file: in another container, or after a rebuild.
      let bounds = [first.range.lowerBound, first.range.upperBound].map { String($0, radix: 16) }
      let isDeleted = path != first.name
      let ways = [
        path == executable ? proc.path("exe") : nil,
        isDeleted ? nil : proc.path("root" + path),
        proc.path("map_files/" + bounds.joined(separator: "-")),
      ]
      return ways.lazy.compactMap { $0.flatMap(ELFFile.init(path:)) }.first
    }
  }

  /// The images among some mappings, with the executable first.
  ///
  /// An image is a run of mappings of one file, which begins at the file's start and has some code.
  static func all(
    in mappings: [Mapping], executable: String?,
    open: (_ path: String, _ first: Mapping) -> ELFFile?
  ) -> [OpenImage] {
    var images: [OpenImage] = []
    var end: Address = 0
    for (index, first) in mappings.enumerated() {
      guard first.isFile, first.fileOffset == 0, first.range.lowerBound >= end else { continue }
      let run = mappings[index...].prefix { $0.name == first.name || !$0.isReadable }
      guard run.contains(where: \.isExecutable), let last = run.last(where: \.isFile) else {
        continue
      }
      let path = ProcFS.removingDeletedMark(from: first.name)
      let mapped = first.range.lowerBound..<last.range.upperBound
      let image = OpenImage(path: path, file: open(path, first), mapped: mapped)
      end = image.range.upperBound
      images.insert(image, at: path == executable ? 0 : images.count)
    }
    return images
  }
}

extension LoadedImage.Contents {
  fileprivate init(of file: ELFFile, at path: String, bias: Address) {
    func ranges(where isWanted: (ELFFile.Segment) -> Bool) -> [Range<Address>] {
      file.segments.filter(isWanted).compactMap {
        Range(start: bias &+ $0.address, count: $0.memorySize)
      }
    }
    self.init { [handle = file.handle] in
      handle.isAt(path) ? path : "/proc/\(getpid())/fd/\(handle.descriptor)"
    }
    isSwift = file.isSwift
    hasDebugInfo = [".debug_line", ".gnu_debuglink"].contains {
      file.sections[$0]?.contents.isEmpty == false
    }
    sections = file.sections.compactMapValues {
      Range(start: bias &+ $0.address, count: $0.contents.count)
    }
    codeRanges = ranges(where: \.isExecutable)
    // Only the loader writes to these two sections.
    let relocated = [".data.rel.ro", ".got"].compactMap { sections[$0] }
    variableRanges = ranges(where: \.isWritable).merged().subtracting(relocated.merged())
    zeroedVariablesStart = sections[".bss"]?.lowerBound
    threadLocalSize = file.threadLocalSize
    allSymbols = ELFSymbolTable(file: file, entries: ".symtab", names: ".strtab", bias: bias)
    dynamicSymbols = ELFSymbolTable(file: file, entries: ".dynsym", names: ".dynstr", bias: bias)
  }
}

extension Range<Address> {
  /// Fails if the range would wrap around, as it may in a damaged file.
  fileprivate init?(start: Address, count: Int) {
    guard start <= start.offset(by: count) else { return nil }
    self = start..<start.offset(by: count)
  }
}
