import Foundation
import MortalReport
import TestSupport
import Testing

@Suite struct SARIFTests {
  private struct Log: Decodable {
    struct Text: Decodable { let text: String }
    struct Physical: Decodable {
      let artifactLocation: [String: String]
      let region: [String: Int]
    }
    struct Location: Decodable {
      let physicalLocation: Physical
      let message: Text?
    }
    struct Step: Decodable { let location: Location }
    struct Flow: Decodable { let threadFlows: [[String: [Step]]] }
    struct Result: Decodable {
      let ruleId, level: String
      let ruleIndex: Int
      let message: Text
      let locations: [Location]
      let codeFlows: [Flow]?
      let partialFingerprints: [String: String]

      var place: Physical { locations[0].physicalLocation }
      var steps: [String?] {
        codeFlows?[0].threadFlows[0]["locations"]?.map(\.location.message?.text) ?? []
      }
    }
    struct Rule: Decodable {
      let id: String
      let help: Text
    }
    struct Driver: Decodable { let rules: [Rule] }
    struct Invocation: Decodable { let executionSuccessful: Bool }
    struct Run: Decodable {
      let tool: [String: Driver]
      let invocations: [Invocation]
      let results: [Result]
    }

    let runs: [Run]
  }

  /// Debian's own Python, which is the one that sees its packages.
  private static let python = "/usr/bin/python3"
  private static let canValidate =
    Workspace.hasSharedData && (Workspace.isCI || Child.canRun(python, "-c", "import jsonschema"))

  private func run(in file: URL) throws -> Log.Run {
    try #require(JSONDecoder().decode(Log.self, from: Data(contentsOf: file)).runs.first)
  }

  private func hostileFile() throws -> URL {
    try SARIFFormat(version: "1.0.0", anchor: nil, sources: Hostile.sources).render(Hostile.report)
      .saved(as: "hostile.sarif")
  }

  @Test(.enabled(if: canValidate, "needs the SARIF schema and python3-jsonschema"))
  func reportsFollowTheSchema() throws {
    let files = try [
      Wall.file("leaks", "--addresses", format: "sarif"), Wall.file("why", "Post", format: "sarif"),
      Wall.file("diff", Wall.snapshot, format: "sarif"), hostileFile(),
    ]
    let script = """
      import json, jsonschema, sys
      schema, *logs = [json.load(open(path, "rb")) for path in sys.argv[1:]]
      validator = jsonschema.Draft4Validator(schema)
      print([error.message for log in logs for error in validator.iter_errors(log)])
      """
    let schema = Workspace.sharedData.appending(path: "sarif/sarif-schema-2.1.0.json")
    let result = try Child.run([Self.python, "-c", script, schema.path] + files.map(\.path))
    #expect(result.output == "[]\n", "\(result.errors)")
  }

  @Test func aLeakHasItsPlaceItsChainItsHelpAndItsFingerprint() throws {
    let run = try run(in: Wall.file("leaks", format: "sarif"))
    let json = try JSONReport.answering("leaks", Wall.snapshot)
    #expect(
      run.results.map { $0.partialFingerprints["mortal/v1"] } == json.findings.map(\.fingerprint))
    #expect(run.results.map(\.level) == ["error", "error", "error", "error", "warning"])
    let rules = try #require(run.tool["driver"]?.rules)
    #expect(rules.map(\.id) == Rule.allCases.map(\.rawValue))
    #expect(Set(rules.map(\.help.text)).count == rules.count)
    #expect(run.results.allSatisfy { rules[$0.ruleIndex].id == $0.ruleId })

    let posts = run.results[0]
    let screen = run.results[1]
    #expect(screen.place.artifactLocation["uri"] == "Examples/LeakyWall/WallScreen.swift")
    #expect(screen.place.region["startLine"] == json.findings[1].line)
    #expect(
      screen.steps == [
        "WallScreen.connection", "Connection.onPost",
        "closure in WallScreen.open() captures self (the link to break)",
      ])
    #expect(posts.place.artifactLocation["uri"] == "Examples/LeakyWall/Post.swift")
    #expect(posts.message.text.contains("Chain: Post.replies[…] → Post.parent\nFix: make Post"))
  }

  @Test func aFindingWithNoLineGoesToTheManifest() throws {
    let file = Workspace.newFolder().appending(path: "leaks.sarif")
    let program = try Fixture.swift("Tests/Fixtures/Minimal", ["-O"])
    _ = try Child.run([Workspace.mortal, "run", "-o", file.path, "--", program])
    #expect(try run(in: file).results.first?.place.artifactLocation["uri"] == "Package.swift")
  }

  @Test func aFindingFromSourceKeepsItsNamesAsTextAndItsColumn() throws {
    let run = try run(in: hostileFile())
    let result = try #require(run.results.first { $0.ruleId == "action-missing" })
    #expect(result.place.artifactLocation["uri"] == "a%20b/%3Ci%3E%22%25%C3%A9%23.swift")
    #expect(result.place.region == ["startLine": 2, "startColumn": 30])
    #expect(result.message.text.hasPrefix("</script>") && result.codeFlows == nil)
    #expect(result.message.text.contains(#"{{0}}\[a\](b)"#))
    #expect(run.invocations.map(\.executionSuccessful) == [false])
  }
}
