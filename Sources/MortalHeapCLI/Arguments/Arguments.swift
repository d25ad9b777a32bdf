/// A mistake on the command line.
package struct UsageError: Error {
  let message: String
  let syntax: Syntax

  package init(message: String, syntax: Syntax) {
    self.message = message
    self.syntax = syntax
  }
}

/// A command line, parsed by a ``Syntax``.
package struct Arguments {
  /// The words that are not options. Those that are passed on keep their indices.
  package private(set) var operands: ArraySlice<String> = []

  private let syntax: Syntax
  private var values: [Option: [String]] = [:]

  init(_ words: ArraySlice<String>, syntax: Syntax) throws(UsageError) {
    self.syntax = syntax
    operands = words
    var passedOver: [String] = []
    while let word = operands.first {
      let isOption = word.hasPrefix("-") && word != "-"
      if !isOption, syntax.passesWordsOn { break }
      operands.removeFirst()
      if word == "--" { break }
      if isOption { try readOption(word) } else { passedOver.append(word) }
    }
    if !passedOver.isEmpty { operands = passedOver[...] + operands }
  }

  /// Reads an option, whose value either follows a `=` in the same word or is the next word.
  private mutating func readOption(_ word: String) throws(UsageError) {
    let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
    let name = String(parts[0])
    let attached = parts.dropFirst().first.map(String.init)
    guard let option = syntax.allOptions.first(where: { $0.spellings.contains(name) }) else {
      let known = syntax.allOptions.map { "--\($0.name)" }
      let suggestion = Suggestion.sentence(for: name, among: known)
      let isForCommand = suggestion.isEmpty && syntax.passesWordsOn
      let hint = isForCommand ? " Put the command's own arguments after '--'." : suggestion
      throw mistake("unknown option '\(name)'." + hint)
    }
    guard option.value != .none else {
      guard attached == nil else { throw mistake("'\(name)' takes no value.") }
      values[option] = [""]
      return
    }
    let hasNext = operands.first.map { !$0.hasPrefix("--") } ?? false
    guard let value = attached ?? (hasNext ? operands.removeFirst() : nil), !value.isEmpty else {
      throw mistake("missing value for '\(option.synopsis)'.")
    }
    if case .choice(let choices, _) = option.value, !choices.contains(value) {
      throw mistake(
        "'\(value)' is not a value of '\(name)', which takes \(choices.joined(separator: ", "))."
          + Suggestion.sentence(for: value, among: choices))
    }
    values[option, default: []].append(value)

  }

  private func mistake(_ message: String) -> UsageError {
    UsageError(message: message, syntax: syntax)
  }

  /// The operand of a command that reads one file.
  package func onlyFile() throws(UsageError) -> String {
    if let file = operands.first, operands.count == 1 { return file }
    let extra = operands.dropFirst().first.map { "unexpected argument '\($0)'; give one file." }
    throw mistake(extra ?? "missing the file to read.")
  }

  /// One operand for each that the syntax names.
  func exactOperands() throws(UsageError) -> [String] {
    let names = syntax.operands.split(separator: " ")
    if operands.count == names.count { return Array(operands) }
    let extra = operands.dropFirst(names.count).first.map { "unexpected argument '\($0)'." }
    throw mistake(extra ?? "missing \(names[operands.count]).")
  }

  package func required(_ option: Option) throws(UsageError) -> String {
    if let value = self[option] { return value }
    throw mistake("missing '\(option.synopsis)'.")
  }

  func allValues(of option: Option) -> [String] { values[option] ?? [] }

  package func contains(_ option: Option) -> Bool { values[option] != nil }

  /// The last value given for an option, or else the format that the output's name ends in, or
  /// else its default.
  package subscript(option: Option) -> String? {
    guard case .choice(let choices, let fallback) = option.value else {
      return values[option]?.last
    }
    if let given = values[option]?.last { return given }
    guard option.role == .format,
      let output = values.first(where: { $0.key.role == .output })?.value.last
    else { return fallback }
    return choices.first { output.lowercased().hasSuffix("." + $0) } ?? fallback
  }
}
