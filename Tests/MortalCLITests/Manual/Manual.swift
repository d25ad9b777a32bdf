import Foundation
import TestSupport

/// The README and the guides.
enum Manual {
  static let pages =
    ["README.md"]
    + ((try? FileManager.default.contentsOfDirectory(
      atPath: Workspace.package.appending(path: "docs").path)) ?? [])
    .filter { $0.hasSuffix(".md") }.sorted().map { "docs/" + $0 }

  static func blocks(of language: String, in page: String) throws -> [String] {
    try Workspace.text(of: page).components(separatedBy: "```\(language)\n").dropFirst()
      .compactMap { $0.components(separatedBy: "```").first }
  }

  static func commands(in page: String) throws -> [String] {
    let steps = try Workspace.text(of: page).matches(of: /\n- run: (.*)/).map { String($0.1) }
    return try blocks(of: "sh", in: page).flatMap { $0.split(separator: "\n").map(String.init) }
      + steps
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
