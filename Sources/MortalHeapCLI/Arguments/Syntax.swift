import MortalSystem

/// What a command accepts.
package struct Syntax: Sendable {
  /// As in `mortal run`.
  let name: String
  let overview: String
  let operands: String
  let options: [Option]
  /// Whether options after the first operand belong to another command.
  let passesWordsOn: Bool
  let subcommands: [(name: String, overview: String)]
  let discussion: String

  package init(
    name: String, overview: String, operands: String, options: [Option],
    passesWordsOn: Bool = false,
    subcommands: [(name: String, overview: String)] = [], discussion: String
  ) {
    self.name = name
    self.overview = overview
    self.operands = operands
    self.options = options
    self.passesWordsOn = passesWordsOn
    self.subcommands = subcommands
    self.discussion = discussion
  }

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

  /// Two columns, of which the second is wrapped. A long name gets a line of its own.
  private static func table(_ title: String, _ rows: [(String, String)]) -> String {
    guard !rows.isEmpty else { return "" }
    let column = 26
    let width = 80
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
