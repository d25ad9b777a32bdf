import CMortalShim

/// A named range of an image's memory.
package struct Symbol: Hashable, Sendable {
  package var name: String
  package var range: Range<Address>
}

/// One of an ELF file's symbol tables, read in place.
struct SymbolTable {
  private static let entrySize = 24

  private let file: ELFFile
  private let entries: UnsafeRawBufferPointer
  private let names: UnsafeRawBufferPointer
  private let bias: Address

  /// The table of every symbol, which stripping removes.
  static func full(of file: ELFFile, bias: Address) -> SymbolTable? {
    SymbolTable(file: file, entries: ".symtab", names: ".strtab", bias: bias)
  }

  /// The table of the symbols that the dynamic loader sees.
  static func exported(by file: ELFFile, bias: Address) -> SymbolTable? {
    SymbolTable(file: file, entries: ".dynsym", names: ".dynstr", bias: bias)
  }

  private init?(file: ELFFile, entries: String, names: String, bias: Address) {
    guard let entries = file.bytes(ofSection: entries), let names = file.bytes(ofSection: names)
    else { return nil }
    (self.file, self.entries, self.names, self.bias) = (file, entries, names, bias)
  }

  /// The entries that this file defines, as opposed to those that it imports.
  var definitions: some Sequence<Int> { allEntries.lazy.filter(isDefined) }

  func address(of entry: Int) -> Address { bias &+ entries.word(at: entry * Self.entrySize + 8) }

  func symbol(_ entry: Int) -> Symbol {
    let start = address(of: entry)
    let size = min(entries.word(at: entry * Self.entrySize + 16), .max - start, 1 << 40)
    return Symbol(name: names.string(at: nameOffset(of: entry)), range: start..<start + size)
  }

  /// - Complexity: O(symbols).
  func symbol(named name: String) -> Symbol? {
    entry(named: name, among: definitions).map(symbol)
  }

  /// Whether the file takes a symbol from another.
  func imports(_ name: String) -> Bool {
    entry(named: name, among: allEntries.lazy.filter { !isDefined($0) }) != nil
  }

  private var allEntries: Range<Int> { 0..<entries.count / Self.entrySize }

  private func entry(named name: String, among candidates: some Sequence<Int>) -> Int? {
    guard let text = names.baseAddress else { return nil }
    let length = name.utf8.count + 1
    return name.withCString { wanted in
      candidates.first { entry in
        let offset = nameOffset(of: entry)
        return offset + length <= names.count && memcmp(text + offset, wanted, length) == 0
      }
    }
  }

  private func isDefined(_ entry: Int) -> Bool {
    entries.value(UInt16.self, at: entry * Self.entrySize + 6) != 0 && nameOffset(of: entry) != 0
  }

  private func nameOffset(of entry: Int) -> Int {
    Int(entries.value(UInt32.self, at: entry * Self.entrySize) ?? 0)
  }
}
