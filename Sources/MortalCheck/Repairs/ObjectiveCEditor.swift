/// Changes the ownership attribute of an Objective-C `@property`.
///
/// Blocks are never edited. A macro such as `NSAssert` can use `self` without showing it, so no
/// edit of a block is sure to end its cycle.
struct ObjectiveCEditor: SourceEditor {
  private typealias Token = ObjectiveCLexer.Token

  private static let ownershipAttributes = Set("strong retain assign unsafe_unretained weak".words)
  /// The compiler rejects `weak` beside any of these.
  private static let conflicts = Set(
    "copy class nonnull _Nonnull __nonnull __strong __weak __unsafe_unretained".words)

  private let tokens: [Token]
  private let indicesByOffset: [Int: Int]

  init(code: [UInt8]) {
    tokens = ObjectiveCLexer.tokens(of: code)
    indicesByOffset = Dictionary(zip(tokens.map(\.offset), tokens.indices)) { first, _ in first }
  }

  func changes(for repair: Repair.Kind, at offset: Int) throws(Obstacle) -> [TextChange] {
    switch repair {
    case .declareWeak: try setOwnership(to: "weak", ofPropertyAt: offset)
    case .declareStrong: try setOwnership(to: "strong", ofPropertyAt: offset)
    case .captureWeakly, .wrapMethod: throw .block
    }
  }

  private func setOwnership(to ownership: String, ofPropertyAt offset: Int) throws(Obstacle)
    -> [TextChange]
  {
    guard let declaration = declaration(ofPropertyAt: offset), let keyword = declaration.first,
      !declaration.contains(where: { Self.conflicts.contains($0.text) })
    else { throw .declaration }
    let rest = declaration.dropFirst()
    guard rest.first?.text == "(" else { return [.insert(" (\(ownership))", at: end(of: keyword))] }

    let attributes = rest.dropFirst().prefix { $0.text != ")" }
    if let old = attributes.first(where: { Self.ownershipAttributes.contains($0.text) }) {
      return [TextChange(range: old.offset..<end(of: old), text: ownership)]
    }
    guard let last = attributes.last else { throw .declaration }
    return [.insert(", " + ownership, at: end(of: last))]
  }

  /// The tokens from `@property` up to a property's name, if they declare no other property.
  private func declaration(ofPropertyAt offset: Int) -> ArraySlice<Token>? {
    guard let name = indicesByOffset[offset], tokens[(name + 1)...].first?.text == ";",
      let start = tokens[..<name].lastIndex(where: { ["@property", ";", "{"].contains($0.text) }),
      tokens[start].text == "@property"
    else { return nil }
    // As in `NSView *left, *right`.
    let declarator = tokens[start..<name].reversed().prefix { $0.text != ")" && $0.text != ">" }
    return declarator.contains { $0.text == "," } ? nil : tokens[start..<name]
  }

  private func end(of token: Token) -> Int { token.offset + token.text.utf8.count }
}
