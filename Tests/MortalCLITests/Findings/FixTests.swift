import Foundation
import TestSupport
import Testing

/// Applies the fix of each cycle in `Fixtures/Shapes`, compiles the result, and runs it.
@Suite struct FixTests {
  private static let folder = "Tests/Fixtures/Shapes"

  @Test func eachFixFreesItsObjectAndNothingBeforeItsWorkIsDone() throws {
    let (report, result) = try JSONReport.of([Fixture.swift(Self.folder, ["-g"])])
    let cycles = report.cases(in: result.output).filter { $0.finding?.rule == "cycle" }
    #expect(cycles.count > 90)

    var source = try ShapeSource(folder: Self.folder)
    let before = try source.run()
    #expect(before.freed.isDisjoint(with: cycles.map(\.name)))

    for (name, _, finding) in cycles where ShapeSource.mendedByHand[name] == nil {
      let isApplied = try #require(finding).changes.contains { source.apply($0, toCase: name) }
      #expect(isApplied, "\(name): \(finding?.fix ?? "")")
    }
    source.mendByHand()
    let after = try source.run()
    for (name, _, finding) in cycles {
      #expect(after.freed.contains(name), "\(name): \(finding?.fix ?? "")")
      #expect(after.helpers[name] == before.helpers[name], "\(name): \(finding?.fix ?? "")")
    }
  }
}

/// The source of the shapes, as a user would edit it.
private struct ShapeSource {
  struct Outcome {
    var freed = Set<String>()
    /// How many widgets of each case were alive when its work ended.
    var helpers: [String: Int] = [:]
  }

  /// The fixes that name a library's API: the class and the statement that follow their words.
  static let mendedByHand = [
    "foundation.completion": ("Holder", "(value as? Operation)?.completionBlock = nil"),
    "concurrency.termination": (
      "Holder", "(value as? (AsyncStream<Int>, AsyncStream<Int>.Continuation))?.1.finish()"
    ),
  ]

  private var files: [String: [String]] = [:]
  private var applied = Set<JSONReport.Change>()
  /// For each class, the statement that clears each subject.
  private var statements: [String: [String: String]] = [:]
  private var subjects: [String: String] = [:]

  init(folder: String) throws {
    for path in try Manual.files(in: [folder, "Tests/Fixtures/Mending"], endingIn: ".swift") {
      files[path] = try Workspace.text(of: path).components(separatedBy: "\n")
    }
  }

  /// Returns `false` if the change needs a person's judgement.
  mutating func apply(_ change: JSONReport.Change, toCase name: String) -> Bool {
    guard let subject = change.subject else { return false }
    switch change.action {
    case "clear", "removeElement":
      return clear(subject, inCase: name)
    case "captureWeakly":
      return edit(change) { lines, line in Self.capture(subject, weaklyIn: &lines, at: line) }
    // The other cases use this property to own their widgets.
    case "declareWeak" where subject != "Widget.link":
      return edit(change) { lines, line in
        lines[line].replace("var ", with: "weak var ", maxReplacements: 1)
      }
    default:
      return false
    }
  }

  mutating func mendByHand() {
    for (name, (type, statement)) in Self.mendedByHand {
      statements[type, default: [:]][name] = statement
      subjects[name] = name
    }
  }

  private mutating func edit(
    _ change: JSONReport.Change, _ body: (inout [String], _ line: Int) -> Void
  ) -> Bool {
    guard let file = change.file, let line = change.line, files[file] != nil else { return false }
    if applied.insert(change).inserted { body(&files[file, default: []], line - 1) }
    return true
  }

  private mutating func clear(_ subject: String, inCase name: String) -> Bool {
    guard let match = subject.wholeMatch(of: /(\w+)(?:<.*>)?\.([\w.]+)/) else { return false }
    let type = String(match.1)
    let names = match.2.split(separator: ".")
    let key = "\(type).\(match.2)"
    statements[type, default: [:]][key] =
      switch key {
      case "Guarded.state.handlers": "state.withLock { $0.handlers = [:] }"
      case "Lazy.action": "action = {}"
      case "Guarded.handle.object": "handle.object = nil"
      default: names.joined(separator: "?.") + " = nil"
      }
    subjects[name] = key
    return true
  }

  /// Gives a capture list to the outermost closure on a line that uses a variable and does not
  /// declare it, and unwraps each use.
  private static func capture(_ variable: String, weaklyIn lines: inout [String], at line: Int) {
    var text = lines[line...].joined(separator: "\n")
    let declaration = text.prefix(lines[line].count).firstRange(of: "{ \(variable) in")
    guard
      let opening = text[(declaration?.upperBound ?? text.startIndex)...].ranges(of: /[=(\[]? ?\{/)
        .first(where: { !text[..<$0.lowerBound].hasSuffix(")") || text[$0].first != " " })
    else { return }
    var depth = 1
    let body = text[opening.upperBound...].prefix { character in
      depth += character == "{" ? 1 : character == "}" ? -1 : 0
      return depth > 0
    }
    // An inner closure's own capture list, an assignment and `use` take the optional as it is.
    let uses = try? Regex("\\b\(variable)\\b(?![\\]?]| = )").wordBoundaryKind(.simple)
    let unwrapped = uses.map { body.replacing($0, with: "\(variable)!") } ?? body
    let edited = unwrapped.replacing("use(\(variable)!)", with: "use(\(variable))")
    let hasSignature = body.prefix { $0 != "{" }.contains(" in ")
    text.replaceSubrange(
      body.startIndex..<body.endIndex,
      with: " [weak \(variable)]\(hasSignature ? "" : " in")" + edited)
    lines.replaceSubrange(line..., with: text.components(separatedBy: "\n"))
  }

  func run() throws -> Outcome {
    var text = files.keys.sorted().flatMap { files[$0, default: []] }.joined(separator: "\n")
    // The extensions below stand outside the classes.
    text.replace("  private let state", with: "  let state")
    text.replace("  private struct State", with: "  struct State")
    text.replace("  func tick()", with: "  init() { Mending.watch(self) }\n  func tick()")
    text += "\nprivate let subjects: [String: String] = \(subjects)\n"
    for (type, statements) in statements {
      let cases = statements.map { "case \"\($0)\": \($1)" }.joined(separator: "\n")
      text += """
        extension \(type): Clearable {
          fileprivate func clear(_ subject: String) -> Bool {
            switch subject {
            \(cases)
            default: return false
            }
            return true
          }
        }

        """
    }
    let file = Workspace.newFolder().appending(path: "Mended.swift")
    try text.write(to: file, atomically: true, encoding: .utf8)
    let result = try Child.run([Fixture.swift(file.path, ["-DMENDING", "-suppress-warnings"])])
    try #require(result.status == 0, "\(result.errors)")

    var outcome = Outcome()
    for words in result.output.split(separator: "\n").map({
      $0.split(separator: " ").map(String.init)
    }) {
      if words[0] == "FREED" { outcome.freed.insert(words[1]) }
      if words[0] == "WORK" { outcome.helpers[words[1]] = Int(words[2]) }
    }
    return outcome
  }
}
