import MortalImage
import MortalSystem

/// One of an ELF file's symbol tables, read in place.
///
/// Sharing it is safe: its bytes never change, and it keeps the file that they lie in mapped.
struct ELFSymbolTable: SymbolTable, @unchecked Sendable {
  /// The offsets in `Elf64_Sym`.
  private enum Entry {
    static let name = 0
    /// The number of the section that defines it, or 0 for an import.
    static let section = 6
    static let value = 8
    static let symbolSize = 16
    static let size = 24
  }

  private let file: ELFFile
  private let entries: UnsafeRawBufferPointer
  private let names: UnsafeRawBufferPointer
  private let bias: Address

  /// Fails unless the file has both sections.
  init?(file: ELFFile, entries: String, names: String, bias: Address) {
    guard let entries = file.bytes(ofSection: entries), let names = file.bytes(ofSection: names)
    else { return nil }
    self.file = file
    self.entries = entries
    self.names = names
    self.bias = bias
  }

  var definitions: [SymbolDefinition] { positions.filter(isDefined).map { (address(of: $0), $0) } }

  func symbol(_ position: Int) -> Symbol {
    let start = address(of: position)
    let statedSize = entries.word(at: position * Entry.size + Entry.symbolSize)
    let size = min(statedSize, .max - start, Address.limit)
    return Symbol(name: names.string(at: nameOffset(of: position)), range: start..<start + size)
  }

  func symbol(named name: String) -> Symbol? {
    position(named: name, where: isDefined).map(symbol)
  }

  func imports(_ name: String) -> Bool {
    position(named: name) { !isDefined($0) } != nil
  }

  private var positions: Range<Int> { 0..<entries.count / Entry.size }

  /// A plain loop, since a debug build takes ten times as long over a lazy sequence.
  private func position(named name: String, where isWanted: (Int) -> Bool) -> Int? {
    guard let text = names.baseAddress, let table = entries.baseAddress else { return nil }
    let length = name.utf8.count + 1
    let lastOffset = names.count - length
    let count = positions.count
    return name.withCString { wanted in
      var position = 0
      while position < count {
        let field = position * Entry.size + Entry.name
        let offset = Int(table.loadUnaligned(fromByteOffset: field, as: UInt32.self))
        if offset <= lastOffset, memcmp(text + offset, wanted, length) == 0, isWanted(position) {
          return position
        }
        position += 1
      }
      return nil
    }
  }

  private func address(of position: Int) -> Address {
    bias &+ entries.word(at: position * Entry.size + Entry.value)
  }

  private func isDefined(_ position: Int) -> Bool {
    let section = entries.value(UInt16.self, at: position * Entry.size + Entry.section)
    return section != 0 && nameOffset(of: position) != 0
  }

  private func nameOffset(of position: Int) -> Int {
    Int(entries.value(UInt32.self, at: position * Entry.size + Entry.name) ?? 0)
  }
}
