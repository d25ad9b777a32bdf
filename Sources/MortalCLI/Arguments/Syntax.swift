/// An option, declared once for both parsing and help.
struct Option: Hashable {
  enum Value: Hashable {
    case none
    case text(placeholder: String)
    /// With no default, the command decides what leaving the option out means.
    case choice([String], default: String?)
  }

  let name: String
  var letter: Character?
  var value = Value.none
  let help: String

  static let help = Option(name: "help", letter: "h", help: "Show this help.")
  static let version = Option(name: "version", help: "Show the version.")
  static let format = format(["text", "json"])

  static func format(_ choices: [String]) -> Option {
    Option(
      name: "format", value: .choice(choices, default: "text"),
      help: "The report's format, if the output's name does not end in one.")
  }

  var spellings: [String] { [letter.map { "-\($0)" }, "--\(name)"].compactMap { $0 } }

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

/// What a command accepts.
struct Syntax {
  /// As in `mortal run`.
  let name: String
  let overview: String
  let operands: String
  let options: [Option]
  /// Whether options after the first operand belong to another command.
  var passesWordsOn = false
  var subcommands: [(name: String, overview: String)] = []
  var discussion = ""

  var allOptions: [Option] { options + [.version, .help] }
  var usage: String { "\(name) \(options.isEmpty ? "" : "[<options>] ")\(operands)" }

  var help: String {
    let sections = [
      "OVERVIEW: \(overview)", "USAGE: \(usage)",
      Self.table("SUBCOMMANDS", subcommands),
      Self.table("OPTIONS", allOptions.map { ($0.synopsis, $0.explanation) }), discussion,
    ]
    return sections.filter { !$0.isEmpty }.joined(separator: "\n\n") + "\n"
  }

  private static func table(_ title: String, _ rows: [(String, String)]) -> String {
    guard !rows.isEmpty else { return "" }
    let (column, width) = (26, 80)
    let indent = String(repeating: " ", count: column)
    var lines = ["\(title):"]
    for (name, text) in rows {
      let label = "  \(name)"
      lines += label.count < column ? [label + indent.dropFirst(label.count)] : [label, indent]
      for (position, word) in text.split(separator: " ").enumerated() {
        let fits = lines[lines.count - 1].count + 1 + word.count <= width
        if !fits { lines.append(indent) }
        lines[lines.count - 1] += (position > 0 && fits ? " " : "") + word
      }
    }
    return lines.joined(separator: "\n")
  }
}
