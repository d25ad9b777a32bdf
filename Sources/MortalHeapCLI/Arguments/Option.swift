import MortalSystem

/// An option, declared once for both parsing and help.
package struct Option: Hashable, Sendable {
  package enum Value: Hashable, Sendable {
    case none
    case text(placeholder: String)
    /// With no default, the command decides what leaving the option out means.
    case choice([String], default: String?)
  }

  /// The output's name chooses the format, if that is not given.
  enum Role { case plain, output, format }

  let name: String
  let letter: Character?
  let value: Value
  let help: String
  private(set) var role = Role.plain

  package init(name: String, letter: Character? = nil, value: Value = .none, help: String) {
    self.name = name
    self.letter = letter
    self.value = value
    self.help = help
  }

  static let help = Option(name: "help", letter: "h", help: "Show this help.")
  static let version = Option(name: "version", help: "Show the version.")
  package static let format = format(["text", "json"])

  static func format(
    _ choices: [String], default fallback: String? = "text",
    help: String = "The report's format. Without this option, the output file's extension decides."
  ) -> Option {
    var option = Option(name: "format", value: .choice(choices, default: fallback), help: help)
    option.role = .format
    return option
  }

  static func output(help: String) -> Option {
    var option = Option(name: "output", letter: "o", value: .text(placeholder: "file"), help: help)
    option.role = .output
    return option
  }

  var spellings: [String] { [letter.map { "-\($0)" }, "--\(name)"].compactMap(\.self) }

  /// As in `-o, --output <file>`.
  var synopsis: String {
    let names = spellings.joined(separator: ", ")
    return switch value {
    case .none: names
    case .text(let placeholder): "\(names) <\(placeholder)>"
    case .choice(let choices, _): "\(names) <\(choices.joined(separator: "|"))>"
    }
  }

  var explanation: String {
    if case .choice(_, let fallback?) = value { "\(help) (default: \(fallback))" } else { help }
  }
}
