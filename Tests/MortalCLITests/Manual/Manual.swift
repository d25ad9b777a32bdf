import Foundation
import TestSupport

/// The README, the changelog and the pages in `docs`.
enum Manual {
  /// A fenced block of a page.
  struct Block {
    let language: String
    let text: String
  }

  static let pages =
    ["README.md", "CHANGELOG.md"] + ((try? files(in: ["docs"], endingIn: ".md")) ?? []).sorted()

  static func blocks(in page: String) throws -> [Block] {
    let parts = try Workspace.text(of: page).components(separatedBy: "```")
    return stride(from: 1, to: parts.count, by: 2).map { index in
      let language = parts[index].prefix { $0 != "\n" }
      return Block(
        language: String(language), text: String(parts[index].dropFirst(language.count + 1)))
    }
  }

  static func blocks(of language: String, in page: String) throws -> [String] {
    try blocks(in: page).filter { $0.language == language }.map(\.text)
  }

  /// The lines of a page's shell blocks, and the steps of its CI workflows.
  static func commands(in page: String) throws -> [String] {
    let lines = try blocks(of: "sh", in: page).flatMap { $0.split(separator: "\n") }
    let steps = try blocks(of: "yaml", in: page).flatMap { $0.matches(of: /- run: (.*)/).map(\.1) }
    return (lines + steps).map(String.init)
  }

  /// The code that a page has between backticks, outside its blocks.
  static func inlineCode(in page: String) throws -> [String] {
    let parts = try Workspace.text(of: page).components(separatedBy: "```")
    return stride(from: 0, to: parts.count, by: 2).flatMap { index in
      let spans = parts[index].components(separatedBy: "`")
      return stride(from: 1, to: spans.count, by: 2).map { spans[$0] }
    }
  }

  /// Whether a command is for a package that depends on Mortal. `InstallationTests` runs those.
  static func needsADependentPackage(_ command: String) -> Bool {
    command.hasSuffix("swift run App") || command.hasPrefix("swift package mortal ")
  }

  /// The files with one of some endings, in folders of the package.
  static func files(in folders: [String], endingIn ending: String) throws -> [String] {
    try folders.flatMap { folder in
      try FileManager.default.subpathsOfDirectory(
        atPath: Workspace.package.appending(path: folder).path
      )
      .filter { $0.hasSuffix(ending) && !$0.contains(".build/") }.map { "\(folder)/\($0)" }
    }
  }
}
