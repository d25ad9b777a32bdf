/// A name from a program, taken apart into its words.
package struct Identifier {
  /// In lower case: `state.onDataReady` has `state`, `on`, `data` and `ready`.
  package private(set) var words: [String] = []

  package init(_ name: String) {
    var previous: Character = "."
    for character in name {
      defer { previous = character }
      guard character.isLetter else { continue }
      if !previous.isLetter || previous.isLowercase && character.isUppercase { words.append("") }
      words[words.count - 1] += character.lowercased()
    }
  }

  /// The first and the last word. The first two and the last two also count as one word each, so
  /// that `tableDataSource` has `datasource`.
  var outerWords: Set<String> {
    Set([words.prefix(1), words.prefix(2), words.suffix(1), words.suffix(2)].map { $0.joined() })
  }
}
