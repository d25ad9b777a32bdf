import MortalHeapCLI

/// The `mortal` executable: the commands that look at a heap, and those that read files.
@main
enum MortalCommand {
  static func main() {
    let heapCommands = HeapCommands.all + [WatchCommand.command, ExportCommand.command]
    let fileCommands = [ArchiveCommand.command, NibCommand.command]
    let root = Command(
      name: "mortal", overview: "Find out why Swift objects are never freed.",
      example: "mortal run -- ./App", options: [CompletionScript.option],
      subcommands: [RunCommand.command, TestCommand.command, CheckCommand.command] + heapCommands
        + fileCommands)
    root.main()
  }
}
