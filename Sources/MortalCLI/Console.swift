import MortalProcess
import MortalReport

/// Standard error, where mortal speaks so as to leave standard output to the program.
enum Console {
  static var format: TextFormat {
    let isWanted = (Environment["NO_COLOR"] ?? "").isEmpty && Environment["TERM"] != "dumb"
    return TextFormat(usesColor: isWanted && File.standardError.isTerminal)
  }

  /// Writes `text`. If even that fails there is nowhere to say so, and the exit status must do.
  static func write(_ text: String) { try? File.standardError.write(text) }

  static func write(error: String) { write(format.render(error: error) + "\n") }
}
