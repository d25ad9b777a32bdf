import MortalHeapCLI

/// The `mortal-heap` executable: only the commands that look at a heap, which need no SwiftSyntax.
@main
enum MortalHeapCommand {
  static func main() {
    let others = [WatchCommand.command, ExportCommand.command]
    var root = Command(
      name: "mortal-heap", overview: "Find out why Swift objects are never freed.",
      example: "mortal-heap leaks 1",
      subcommands: [RunCommand.command, TestCommand.command] + HeapCommands.all + others)
    root.absentSubcommands = ["archive", "check", "nib"]
    root.main()
  }
}
