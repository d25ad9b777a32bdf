import Foundation
import TestSupport
import Testing

@Suite struct ManualTests {
  /// InstallationTests runs the commands of the first, and the second's are the benchmarks.
  private static let pagesWithCommands = Manual.pages.filter { page in
    !["docs/install.md", "docs/performance.md"].contains(page)
      && (try? Manual.commands(in: page).isEmpty) == false
  }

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
    let folder = try readersFolder(with: service)
    let path =
      folder.appending(path: "bin").path + ":" + (ProcessInfo.processInfo.environment["PATH"] ?? "")
    for command in try Manual.commands(in: page) {
      let result = try Child.run(
        ["bash", "-o", "pipefail", "-c", command.replacing("4242", with: service.id)],
        environment: ["PATH": path, "XDG_CACHE_HOME": folder.path], directory: folder)
      #expect([0, 1].contains(result.status), "\(command): \(result.errors)")
      for written in command.matches(of: /(?:-o|--output|--write-baseline|>) (\S+)/) {
        let file = try Data(contentsOf: folder.appending(path: written.1))
        #expect(!file.isEmpty, "\(command)")
      }
    }
  }

  /// A project with stand-ins for the reader's programs, and for `swift`, which has built them already.
  private func readersFolder(with service: RunningService) throws -> URL {
    let (folder, products) = (Workspace.newFolder(), Workspace.products.path)
    let scripts = [
      "bin/mortal": #"exec "\#(Workspace.mortal)" "$@""#,
      "bin/pidof": "echo \(service.id)",
      "bin/swift": """
      [ "$1" = test ] && exec "\(products)/LeakyWall"
      [ "$1" = run ] || exit 2
      program=$2; shift 2; exec "\(products)/$program" "$@"
      """,
      ".build/debug/Server": #"exec "\#(products)/LeakyWall""#,
      ".build/debug/NibOwners": #"exec "\#(products)/NibOwners" "$@""#,
      "integration-tests.sh": ".build/debug/Server",
    ]
    for (name, text) in scripts {
      let file = folder.appending(path: name)
      try FileManager.default.createDirectory(
        at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
      try "#!/bin/sh\n\(text)\n".write(to: file, atomically: false, encoding: .utf8)
      chmod(file.path, 0o755)
    }
    for (name, original) in [("Examples", "Examples"), ("Sources", "Examples/LeakyWall")] {
      try FileManager.default.copyItem(
        at: Workspace.package.appending(path: original), to: folder.appending(path: name))
    }
    return folder
  }
}
