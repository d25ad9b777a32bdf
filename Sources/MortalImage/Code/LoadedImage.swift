/// An executable or a shared library, as one process had loaded it.
package struct LoadedImage: Sendable {
  /// What the image's file says, with every address as it was in the process.
  package struct Contents: Sendable {
    package var isSwift = false
    /// Whether it has source lines, in itself or in a separate file that it names.
    package var hasDebugInfo = false
    package var sections: [String: Range<Address>] = [:]
    package var codeRanges: [Range<Address>] = []
    /// The memory that the program may write to, in order.
    package var variableRanges: [Range<Address>] = []
    /// Where the variables that start out as zero begin.
    package var zeroedVariablesStart: Address?
    /// The most room that its variables take in each thread, with their alignment.
    package var threadLocalSize = 0
    /// The table of every symbol, which stripping removes.
    package var allSymbols: (any SymbolTable)?
    /// The table of the symbols that the dynamic loader sees.
    package var dynamicSymbols: (any SymbolTable)?
    /// Gives a path that leads to the file now, even if that has been deleted or replaced.
    package let currentPath: @Sendable () -> String

    package init(currentPath: @escaping @Sendable () -> String) { self.currentPath = currentPath }
  }

  package let path: String
  package let name: String
  package let range: Range<Address>
  /// What the loader added to the addresses in the file.
  package let bias: Address

  /// `nil` if the file was deleted or replaced, and could no longer be opened.
  private let contents: Contents?

  package init(
    path: String, name: String, range: Range<Address>, bias: Address, contents: Contents?
  ) {
    self.path = path
    self.name = name
    self.range = range
    self.bias = bias
    self.contents = contents
  }

  package var isMissingFromDisk: Bool { contents == nil }
  package var isSwift: Bool { contents?.isSwift ?? false }
  package var isSwiftRuntime: Bool { name == LibraryName.swiftRuntime }
  package var hasSymbols: Bool { contents?.allSymbols != nil }
  package var hasDebugInfo: Bool { contents?.hasDebugInfo ?? false }
  /// The parts that hold machine code.
  package var codeRanges: [Range<Address>] { contents?.codeRanges ?? [] }
  /// A path by which another program can open it, even if it is deleted or in another namespace.
  package var reachablePath: String { contents?.currentPath() ?? path }

  package var isLibc: Bool { LibraryName.isLibc(name) }
  var isLoader: Bool { LibraryName.isLoader(name) }
  var threadLocalSize: Int { contents?.threadLocalSize ?? 0 }
  var symbols: (any SymbolTable)? { contents?.allSymbols ?? contents?.dynamicSymbols }

  package func section(named name: String) -> Range<Address>? { contents?.sections[name] }

  /// The symbol called `name`, exported or not.
  package func symbol(named name: String) -> Symbol? { symbols?.symbol(named: name) }

  /// The symbol that it offers to other images under `name`.
  package func export(named name: String) -> Range<Address>? {
    contents?.dynamicSymbols?.symbol(named: name)?.range
  }

  /// Whether it takes a symbol from another image.
  func imports(_ name: String) -> Bool { contents?.dynamicSymbols?.imports(name) == true }

  /// Its variables, in order.
  package var variables: [Symbol] {
    guard let symbols, let ranges = contents?.variableRanges else { return [] }
    let variables = symbols.definitions.filter { ranges.covers($0.address) }
    return variables.sorted { $0.address < $1.address }.map { symbols.symbol($0.position) }
  }

  package var functions: some Sequence<Symbol> {
    let ranges = codeRanges
    let definitions = (symbols?.definitions ?? []).filter { ranges.covers($0.address) }
    return definitions.lazy.compactMap { [symbols] in symbols?.symbol($0.position) }
  }

  /// The names of the variables that start out as zero, which lazy globals do.
  package var zeroedVariableNames: [String] {
    guard let symbols, let start = contents?.zeroedVariablesStart else { return [] }
    return symbols.definitions.filter { $0.address >= start }.map {
      symbols.symbol($0.position).name
    }
  }
}
