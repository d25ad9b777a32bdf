import MortalProcess

/// The `mortal` executable: lists the commands, and turns their errors into messages.
@main
enum MortalCommand {
  static let version = "0.1.0"

  private static let root = Command(
    name: "mortal", overview: "Find out why Swift objects are never freed.",
    example: "mortal run -- ./App", options: [CompletionScript.option],
    subcommands: [RunCommand.command, CheckCommand.command] + HeapCommands.all + [
      ExportCommand.command, ArchiveCommand.command, NibCommand.command,
    ])

  static func main() {
    Exhaustion.reportFailedAllocations()
    var status = ExitStatus.couldNotLook
    do {
      status = try root.run(CommandLine.arguments.dropFirst())
    } catch let error as UsageError {
      Console.write(error: error.message)
      Console.write("Usage: \(error.syntax.usage)\n  See '\(error.syntax.name) --help' for more.\n")
    } catch {
      Console.write(error: "\(error)")
    }
    CurrentProcess.exit(status.rawValue)
  }
}
