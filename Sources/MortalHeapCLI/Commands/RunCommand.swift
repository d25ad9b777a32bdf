/// `mortal run`: reports on each Swift program that a command starts, as it ends.
package enum RunCommand {
  package static let command = Command(syntax, action: run)

  private static let stacks = Option(
    name: "stacks", help: "Also record the call stack of each allocation.")
  private static let includeTools = Option(
    name: "include-tools",
    help: "Also read the toolchain's own programs, and the plugins and macros that a build runs.")

  private static let syntax = Syntax(
    name: "mortal run",
    overview: "Run a command, and report the leaks in each Swift program that it starts.",
    operands: "-- <command> ...", options: TracedRun.options + [stacks, includeTools],
    passesWordsOn: true,
    discussion: """
      EXAMPLES:
        mortal run -- .build/debug/App --port 8080
        mortal run --stacks -- swift run App
        mortal run --format json -o leaks.json -- ./integration-tests.sh

      \(TracedRun.exitStatuses)
      """)

  private static func run(_ arguments: Arguments) throws -> ExitStatus {
    guard !arguments.operands.isEmpty else {
      throw UsageError(
        message: "missing the command to run, as in 'mortal run -- ./App'.", syntax: syntax)
    }
    var run = try TracedRun(arguments)
    run.includesTools = arguments.contains(includeTools)
    run.recording = arguments.contains(stacks) ? .blocks : nil
    return try run.run([], arguments.operands)
  }
}
