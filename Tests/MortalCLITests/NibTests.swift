import Foundation
import TestSupport
import Testing

/// `mortal nib show`, and the example of the guide to nibs.
@Suite struct NibTests {
  private struct Shown: Decodable {
    struct Object: Decodable { var id, role, `class`: String }
    struct Connection: Decodable { var kind, label, source, destination: String }
    struct Ownership: Decodable { var object, fate: String }

    var format, platform: String
    var objects: [Object]
    var connections: [Connection]
    var ownership: [Ownership]?
  }

  private static var example: String {
    get throws { try Fixture.example("NibOwners") }
  }

  private static func show(_ arguments: String...) throws -> Child.Result {
    try Child.run([Workspace.mortal, "nib", "show"] + arguments)
  }

  private static func file(_ objects: String) throws -> String {
    let url = Workspace.newFolder().appending(path: "A.xib")
    try Data(
      #"<document targetRuntime="iOS.CocoaTouch"><objects>\#(objects)</objects></document>"#.utf8
    ).write(to: url)
    return url.path
  }

  @Test func theGuideShowsWhatIsPrinted() throws {
    let guide = try Workspace.text(of: "docs/nibs.md")
    let results = [
      try Child.run([Self.example]),
      try Self.show("Examples/Inspector.xib", "--policy", "legacy-mac"),
    ]
    for result in results {
      #expect(result.status == 0 && result.errors == "" && result.output.count > 200)
      #expect(guide.contains(result.output), "\(result.output)")
    }
  }

  @Test func theGuidesCodeRuns() throws {
    #expect(try Child.run([Self.example, "inspect"]).output == "closed\nclosed\n")
  }

  @Test func aForgottenLegacyReleaseIsReported() throws {
    let (leaking, result) = try JSONReport.of([Self.example, "forget"])
    #expect(result.status == 1 && leaking.findings.map(\.rule) == ["unreachable"])
    let types = leaking.findings.flatMap(\.retained).map(\.type)
    #expect(types.contains("NibOwners.Panel") && types.contains("MortalNib.NibObject"))
    #expect(try JSONReport.of([Self.example, "release"]).report.findings.isEmpty)
  }

  @Test(arguments: [nil, "ios", "legacy-mac"]) func jsonListsObjectsConnectionsAndFates(
    policy: String?
  ) throws {
    let command = [Workspace.mortal, "nib", "show", "Examples/Inspector.xib", "--format", "json"]
    let output = try Child.run(command + (policy.map { ["--policy", $0] } ?? [])).output
    let shown = try JSONDecoder().decode(Shown.self, from: Data(output.utf8))
    #expect(shown.format == "xib" && shown.platform == "macos")
    #expect(
      shown.objects.map { [$0.id, $0.role, $0.class] } == [
        ["-2", "owner", "Inspector"], ["panel", "object", "Panel"],
        ["close", "object", "NSButton"],
      ])
    #expect(
      shown.connections.map { [$0.kind, $0.label, $0.source, $0.destination] } == [
        ["outlet", "panel", "-2", "panel"], ["action", "close:", "close", "-2"],
      ])
    #expect(
      shown.ownership?.map(\.fate)
        == policy.map { [$0 == "ios" ? "keptIfStrong" : "leakedUnlessReleased"] })
  }

  @Test func aWarningFailsNothingAndNamesCannotCommandATerminal() throws {
    let path = try Self.file(
      #"<view userLabel="&#27;[2J"><connections><outlet property="&#27;" destination="x"/></connections></view>"#
    )
    let result = try Self.show(path)
    #expect(result.status == 0 && result.output.contains(#"UIView "\u{1b}[2J""#))
    #expect(
      result.errors
        == #"mortal: warning: \#(path):1: the outlet '\u{1b}' leads to an id, 'x', that does not exist"#
        + "\n")
  }

  @Test func badInputAndWrongUsageGiveStatus2() throws {
    let path = try Self.file("<view>")
    let damaged = try Self.show(path)
    let misspelt = try Self.show(path, "--policy", "iOS")
    #expect(
      damaged.status == 2 && damaged.output == ""
        && damaged.errors.hasPrefix("mortal: error: \(path):1: mismatched tags"))
    #expect(misspelt.status == 2 && misspelt.errors.contains("Did you mean 'ios'?"))
  }
}
