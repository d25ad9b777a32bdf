/// A mistake on the command line.
struct UsageError: Error {
  let message: String
  let syntax: Syntax
}

/// A command line, parsed by a ``Syntax``.
struct Arguments {
  /// Everything after `--`, or from the first word that is not an option.
  private(set) var operands: ArraySlice<String> = []

  private var values: [Option: String] = [:]

  init(_ words: ArraySlice<String>, syntax: Syntax) throws(UsageError) {
    func fail(_ message: String) -> UsageError { UsageError(message: message, syntax: syntax) }
    operands = words
    while let word = operands.first, word.hasPrefix("-"), word != "-" {
      operands.removeFirst()
      if word == "--" { return }
      let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
      let (name, attached) = (String(parts[0]), parts.dropFirst().first.map(String.init))
      guard let option = syntax.allOptions.first(where: { $0.spellings.contains(name) }) else {
        let known = syntax.allOptions.map { "--\($0.name)" }
        throw fail("unknown option '\(name)'." + Suggestion.sentence(for: name, among: known))
      }
      if option.value == .none {
        guard attached == nil else { throw fail("'\(name)' takes no value.") }
        values[option] = ""
        continue
      }
      let hasNext = operands.first.map { !$0.hasPrefix("--") } ?? false
      guard let value = attached ?? (hasNext ? operands.removeFirst() : nil), !value.isEmpty else {
        throw fail("missing value for '\(option.synopsis)'.")
      }
      if case .choice(let choices, _) = option.value, !choices.contains(value) {
        throw fail(
          "'\(value)' is not a value of '\(name)', which takes \(choices.joined(separator: ", "))."
            + Suggestion.sentence(for: value, among: choices))
      }
      values[option] = value
    }
  }

  func contains(_ option: Option) -> Bool { values[option] != nil }

  /// The last value given for an option, or else its default.
  subscript(option: Option) -> String? {
    if case .choice(_, let fallback) = option.value {
      values[option] ?? fallback
    } else {
      values[option]
    }
  }
}
