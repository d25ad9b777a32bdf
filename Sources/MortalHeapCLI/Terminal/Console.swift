import MortalReport
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Standard error, where mortal speaks so as to leave standard output to the program.
package enum Console {
  private static let environment = ProcessInfo.processInfo.environment
  private static let isDumb = environment["TERM"] == "dumb"

  static var wantsColor: Bool { environment["NO_COLOR", default: ""].isEmpty && !isDumb }

  static var format: TextFormat {
    TextFormat(usesColor: wantsColor && File.standardError.isTerminal)
  }

  private static var showsProgress: Bool {
    File.standardError.isTerminal && !isDumb
  }

  static var progressEraser: String { showsProgress ? "\r\u{1b}[K" : "" }

  /// Replaces the line that says what is being done, or clears it. Only a terminal gets one.
  package static func show(progress: String?) {
    guard showsProgress else { return }
    write(progressEraser + (progress.map { $0.asPlainText.prefix(70) + "…" } ?? ""))
  }

  /// Writes `text`. If even that fails there is nowhere to say so, and the exit status must do.
  package static func write(_ text: String) { try? File.standardError.write(text) }

  static func write(error: String) { write(format.render(error: error) + "\n") }
}
