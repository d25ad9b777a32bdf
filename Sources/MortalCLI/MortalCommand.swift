import MortalProcess

/// The `mortal` executable: picks a subcommand, and turns its errors into messages.
@main
enum MortalCommand {
  private typealias Subcommand = (
    name: String, syntax: Syntax, run: (Arguments) throws -> ExitStatus
  )

  private static let version = "0.1.0"

  private static var subcommands: [Subcommand] { [("run", RunCommand.syntax, RunCommand.run)] }

  private static var syntax: Syntax {
    Syntax(
      name: "mortal", overview: "Find out why Swift objects are never freed.",
      operands: "<subcommand>", options: [],
      subcommands: subcommands.map { ($0.name, $0.syntax.overview) },
      discussion: "See 'mortal help <subcommand>' for more.")
  }

  static func main() {
    var status = ExitStatus.couldNotLook
    do {
      status = try run(CommandLine.arguments.dropFirst())
    } catch let error as UsageError {
      Console.write(error: error.message)
      Console.write("Usage: \(error.syntax.usage)\n  See '\(error.syntax.name) --help' for more.\n")
    } catch {
      Console.write(error: "\(error)")
    }
    CurrentProcess.exit(status.rawValue)
  }

  private static func run(_ words: ArraySlice<String>) throws -> ExitStatus {
    let outer = try Arguments(words, syntax: syntax)
    if try answersAtOnce(outer, syntax: syntax) { return .clean }
    guard let name = outer.operands.first else {
      throw UsageError(
        message: "missing a subcommand, as in 'mortal run -- ./App'.", syntax: syntax)
    }
    if name == "help" {
      let topic = try outer.operands.dropFirst().first.map { try subcommand(named: $0).syntax }
      try File.standardOutput.write((topic ?? syntax).help)
      return .clean
    }
    let command = try subcommand(named: name)
    let arguments = try Arguments(outer.operands.dropFirst(), syntax: command.syntax)
    return try answersAtOnce(arguments, syntax: command.syntax) ? .clean : command.run(arguments)
  }

  private static func subcommand(named name: String) throws(UsageError) -> Subcommand {
    if let command = subcommands.first(where: { $0.name == name }) { return command }
    let suggestion = Suggestion.sentence(for: name, among: subcommands.map(\.name) + ["help"])
    let advice =
      suggestion.isEmpty ? " To run a program, write 'mortal run -- \(name)'." : suggestion
    throw UsageError(message: "unknown subcommand '\(name)'." + advice, syntax: syntax)
  }

  /// Prints the help or the version if either was asked for, and returns whether it did.
  private static func answersAtOnce(_ arguments: Arguments, syntax: Syntax) throws -> Bool {
    guard arguments.contains(.help) || arguments.contains(.version) else { return false }
    try File.standardOutput.write(arguments.contains(.help) ? syntax.help : "mortal \(version)\n")
    return true
  }
}
