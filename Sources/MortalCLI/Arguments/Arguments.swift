/// A mistake on the command line.
struct UsageError: Error {
  let message: String
  let syntax: Syntax
}

/// A command line, parsed by a ``Syntax``.
struct Arguments {
  /// The words that are not options. Those that are passed on keep their indices.
  private(set) var operands: ArraySlice<String> = []

  private let syntax: Syntax
  private var values: [Option: String] = [:]

  init(_ words: ArraySlice<String>, syntax: Syntax) throws(UsageError) {
    func fail(_ message: String) -> UsageError { UsageError(message: message, syntax: syntax) }
    (self.syntax, operands) = (syntax, words)
    var passedOver: [String] = []
    while let word = operands.first {
      let isOption = word.hasPrefix("-") && word != "-"
      if !isOption, syntax.passesWordsOn { break }
      operands.removeFirst()
      if word == "--" { break }
      guard isOption else {
        passedOver.append(word)
        continue
      }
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
    if !passedOver.isEmpty { operands = passedOver[...] + operands }
  }

  /// The operand of a command that reads one file.
  func onlyFile() throws(UsageError) -> String {
    if let file = operands.first, operands.count == 1 { return file }
    let extra = operands.dropFirst().first.map { "unexpected argument '\($0)'; give one file." }
    throw UsageError(message: extra ?? "missing the file to read.", syntax: syntax)
  }

  /// One operand for each that the syntax names.
  func exactOperands() throws(UsageError) -> [String] {
    let names = syntax.operands.split(separator: " ")
    if operands.count == names.count { return Array(operands) }
    let extra = operands.dropFirst(names.count).first.map { "unexpected argument '\($0)'." }
    throw UsageError(message: extra ?? "missing \(names[operands.count]).", syntax: syntax)
  }

  func required(_ option: Option) throws(UsageError) -> String {
    if let value = self[option] { return value }
    throw UsageError(message: "missing '\(option.synopsis)'.", syntax: syntax)
  }

  func contains(_ option: Option) -> Bool { values[option] != nil }

  /// The last value given for an option, or else the format that the output's name ends in, or
  /// else its default.
  subscript(option: Option) -> String? {
    guard case .choice(let choices, let fallback) = option.value else { return values[option] }
    let output = option.name == "format" ? values.first { $0.key.name == "output" }?.value : nil
    return values[option] ?? choices.first { output?.lowercased().hasSuffix("." + $0) == true }
      ?? fallback
  }
}
