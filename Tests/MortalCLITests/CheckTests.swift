import Foundation
import TestSupport
import Testing

@Suite struct CheckTests {
  private struct Document: Decodable {
    struct Finding: Decodable {
      let rule: String
      let file: String
      let line: Int
      let column: Int
    }

    struct Sources: Decodable {
      let swiftFiles: Int
    }

    let findings: [Finding]
    let sources: Sources
  }

  /// For each rule that can run on Linux, the class to start, and the rules by which a heap shows
  /// it.
  private static let runnable = [
    ("closure-cycle", "ChatScreen", ["cycle"]),
    ("strong-back-reference", "Library", ["cycle"]),
    ("timer-retains-owner", "Poller", ["lingering"]),
    ("observer-retains-owner", "Badge", ["lingering"]),
    ("task-retains-owner", "Ticker", ["lingering"]),
    ("session-retains-delegate", "Uploader", ["cycle"]),
    ("unsafe-reference", "Workspace", ["dangling"]),
  ]

  private func check(_ arguments: String..., in folder: URL) throws -> Child.Result {
    try Child.run(
      [Workspace.mortal, "check"] + arguments,
      environment: ["XDG_CACHE_HOME": folder.appending(path: ".cache").path], directory: folder)
  }

  @Test func theManualShowsTheRealOutput() throws {
    let result = try check("Examples/LeakyWall", "--no-cache", in: Workspace.package)
    #expect(result.status == 1)
    #expect(result.errors == "")
    #expect(try Workspace.text(of: "docs/check.md").contains("```text\n\(result.output)```"))
  }

  @Test(arguments: [("probable", "mortal: 1 finding; see a.json\n"), ("never", "")])
  func aFailureIsAnnouncedThoughTheReportIsInAFile(threshold: String, line: String) throws {
    let folder = try Workspace.newFolder(with: RulePage(rule: "closure-cycle").faulty)
    let result = try check(".", "-o", "a.json", "--fail-on", threshold, in: folder)
    #expect(result.errors == line)
    #expect(result.output == "")
    let report = try Data(contentsOf: folder.appending(path: "a.json"))
    #expect(try JSONDecoder().decode(Document.self, from: report).findings.count == 1)
  }

  @Test func aBaselineSurvivesMovedCode() throws {
    let example = try #require(try RulePage(rule: "closure-cycle").faulty["Example.swift"])
    let folder = try Workspace.newFolder(with: ["Chat.swift": example])
    #expect(try check(".", "--write-baseline", "known.json", in: folder).status == 0)
    #expect(FileManager.default.fileExists(atPath: folder.appending(path: ".cache/mortal").path))

    try FileManager.default.removeItem(at: folder.appending(path: "Chat.swift"))
    try Data("\n\n\(example)".utf8).write(to: folder.appending(path: "Moved.swift"))
    let moved = try check(".", "--baseline", "known.json", in: folder)
    #expect(moved.status == 0)
    #expect(moved.output.contains("no new findings, and 1 known"))

    let other = example.replacing("ChatScreen", with: "Other").replacing("Connection", with: "Line")
    try Data(other.utf8).write(to: folder.appending(path: "Other.swift"))
    let added = try check(".", "--baseline", "known.json", "--format", "json", in: folder)
    let document = try JSONDecoder().decode(Document.self, from: Data(added.output.utf8))
    #expect(added.status == 1)
    #expect(document.sources.swiftFiles == 2)
    #expect(
      document.findings.map { "\($0.file):\($0.line):\($0.column) \($0.rule)" } == [
        "Other.swift:10:28 closure-cycle"
      ])
  }

  @Test func whatCouldNotBeReadIsNeverACleanBill() throws {
    let folder = try Workspace.newFolder(with: [
      "A.swift": "class A {}", "B\u{1b}.swift": "func f(",
    ])
    let partly = try check(".", in: folder)
    #expect(partly.status == 0)
    #expect(partly.output.hasSuffix("but could not fully read 1 file\n"))
    #expect(partly.output.hasPrefix("B\\u{1b}.swift:1:1: note: only partly checked"))
    try "class C {}".data(using: .utf16)?.write(to: folder.appending(path: "C.swift"))
    let unread = try check(".", in: folder)
    #expect(unread.status == 2)
    #expect(unread.output.contains("mortal: incomplete, with 0 findings"))
    #expect(try check(".", "--allow-incomplete", in: folder).status == 0)
    let missing = try check("Nowhere", in: folder)
    #expect(missing.status == 2)
    #expect(missing.errors.contains("'Nowhere': no such file"))
    #expect(try check(in: folder).status == 2)
  }

  @Test func theHeapConfirmsEachFaultyExampleAndClearsItsCureAndItsFix() throws {
    let folder = try Workspace.newFolder(with: [
      "Examples.swift": try Self.program(fixed: try fixedExamples())
    ])
    let program = folder.appending(path: "App").path
    let build = ["swiftc", "-g", "-module-name", "App", "Examples.swift", "-o", program]
    let built = try Child.run(build, directory: folder)
    try #require(built.status == 0, "\(built.errors)")

    let (report, result) = try JSONReport.of([program])
    try #require(result.output == "cured\n")
    func rules(in namespace: String) -> [String] {
      report.findings.filter { finding in
        (finding.retained.map(\.type) + finding.chain.map(\.holder)).contains {
          $0.contains(namespace)
        }
      }.filter { !$0.toolchain }.map(\.rule)
    }
    for (index, (rule, _, expected)) in Self.runnable.enumerated() {
      #expect(rules(in: "Faulty\(index).") == expected, "\(rule)")
      #expect(rules(in: "Cured\(index).") == [], "\(rule)")
      #expect(rules(in: "Fixed\(index).") == [], "\(rule)")
    }
  }

  /// What `--fix` makes of each faulty example that it changes, by the example's rule.
  private func fixedExamples() throws -> [String: [String: String]] {
    var files: [String: String] = [:]
    for (rule, _, _) in Self.runnable {
      files["\(rule)/Example.swift"] = try RulePage(rule: rule).faulty["Example.swift"]
    }
    let folder = try Workspace.newFolder(with: files)
    #expect(try check(".", "--fix", in: folder).output.contains("fixed 4 findings in 4 files"))
    #expect(try check(".", "--fix", in: folder).output.contains("fixed nothing"))

    var fixed: [String: [String: String]] = [:]
    for (rule, _, _) in Self.runnable {
      let path = "\(rule)/Example.swift"
      let text = try String(contentsOf: folder.appending(path: path), encoding: .utf8)
      if text != files[path] { fixed[rule] = ["Example.swift": text] }
    }
    return fixed
  }

  /// One program with every example, each in a namespace. It starts them all, lets them go, and
  /// waits until the cured ones have died.
  private static func program(fixed: [String: [String: String]]) throws -> String {
    var types = "import Foundation\nimport FoundationNetworking\n"
    var starts = ""
    for (index, (rule, name, _)) in runnable.enumerated() {
      let page = try RulePage(rule: rule)
      var versions = [("Faulty\(index)", page.faulty), ("Cured\(index)", page.cured)]
      if let files = fixed[rule] { versions.append(("Fixed\(index)", files)) }
      for (namespace, files) in versions {
        let lines = try #require(files["Example.swift"]).split(separator: "\n")
        let body = lines.filter { !$0.contains("import ") && !$0.hasPrefix("#") }
        types += "enum \(namespace) {\n\(body.joined(separator: "\n"))\n}\n"
        starts += "do { let owner = \(namespace).\(name)(); owner.start(); owners.append(owner)\n"
        if rule == "unsafe-reference" {
          // A dangling reference shows only in an object that is still in use.
          starts += "Program.kept.append(owner)"
        } else if !namespace.hasPrefix("Faulty") {
          starts += "Program.isAlive.append { [weak owner] in owner != nil }"
        }
        starts += " }\n"
      }
    }
    return types.replacing("func tick() {}", with: "func tick() { Program.ticks.signal() }") + """
      enum Program {
        static let ticks = DispatchSemaphore(value: 0)
        static var kept: [AnyObject] = [], isAlive: [() -> Bool] = []

        static func start() {
          var owners: [AnyObject] = []
          \(starts)
          withExtendedLifetime(owners) { for _ in 0..<2 { ticks.wait() } }
        }
      }
      Program.start()
      for _ in 0..<60 {
        RunLoop.main.run(until: Date(timeIntervalSinceNow: 1))
        if !Program.isAlive.contains(where: { $0() }) { print("cured"); break }
      }
      Program.isAlive = []
      """
  }
}
