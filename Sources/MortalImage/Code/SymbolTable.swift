/// A named range of an image's memory.
package struct Symbol: Hashable, Sendable {
  package let name: String
  package let range: Range<Address>

  package init(name: String, range: Range<Address>) {
    self.name = name
    self.range = range
  }
}

/// A symbol by its place in a table, which is much cheaper to have than its name.
package typealias SymbolDefinition = (address: Address, position: Int)

/// The symbols of one image, at the addresses that they have in a process.
package protocol SymbolTable: Sendable {
  /// The symbols that the image defines, as opposed to those that it imports.
  var definitions: [SymbolDefinition] { get }

  func symbol(_ position: Int) -> Symbol

  /// - Complexity: O(symbols).
  func symbol(named name: String) -> Symbol?

  /// Whether the image takes a symbol from another.
  func imports(_ name: String) -> Bool
}
