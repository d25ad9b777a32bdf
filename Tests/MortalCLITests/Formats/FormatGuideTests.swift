import Foundation
import TestSupport
import Testing

/// The guides to the formats, with LeakyWall in place of the reader's tests and process.
@Suite struct FormatGuideTests {
  /// Runs each command of a guide in a folder, and returns their exit statuses.
  private func run(_ guide: String, in folder: URL) throws -> [Int32] {
    let program = Workspace.products.appending(path: "LeakyWall").path
    return try Workspace.text(of: guide).matches(of: /\n(?:- run: )?mortal ([^|\n]*)/).map {
      match in
      let words = match.1.replacing("swift test", with: #""$1""#).replacing("4242", with: #""$2""#)
      let script = #""$0" "# + words
      return try Child.run(
        ["sh", "-c", script, Workspace.mortal, program, Wall.snapshot], directory: folder
      ).status
    }
  }

  @Test func theRecipeAcceptsOldLeaksInTheFileThatItShows() throws {
    let folder = Workspace.newFolder()
    try "final class Clean {}".write(
      to: folder.appending(path: "Clean.swift"), atomically: false, encoding: .utf8)
    #expect(try run("docs/ci.md", in: folder) == [0, 0, 0, 0])
    let written = try String(
      contentsOf: folder.appending(path: "mortal-baseline.json"), encoding: .utf8)
    let shown = try Workspace.text(of: "docs/ci.md").matches(of: /"rule": .* }/).map(\.0)
    #expect(shown.count == 2 && shown.allSatisfy(written.contains))
  }
}
