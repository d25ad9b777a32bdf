import Foundation
import TestSupport
import Testing

@Suite struct ManualTests {
  private static let pagesWithCommands = Manual.pages.filter { page in
    (try? commandsToRun(in: page).isEmpty) == false
  }

  /// How the commands begin that no test can run: those that need a container or root, and the
  /// benchmarks. `ManualOptionTests` still checks what they pass to `mortal`.
  private static let commandsOutOfReach = [
    "docker ", "kubectl ", "sudo ", "swift run -c release --package-path Benchmarks ",
  ]

  /// How the commands begin that find a leak, and so exit with 1. The others exit with 0.
  private static let commandsThatFindLeaks = [
    "mortal run -- ", "mortal run --stacks ", "mortal test", "mortal run --format ",
    "mortal check ", "mortal leaks ",
  ]

  private static func commandsToRun(in page: String) throws -> [String] {
    try Manual.commands(in: page).filter { command in
      !commandsOutOfReach.contains(where: command.hasPrefix)
        && !Manual.needsADependentPackage(command)
    }
  }

  /// Only `sh` and `yaml` blocks are run, and only `swift` blocks are compiled.
  @Test(arguments: Manual.pages) func noCommandIsInABlockThatNothingRuns(page: String) throws {
    let starts = ["mortal ", "mortal-heap ", "swift ", "scripts/", "LD_PRELOAD=", "$ "]
    let languages = ["sh", "yaml", "swift", "text", "json"]
    let blocks = try Manual.blocks(in: page)
    // `RulePageTests` checks the examples of the rules, in every language.
    if !page.hasPrefix("docs/rules/") {
      #expect(blocks.map(\.language).filter { !languages.contains($0) } == [])
    }
    let lines = blocks.filter { $0.language != "sh" }.flatMap { $0.text.split(separator: "\n") }
    #expect(lines.filter { (starts + Self.commandsOutOfReach).contains(where: $0.hasPrefix) } == [])
  }

  @Test func theSampleReportHasTheFieldsOfARealReport() throws {
    func fields(of value: Any) -> Set<String> {
      if let list = value as? [Any] { return Set(list.flatMap(fields)) }
      let object = value as? [String: Any] ?? [:]
      return Set(object.flatMap { key, value in [key] + fields(of: value).map { "\(key).\($0)" } })
    }
    let sample = try #require(Manual.blocks(of: "json", in: "docs/findings.md").first)
    let report = try Data(contentsOf: Wall.file("leaks", format: "json"))
    let shown = try fields(of: JSONSerialization.jsonObject(with: Data(sample.utf8)))
    let real = try fields(of: JSONSerialization.jsonObject(with: report))
    #expect(shown.contains("findings.chain.holder"))
    #expect(shown.subtracting(real) == [])
  }

  @Test func theReadmeListsEveryPage() throws {
    let readme = try Workspace.text(of: "README.md")
    let pages = Manual.pages.filter { $0 != "README.md" && !$0.hasPrefix("docs/rules/") }
    #expect(pages.filter { !readme.contains("](\($0)) |") } == [])
  }

  @Test func theChangelogAndTheManifestNameThisVersion() throws {
    let output = try Child.run([Workspace.mortal, "--version"]).output
    let version = try #require(output.split(whereSeparator: \.isWhitespace).last)
    #expect(try Workspace.text(of: "CHANGELOG.md").contains("\n## \(version)\n"))
    #expect(try Workspace.text(of: "docs/install.md").contains("from: \"\(version)\""))
  }

  @Test func everySampleIsCodeThatATestCompiles() throws {
    func squeezed(_ text: String) -> String {
      let code = text.split(separator: "\n").map { $0.components(separatedBy: "// ")[0] }
      return String(decoding: code.joined().utf8.filter { $0 > 32 }, as: UTF8.self)
    }
    let sources = try Manual.files(in: ["Examples", "Tests"], endingIn: ".swift").map {
      Data(squeezed(try Workspace.text(of: $0)).utf8)
    }
    // `RulePageTests` checks the examples of the rules.
    let guides = Manual.pages.filter { !$0.hasPrefix("docs/rules/") }
    let pages = try guides + Manual.files(in: ["Sources"], endingIn: ".md")
    let samples = try pages.flatMap { try Manual.blocks(of: "swift", in: $0) }
    #expect(samples.count > 30)
    for sample in samples {
      let code = Data(squeezed(sample).utf8)
      #expect(sources.contains { $0.range(of: code) != nil }, "\(sample)")
    }
  }

  @Test func everyLinkLeadsSomewhere() throws {
    for page in Manual.pages {
      let folder = Workspace.package.appending(path: page).deletingLastPathComponent()
      for link in try Workspace.text(of: page).matches(of: /\]\(([\w.\/-]*)(?:#([\w-]+))?\)/) {
        let file =
          link.1.isEmpty ? Workspace.package.appending(path: page) : folder.appending(path: link.1)
        let text = String(decoding: try Data(contentsOf: file), as: UTF8.self)
        guard let anchor = link.2 else { continue }
        let anchors = text.split(separator: "\n").filter { $0.hasPrefix("#") }.map { heading in
          heading.drop { $0 == "#" || $0 == " " }.lowercased().replacing(" ", with: "-")
            .filter { $0.isLetter || $0.isNumber || $0 == "-" }
        }
        #expect(anchors.contains(String(anchor)), "\(page): \(link.0)")
      }
    }
  }

  @Test(
    .enabled(if: RunningService.canBeLookedAt, "needs to attach to a process"),
    .enabled(
      if: Workspace.isCI || FileManager.default.fileExists(atPath: "/usr/bin/dot"), "needs Graphviz"
    ),
    arguments: pagesWithCommands)
  func everyCommandWorks(page: String) throws {
    let service = try page == "docs/agent.md" ? LosingProgram.waiting() : RunningService()
    let folder = try readersFolder(for: page, with: service)
    let path =
      folder.appending(path: "bin").path + ":" + (ProcessInfo.processInfo.environment["PATH"] ?? "")
    for command in try Self.commandsToRun(in: page) {
      let script = try command.replacing("4242", with: service.id)
        .replacing("~/", with: folder.path + "/")
        .replacing(/\/\S+\/libmortal-agent\.so/) { _ in try Fixture.agent() }
      let result = try Child.run(
        ["bash", "-o", "pipefail", "-c", script],
        environment: ["PATH": path, "XDG_CACHE_HOME": folder.path], directory: folder)
      let findsLeaks = Self.commandsThatFindLeaks.contains(where: command.hasPrefix)
      #expect(result.status == (findsLeaks ? 1 : 0), "\(command): \(result.errors)")
      for written in command.matches(of: /(?:-o|--output|--write-baseline|>) (\S+)/) {
        let file = try Data(contentsOf: folder.appending(path: written.1))
        #expect(!file.isEmpty, "\(command)")
      }
    }
  }

  /// A project with stand-ins for the reader's programs, and for `swift` and `scripts/package`,
  /// which have built everything already.
  private func readersFolder(for page: String, with service: RunningService) throws -> URL {
    let folder = Workspace.newFolder()
    let products = Workspace.products.path
    var scripts = [
      "bin/mortal": #"exec "\#(Workspace.mortal)" "$@""#,
      "bin/pidof": "echo \(service.id)",
      "bin/swift": """
      [ "$1" = test ] && exec "\(products)/LeakyWall"
      [ "$1" = run ] || exit 2
      folder="\(products)"
      if [ "$2" = --package-path ]; then folder=$3/.build/debug; shift 2; fi
      program=$2; shift 2; exec "$folder/$program" "$@"
      """,
      ".build/debug/Server": #"exec "\#(products)/LeakyWall""#,
      "Server": ".build/debug/Server",
      "integration-tests.sh": ".build/debug/Server",
      "load.sh": "true",
      "scripts/package": #"mkdir "$1" && tar -czf "$1/a.tar.gz" bin && echo "$1/a.tar.gz""#,
    ]
    let commands = try Manual.commands(in: page).joined()
    for name in ["Cures", "NibOwners", "SavedLeague"] where commands.contains(name) {
      scripts["Examples/.build/debug/\(name)"] = #"exec "\#(try Fixture.example(name))" "$@""#
    }
    for (name, text) in scripts {
      let file = folder.appending(path: name)
      try FileManager.default.createDirectory(
        at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
      try "#!/bin/sh\n\(text)\n".write(to: file, atomically: false, encoding: .utf8)
      chmod(file.path, 0o755)
    }
    for path in ["Sources", "Examples/LeakyWall", "Examples/SavedLeague", "Examples/Inspector.xib"]
    {
      let original = path == "Sources" ? "Examples/LeakyWall" : path
      let copy = folder.appending(path: path)
      try FileManager.default.createDirectory(
        at: copy.deletingLastPathComponent(), withIntermediateDirectories: true)
      try FileManager.default.copyItem(at: Workspace.package.appending(path: original), to: copy)
    }
    return folder
  }
}
