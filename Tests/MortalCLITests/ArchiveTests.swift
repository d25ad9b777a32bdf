import Foundation
import TestSupport
import Testing

/// Archives as their users meet them: on the command line, in the compiler, and beside Python.
@Suite struct ArchiveTests {
  private static let hasPython =
    (try? Child.run(["python3", "-c", "import plistlib"]))?.status == 0
  private let league = "Examples/SavedLeague/league-2025.xml"
  private let folder = Workspace.newFolder()

  private func archive(_ words: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal, "archive"] + words)
  }

  @Test func theGuideShowsWhatTheExampleDoes() throws {
    let guide = try Workspace.text(of: "docs/archives.md")
    let run = try Child.run([Workspace.mortal, "run", "--", Fixture.example("SavedLeague")])
    #expect(run.status == 0 && run.output.hasPrefix("Owls: won 2") && guide.contains(run.output))
    let tree = try archive("show", league).output.split(separator: "\n").prefix(10)
    #expect(tree.count == 10 && guide.contains(tree.joined(separator: "\n")))
    #expect(try guide.contains(Workspace.text(of: "Examples/SavedLeague/Model.swift")))
  }

  @Test func theJSONListsObjectsThatReferToEachOther() throws {
    struct Document: Decodable {
      struct Object: Decodable {
        let id: Int
        let `class`: String
        let elements: [[String: Int]]?
      }
      let objectCount: Int
      let top, classes: [String]
      let roots: [String: [String: Int]]
      let objects: [Object]
    }
    let output = try archive("show", league, "--format", "json").output
    let document = try JSONDecoder().decode(Document.self, from: Data(output.utf8))
    #expect(document.top == ["root"] && document.objectCount == 24 && document.classes.count == 5)
    #expect(
      document.roots == ["root": ["ref": 1]] && document.objects[0].class == "SavedLeague.League")
    #expect(
      document.objects.last?.elements == [["ref": 2], ["ref": 3]] && document.objects.count == 10)
  }

  @Test func convertingInPlaceKeepsTheGraph() throws {
    let file = folder.appending(path: "league").path
    #expect(try archive("convert", league, "--to", "binary", "--output", file).status == 0)
    #expect(try Data(contentsOf: URL(filePath: file)).starts(with: "bplist00".utf8))
    #expect(try archive("convert", "--to=xml", file, "-o", file).status == 0)
    #expect(try archive("show", file, "-o", file).errors.contains("would replace"))
    #expect(try archive("show", file).output == archive("show", league).output)
  }

  @Test func badInputIsNamedAndWritesNothing() throws {
    let file = folder.appending(path: "out").path
    let results = try [
      (
        archive("convert", "README.md", "--to", "xml", "-o", file),
        "README.md: this is not a keyed archive"
      ),
      (archive("show", "missing"), "missing: cannot read: no such file"),
      (archive("show"), "missing the file"), (archive("show", league, league), "give one file"),
      (archive("convert", league), "missing '--to <binary|xml>'"),
      (archive("shwo"), "Did you mean 'show'?"),
      (archive("show", league, "-o", file + "/x"), "cannot write to"),
    ]
    for (result, words) in results {
      #expect(result.status == 2 && result.errors.contains(words) && result.output == "")
    }
    #expect(!FileManager.default.fileExists(atPath: file))
  }

  @Test func textFromAFileCannotCommandTheTerminal() throws {
    let file = folder.appending(path: "league")
    let text = try Workspace.text(of: league).replacing(/Owls|School|title/, with: "&#27;[2J&#10;")
    try text.write(to: file, atomically: false, encoding: .utf8)
    let output = try archive("show", file.path).output
    let plain = try archive("show", league).output
    #expect(
      !output.contains("\u{1b}")
        && output.split(separator: "\n").count == plain.split(separator: "\n").count)
  }

  @Test(
    .enabled(if: hasPython || Workspace.isCI), arguments: ["archive", "xml"],
    ["FMT_BINARY", "FMT_XML"])
  func plistlibRewritesOurFiles(suffix: String, format: String) throws {
    let ours = "Tests/Fixtures/Archives/version-1.\(suffix)"
    let theirs = folder.appending(path: "theirs").path
    // plistlib has a type for references in the binary form only, and refuses control characters in XML.
    let script = """
      import plistlib, sys
      def convert(value):
        if isinstance(value, dict) and list(value) == ["CF$UID"]: value = plistlib.UID(value["CF$UID"])
        if isinstance(value, plistlib.UID): return value if "\(format)" == "FMT_BINARY" else {"CF$UID": value.data}
        if isinstance(value, dict): return {key: convert(member) for key, member in value.items()}
        if isinstance(value, list): return [convert(member) for member in value]
        if value == "a\\r\\n\\a": return "changed"
        return value
      archive = convert(plistlib.load(open(sys.argv[1], "rb")))
      plistlib.dump(archive, open(sys.argv[2], "wb"), fmt=plistlib.\(format))
      """
    #expect(try Child.run(["python3", "-c", script, ours, theirs]).errors == "")
    func graph(_ path: String) throws -> String {
      try archive("show", path, "--format", "json").output.replacing(/"format" : "\w+"/, with: "")
        .replacing(#""a\r\n\u0007""#, with: #""changed""#)
    }
    #expect(try graph(theirs) == graph(ours) && graph(ours).contains("Owls 🦉"))
  }

  private func compile(_ name: String, _ flags: [String]) throws -> Child.Result {
    let plugin = Workspace.products.appending(path: "MortalMacros-tool").path + "#MortalMacros"
    let source = Workspace.package.appending(path: "Tests/Fixtures/Models/\(name).swift").path
    return try Child.run(
      [
        "swiftc", "-c", "-swift-version", "6", "-parse-as-library", "-package-name", "App",
        "-diagnostic-style", "llvm",
        "-I", Workspace.products.appending(path: "Modules").path, "-load-plugin-executable", plugin,
        source,
      ] + flags, directory: folder)
  }

  @Test(arguments: ["nonisolated", "MainActor"]) func ordinaryTypesCompile(isolation: String) throws
  {
    let result = try compile("Accepted", ["-default-isolation", isolation])
    #expect(result.status == 0 && result.errors == "")
  }

  @Test func aPropertyThatWouldBeLeftOutGetsAFixIt() throws {
    let errors = try compile("Refused", []).errors
    let line = try #require(
      try Workspace.line(containing: "lazy var notes", in: "Tests/Fixtures/Models/Refused.swift"))
    #expect(
      errors.matches(of: /swift:(\d+):\d+: note: add @NotArchived/).contains { Int($0.1) == line })
  }

  @Test(arguments: ["Refused", "RefusedCase"])
  func whatCannotBeArchivedIsAnErrorOnItsLine(name: String) throws {
    let errors = try compile(name, []).errors
    let found = errors.matches(of: /Refused\w*.swift:(\d+):\d+: ((?:error|warning): .*)/).map {
      (Int($0.1), $0.2)
    }
    let lines = try Workspace.text(of: "Tests/Fixtures/Models/\(name).swift").components(
      separatedBy: "\n")
    let expected = lines.enumerated().compactMap { number, line in
      line.firstMatch(of: /\/\/ (error|warning): (.*)/).map {
        (line: number + 2, kind: $0.1, words: $0.2)
      }
    }
    for (line, kind, words) in expected {
      #expect(
        found.contains { $0 == line && $1.hasPrefix(kind) && $1.contains(words) }, "line \(line)")
    }
    #expect(found.count == expected.count && !expected.isEmpty, "\(errors)")
  }
}
