import MortalSystem

/// Something that `mortal` does, or a group of such things under one word.
package struct Command: Sendable {
  static let version = "0.2.0"

  let syntax: Syntax
  let subcommands: [Command]
  /// The subcommands that only the full `mortal` has.
  package var absentSubcommands: [String] = []
  private let action: @Sendable (Arguments) throws -> ExitStatus

  package init(_ syntax: Syntax, action: @escaping @Sendable (Arguments) throws -> ExitStatus) {
    self.syntax = syntax
    self.action = action
    subcommands = []
  }

  package init(
    name: String, overview: String, example: String, options: [Option] = [], subcommands: [Command]
  ) {
    let syntax = Syntax(
      name: name, overview: overview, operands: "<subcommand>", options: options,
      passesWordsOn: true,
      subcommands: subcommands.map { ($0.word, $0.syntax.overview) },
      discussion: "See '\(name) help <subcommand>' for more.")
    self.syntax = syntax
    self.subcommands = subcommands
    action = { _ in
      throw UsageError(message: "missing a subcommand, as in '\(example)'.", syntax: syntax)
    }
  }

  var word: String { String(syntax.name.split(separator: " ").last ?? "") }

  func run(_ words: ArraySlice<String>) throws -> ExitStatus {
    let arguments = try Arguments(words, syntax: syntax)
    if arguments.contains(.help) { return try print(syntax.help) }
    if arguments.contains(.version) { return try print("mortal \(Self.version)\n") }
    if let shell = arguments[CompletionScript.option] {
      return try print(CompletionScript(for: self).text(for: shell))
    }
    guard !subcommands.isEmpty, let word = arguments.operands.first else {
      if !syntax.passesWordsOn { ClosedPipe.endsQuietly() }
      return try action(arguments)
    }
    let rest = arguments.operands.dropFirst()
    guard word == "help" else { return try subcommand(named: word).run(rest) }
    let topic = try rest.reduce(self) { $0.subcommands.isEmpty ? $0 : try $0.subcommand(named: $1) }
    return try print(topic.syntax.help)
  }

  private func subcommand(named word: String) throws(UsageError) -> Command {
    if let command = subcommands.first(where: { $0.word == word }) { return command }
    if absentSubcommands.contains(word) {
      throw UsageError(
        message: "\(syntax.name) has no '\(word)'. Use 'mortal \(word)'.", syntax: syntax)
    }
    var advice = Suggestion.sentence(for: word, among: subcommands.map(\.word) + ["help"])
    if advice.isEmpty, let first = subcommands.first {
      advice =
        first.syntax.passesWordsOn
        ? " To run a program, write '\(first.syntax.name) -- \(word)'."
        : " Did you mean '\(first.syntax.name) \(word)'?"
    }
    throw UsageError(message: "unknown subcommand '\(word)'." + advice, syntax: syntax)
  }

  private func print(_ text: String) throws -> ExitStatus {
    ClosedPipe.endsQuietly()
    try File.standardOutput.write(text)
    return .clean
  }
}
