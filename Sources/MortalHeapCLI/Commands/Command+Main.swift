import MortalSystem

extension Command {
  /// Runs the command line that this process was started with, and turns any error into a message.
  package func main() -> Never {
    Exhaustion.reportFailedAllocations()
    var status = ExitStatus.couldNotLook
    do {
      status = try run(CommandLine.arguments.dropFirst())
    } catch let error as UsageError {
      Console.write(error: error.message)
      Console.write("Usage: \(error.syntax.usage)\n  See '\(error.syntax.name) --help' for more.\n")
    } catch {
      Console.write(error: "\(error)")
    }
    exit(status.rawValue)
  }
}
