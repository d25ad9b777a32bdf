import CMortalShim

/// An executable or a shared library, as one process had loaded it.
package struct LoadedImage: Sendable {
  package let path: String
  package let range: Range<Address>
  /// What the loader added to the addresses in the file.
  package let bias: Address

  /// The file, unless it was deleted or replaced and can no longer be opened.
  let file: ELFFile?

  package var name: String { Path.name(of: path) }
  package var isSwift: Bool { file?.isSwift ?? false }
  package var isMissingFromDisk: Bool { file == nil }
  package var hasSymbols: Bool { file?.sections[".symtab"] != nil }

  /// Whether it has source lines, in itself or in a separate file that it names.
  package var hasDebugInfo: Bool {
    [".debug_line", ".gnu_debuglink"].contains { file?.sections[$0]?.contents.isEmpty == false }
  }

  var isLibc: Bool { name.hasPrefix("libc.so") || name.hasPrefix("libc-2.") }
  var isLoader: Bool { name.hasPrefix("ld-") }
  package var isSwiftRuntime: Bool { name == "libswiftCore.so" }

  /// Whether it takes a symbol from another image.
  func imports(_ name: String) -> Bool {
    file.flatMap { SymbolTable.exported(by: $0, bias: bias) }?.imports(name) == true
  }

  package func section(named name: String) -> Range<Address>? {
    file?.sections[name].flatMap { Self.range(at: bias &+ $0.address, count: $0.contents.count) }
  }

  /// The symbol that it offers to other images under `name`.
  package func export(named name: String) -> Range<Address>? {
    file.flatMap { SymbolTable.exported(by: $0, bias: bias) }?.symbol(named: name)?.range
  }

  /// The symbol called `name`, exported or not.
  package func symbol(named name: String) -> Symbol? { symbols?.symbol(named: name) }

  /// The names of the variables that start out as zero, which lazy globals do.
  package var zeroedVariableNames: [String] {
    guard let symbols, let bss = file?.sections[".bss"]?.address else { return [] }
    return symbols.definitions.filter { symbols.address(of: $0) >= bias &+ bss }.map {
      symbols.symbol($0).name
    }
  }

  /// Its variables, in order.
  package var variables: [Symbol] {
    guard let symbols, let file else { return [] }
    let data = file.segments.filter(\.isWritable).compactMap {
      Self.range(at: bias &+ $0.address, count: $0.memorySize)
    }
    let statics = [".data.rel.ro", ".got"].compactMap(section(named:))
    return symbols.definitions.filter { entry in
      let address = symbols.address(of: entry)
      return data.contains { $0.contains(address) } && !statics.contains { $0.contains(address) }
    }.map(symbols.symbol).sorted { $0.range.lowerBound < $1.range.lowerBound }
  }

  /// A path by which another program can open it, even if it is deleted or in another namespace.
  var reachablePath: String { file?.handle.path(unlessItIs: path) ?? path }

  /// The parts that hold machine code.
  package var codeRanges: [Range<Address>] {
    (file?.segments ?? []).filter(\.isExecutable).compactMap {
      Self.range(at: bias &+ $0.address, count: $0.memorySize)
    }
  }

  var symbols: SymbolTable? {
    file.flatMap { SymbolTable.full(of: $0, bias: bias) ?? .exported(by: $0, bias: bias) }
  }

  /// The parts that the process cannot have changed, served from the file.
  var constantRegions: [FrozenMemory.Region] {
    guard let file else { return [] }
    return file.segments.filter { !$0.isWritable }.compactMap { segment in
      Self.range(at: bias &+ segment.address, count: segment.contents.count).map {
        FrozenMemory.Region(start: $0.lowerBound, bytes: file.bytes(in: segment.contents))
      }
    }
  }

  private static func range(at start: Address, count: Int) -> Range<Address>? {
    start <= start.offset(by: count) ? start..<start.offset(by: count) : nil
  }
}

extension LoadedImage {
  /// The images among a process's mappings, with its executable first.
  static func all(in mappings: [Mapping], of thread: pid_t, opened: [LoadedImage] = [])
    -> [LoadedImage]
  {
    let proc = ProcFS(thread: thread)
    let executable = proc.executable
    return all(in: mappings, executable: executable) { path, first in
      if let known = opened.first(where: {
        $0.range.lowerBound == first.range.lowerBound && $0.path == path
      }) {
        return known.file
      }
      let bounds = [first.range.lowerBound, first.range.upperBound].map { String($0, radix: 16) }
      let ways = [
        path == executable ? proc.path("exe") : nil,
        path == first.name ? proc.path("root" + path) : nil,
        proc.path("map_files/" + bounds.joined(separator: "-")),
      ]
      return ways.lazy.compactMap { $0.flatMap(ELFFile.init(path:)) }.first
    }
  }

  static func all(
    in mappings: [Mapping], executable: String?,
    open: (_ path: String, _ first: Mapping) -> ELFFile?
  ) -> [LoadedImage] {
    var images: [LoadedImage] = []
    var end: Address = 0
    for (index, first) in mappings.enumerated() {
      guard first.isFile, first.fileOffset == 0, first.range.lowerBound >= end else { continue }
      let run = mappings[index...].prefix { $0.name == first.name || !$0.isReadable }
      guard run.contains(where: \.isExecutable), let last = run.last(where: \.isFile) else {
        continue
      }
      let path = ProcFS.removingDeletedMark(from: first.name)
      let image = LoadedImage(
        path: path, file: open(path, first), mapped: first.range.lowerBound..<last.range.upperBound)
      end = image.range.upperBound
      images.insert(image, at: path == executable ? 0 : images.count)
    }
    return images
  }

  private init(path: String, file: ELFFile?, mapped: Range<Address>) {
    self.path = path
    self.file = file
    bias =
      mapped.lowerBound &- (file?.segments.first?.address.roundedDown(to: Address.pageSize) ?? 0)
    let end = file?.segments.last.map { [bias] in (bias &+ $0.address).offset(by: $0.memorySize) }
    range = mapped.lowerBound..<max(mapped.lowerBound, end ?? mapped.upperBound)
  }
}
