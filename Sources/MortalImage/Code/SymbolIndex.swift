import MortalSystem

/// Finds the symbols at an address. It sorts an image's symbols when it is first asked about it.
package final class SymbolIndex {
  private typealias Entry = SymbolDefinition

  private let images: [LoadedImage]
  private var sorted: [Address: (table: any SymbolTable, entries: [Entry])] = [:]

  package init(images: [LoadedImage]) { self.images = images }

  /// The symbols that start at `address`. The optimiser gives merged functions several.
  package func symbols(at address: Address) -> [Symbol] {
    guard let (table, entries) = index(for: address) else { return [] }
    return entries[entries.partitioningIndex(where: { $0.address >= address })...]
      .prefix { $0.address == address }.map { table.symbol($0.position) }
  }

  /// The symbol that `address` lies in.
  package func symbol(containing address: Address) -> Symbol? {
    guard let (table, entries) = index(for: address) else { return nil }
    // Labels and other symbols with no size may lie between a function's start and the address.
    let nearest = entries[..<entries.partitioningIndex(where: { $0.address > address })].suffix(8)
    return nearest.reversed().lazy.map { table.symbol($0.position) }.first {
      $0.range.contains(address)
    }
  }

  /// Whether the function that `address` lies in has more than one name.
  package func hasAliases(_ address: Address) -> Bool {
    guard let (table, entries) = index(for: address), let own = symbol(containing: address) else {
      return false
    }
    let nearest = entries[..<entries.partitioningIndex(where: { $0.address > address })].suffix(8)
    return nearest.lazy.map { table.symbol($0.position) }.contains {
      $0.range == own.range && $0.name != own.name
    }
  }

  private func index(for address: Address) -> (table: any SymbolTable, entries: [Entry])? {
    guard let image = images.first(where: { $0.range.contains(address) }) else { return nil }
    if let known = sorted[image.range.lowerBound] { return known }
    guard let table = image.symbols else { return nil }
    sorted[image.range.lowerBound] = (table, table.definitions.sorted { $0.address < $1.address })
    return sorted[image.range.lowerBound]
  }
}
