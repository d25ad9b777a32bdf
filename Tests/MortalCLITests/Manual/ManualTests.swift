import Foundation
import TestSupport
import Testing

@Suite struct ManualTests {
  /// InstallationTests runs the commands of install.md, and those of performance.md are benchmarks.
  private static let pagesWithCommands = Manual.pages.filter { page in
    !["docs/install.md", "docs/performance.md"].contains(page)
      && (try? Manual.commands(in: page).isEmpty) == false
  }

  /// How the commands begin that find a leak, and so exit with 1. The others exit with 0.
  private static let commandsThatFindLeaks = [
    "mortal run -- ", "mortal run --stacks ", "mortal test", "mortal run --format ",
    "mortal check ", "mortal leaks ",
  ]

  @Test func everySampleIsCodeThatATestCompiles() throws {
    func squeezed(_ text: String) -> String {
      let code = text.split(separator: "\n").map { $0.components(separatedBy: "// ")[0] }
      return String(decoding: code.joined().utf8.filter { $0 > 32 }, as: UTF8.self)
    }
    let sources = try Manual.files(in: ["Examples", "Tests"], endingIn: ".swift").map {
      Data(squeezed(try Workspace.text(of: $0)).utf8)
    }
    let pages = try Manual.pages + Manual.files(in: ["Sources"], endingIn: ".md")
    let samples = try pages.flatMap { try Manual.blocks(of: "swift", in: $0) }
    #expect(samples.count > 30)
    for sample in samples {
      let code = Data(squeezed(sample).utf8)
      #expect(sources.contains { $0.range(of: code) != nil }, "\(sample)")
    }
  }

  @Test func everyLinkLeadsSomewhere() throws {
    for page in try ["README.md"] + Manual.files(in: ["docs"], endingIn: ".md") {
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
    let service = try RunningService()
    let folder = try readersFolder(for: page, with: service)
    let path =
      folder.appending(path: "bin").path + ":" + (ProcessInfo.processInfo.environment["PATH"] ?? "")
    for command in try Manual.commands(in: page) {
      let result = try Child.run(
        ["bash", "-o", "pipefail", "-c", command.replacing("4242", with: service.id)],
        environment: ["PATH": path, "XDG_CACHE_HOME": folder.path], directory: folder)
      let findsLeaks = Self.commandsThatFindLeaks.contains(where: command.hasPrefix)
      #expect(result.status == (findsLeaks ? 1 : 0), "\(command): \(result.errors)")
      for written in command.matches(of: /(?:-o|--output|--write-baseline|>) (\S+)/) {
        let file = try Data(contentsOf: folder.appending(path: written.1))
        #expect(!file.isEmpty, "\(command)")
      }
    }
  }

  /// A project with stand-ins for the reader's programs, and for `swift`, which has built them
  /// already.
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
      "integration-tests.sh": ".build/debug/Server",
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
