import Foundation
import TestSupport
import Testing

/// `mortal check` in a repository: what is new, what a hook is given, and the fixes.
@Suite struct CheckWorkflowTests {
  private static let hasGit = Workspace.isCI || Child.canRun("git", "--version")

  private let folder: URL

  init() throws {
    folder = try Workspace.newFolder(with: [
      "Sources/Old.swift": Self.leak(in: "Old"),
      "Sources/Part.swift": "class Part { var f: (() -> Void)? }\n", ".gitignore": "Made/\n",
      "Made/Generated.swift": Self.leak(in: "Generated"),
    ])
  }

  private static func leak(in name: String) -> String {
    "class \(name) { let part = Part(); func g() { /* é */ part.f = { self.g() } } }\n"
  }

  private func check(_ arguments: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal, "check", "--no-cache"] + arguments, directory: folder)
  }

  @discardableResult
  private func git(_ arguments: String..., input: String = "") throws -> String {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    let result = try Child.run(["git"] + identity + arguments, directory: folder, input: input)
    try #require(result.status == 0, "\(result.errors)")
    return result.output
  }

  private func commitAndAddALeak() throws {
    try git("init", "--quiet")
    try git("add", ".")
    try git("commit", "--quiet", "--message", "Start")
    try git("mv", "Sources/Old.swift", "Sources/Moved.swift")
    try Data(Self.leak(in: "New").utf8).write(to: folder.appending(path: "Sources/New.swift"))
  }

  private func text(of path: String) throws -> String {
    try String(contentsOf: folder.appending(path: path), encoding: .utf8)
  }

  @Test(.enabled(if: hasGit, "needs Git"))
  func onlyWhatIsNewSinceACommitIsReported() throws {
    try commitAndAddALeak()
    let status = try git("status", "--short")
    let result = try check("--since", "HEAD")
    #expect(result.status == 1)
    #expect(result.output.hasPrefix("Sources/New.swift:1:"))
    #expect(result.output.contains("hid 2 findings that HEAD has too"))
    #expect(result.output.contains("mortal: 1 finding;"))
    #expect(try git("status", "--short") == status)

    let unknown = try check("--since", "nowhere")
    #expect(unknown.status == 2)
    #expect(unknown.errors.contains("has no such commit"))
  }

  @Test func aBaselineIsNotReplacedByOnlyWhatIsNew() throws {
    _ = try check(".", "--write-baseline", "known.json")
    let baseline = try text(of: "known.json")
    let result = try check("--since", "HEAD", "--write-baseline", "known.json")
    #expect(result.status == 2)
    #expect(result.errors.contains("either '--since' or '--write-baseline'"))
    #expect(try text(of: "known.json") == baseline)
  }

  /// Writes a nib that connects some outlets which its view lacks.
  private func breakOutlets(_ labels: String...) throws {
    let outlets = labels.map { "<outlet property='\($0)' destination='v' id='\($0)'/>" }
    let nib = """
      <document type="com.apple.InterfaceBuilder3.CocoaTouch.XIB" targetRuntime="iOS.CocoaTouch">
      <objects><view id='v' customClass='Card'><connections>
      \(outlets.joined(separator: "\n"))
      </connections></view></objects></document>
      """
    let source = "class Card: UIView {}\nlet nib = UINib(nibName: \"Card\", bundle: nil)\n"
    try Data(nib.utf8).write(to: folder.appending(path: "Sources/Card.xib"))
    try Data(source.utf8).write(to: folder.appending(path: "Sources/Card.swift"))
  }

  @Test func aBaselineHidesASceneOnlyIfItKnowsEachConnection() throws {
    try breakOutlets("title", "icon")
    _ = try check(".", "--write-baseline", "known.json")
    #expect(try check(".", "--baseline", "known.json").status == 0)
    try breakOutlets("icon")
    #expect(try check(".", "--baseline", "known.json").status == 0)
    try breakOutlets("title", "icon", "badge")
    let result = try check(".", "--baseline", "known.json")
    #expect(result.status == 1)
    #expect(result.output.contains("'badge'"))
  }

  @Test(.enabled(if: hasGit, "needs Git"))
  func aSceneIsNewIfOneOfItsBrokenConnectionsIs() throws {
    try breakOutlets("title", "icon")
    try commitAndAddALeak()
    try breakOutlets("icon")
    #expect(try !check("--since", "HEAD").output.contains("Card.xib"))
    try breakOutlets("title", "badge")
    #expect(try check("--since", "HEAD").output.contains("'badge'"))
  }

  @Test(.enabled(if: hasGit, "needs Git"))
  func aHooksFileIsCheckedWithTheRestOfItsRepository() throws {
    try commitAndAddALeak()
    let result = try check("Sources/New.swift", "--format", "github")
    #expect(result.status == 1)
    let annotations = result.output.split(separator: "\n").filter { $0.hasPrefix("::error") }
    #expect(annotations.count == 1)
    let start =
      "::error file=Sources/New.swift,line=1,col=61,title=mortal%3A closure-cycle%2C proved::"
    #expect(annotations.first?.hasPrefix(start + "Part.f holds a closure") == true)
  }

  @Test(.enabled(if: hasGit, "needs Git"))
  func theDiffTheSARIFAndTheFixAreTheSameEdits() throws {
    try commitAndAddALeak()
    let path = "Sources/New.swift"
    let original = try text(of: path)
    let dryRun = try check(path, "--fix", "--dry-run", "--output", "report.sarif")
    #expect(dryRun.status == 1)
    #expect(try text(of: path) == original)

    let fix = try check(path, "--fix")
    let fixed = try text(of: path)
    #expect(fix.status == 0)
    #expect(fixed == original.replacing("{ self.", with: "{ [weak self] in self?."))
    #expect(try applyingSARIF(in: "report.sarif", to: original) == fixed)
    try git("apply", "-p0", "--reverse", input: dryRun.output)
    #expect(try text(of: path) == original)
  }

  /// Makes the edits of a report's one result, which are all on the first line.
  private func applyingSARIF(in report: String, to line: String) throws -> String {
    struct Replacement: Decodable {
      let deletedRegion: [String: Int]
      let insertedContent: [String: String]
    }
    struct Change: Decodable { let replacements: [Replacement] }
    struct Fix: Decodable { let artifactChanges: [Change] }
    struct Result: Decodable { let fixes: [Fix] }
    struct Run: Decodable { let results: [Result] }
    struct Log: Decodable { let runs: [Run] }

    let log = try JSONDecoder().decode(Log.self, from: Data(text(of: report).utf8))
    var units = Array(line.utf16)
    for edit in log.runs[0].results[0].fixes[0].artifactChanges[0].replacements.reversed() {
      let start = try #require(edit.deletedRegion["startColumn"]) - 1
      let end = try #require(edit.deletedRegion["endColumn"]) - 1
      units.replaceSubrange(start..<end, with: try #require(edit.insertedContent["text"]).utf16)
    }
    return String(decoding: units, as: UTF16.self)
  }
}
