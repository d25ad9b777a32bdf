import MortalReport
import MortalSystem

/// The option that says whether an answer with gaps will do.
enum Completeness {
  static let option = Option(
    name: "allow-incomplete",
    help: "Do not exit with 2 when some memory or a file could not be read.")

  /// The status of a command that has no findings to fail on.
  static func status(with gaps: [Gap], _ arguments: Arguments) -> ExitStatus {
    gaps.isEmpty || arguments.contains(option) ? .clean : .couldNotLook
  }

  /// Names the gaps on standard error, for an answer that has no place for them or went to a file.
  static func announce(_ gaps: [Gap]) {
    for gap in gaps { Console.write("mortal: " + Console.format.render(gap: gap) + "\n") }
  }
}
