import Foundation
import TestSupport
import Testing

/// Compares the manual with `--help`. This also covers the commands that no test can run: those in
/// a sentence, in a table or in the help itself, and those that follow `docker` or `kubectl`.
@Suite struct ManualOptionTests {
  /// The help of every command, by the words that follow `mortal`.
  private static let helps = Result { try helps(ofCommand: []) }

  private static func helps(ofCommand words: [String]) throws -> [[String]: String] {
    let help = try Child.run([Workspace.mortal] + words + ["--help"]).output
    var found = [words: help]
    let list = help.components(separatedBy: "\n\n").first { $0.hasPrefix("SUBCOMMANDS:") } ?? ""
    for subcommand in list.matches(of: /\n  (\w+)/) {
      try found.merge(helps(ofCommand: words + [String(subcommand.1)])) { first, _ in first }
    }
    return found
  }

  private static func options(in text: String) -> Set<String> {
    let words = text.split { !$0.isLetter && $0 != "-" }
    return Set(words.filter { $0.hasPrefix("--") && $0.last != "-" }.map(String.init))
  }

  /// The words that a line passes to `mortal` or `mortal-heap`, up to another program's words.
  private static func wordsForMortal(in line: String) -> [String] {
    let words = line.split(separator: " ").map(String.init)
    let rest = words.drop { $0 != "mortal" && !$0.hasSuffix("mortal-heap") }.dropFirst()
    return Array(rest.prefix { !["--", "|", "#"].contains($0) && !$0.hasPrefix("$(") })
  }

  @Test func everyCommandThatIsMentionedExistsWithItsOptions() throws {
    let helps = try Self.helps.get()
    let examples = helps.values.flatMap { $0.matches(of: /\n  (mortal .*)/).map { String($0.1) } }
    let mentions = try Manual.pages.flatMap {
      try Manual.commands(in: $0) + Manual.inlineCode(in: $0)
    }
    // `docker cp` and `kubectl cp` name the executable, and do not run it.
    let lines = Set(examples + mentions).filter { !$0.contains(" cp ") }
    let commands = lines.map(Self.wordsForMortal).filter { !$0.isEmpty }
    #expect(commands.count > 50)
    for words in commands {
      let name = words[0].hasPrefix("-") ? [] : [words[0]]
      let help = try #require(helps[Array(words.prefix(2))] ?? helps[name], "\(words)")
      let used = Self.options(in: words.joined(separator: " "))
      #expect(used.subtracting(Self.options(in: help)) == [], "\(words)")
    }
  }

  @Test func everyOptionIsInTheManual() throws {
    let offered = try Self.options(in: Self.helps.get().values.joined(separator: "\n"))
    let code = try Manual.pages.filter { $0 != "CHANGELOG.md" }.flatMap {
      try Manual.commands(in: $0) + Manual.inlineCode(in: $0)
    }
    #expect(offered.contains("--fail-on"))
    #expect(offered.subtracting(Self.options(in: code.joined(separator: "\n"))) == [])
  }
}
