import Foundation

/// The examples on one page of `docs/rules`, each as files by name.
package struct RulePage {
  package let faulty: [String: String]
  /// The faulty files, with those that the cure shows in their place.
  package let cured: [String: String]

  package init(rule: String) throws {
    let sections = try Workspace.text(of: "docs/rules/\(rule).md").components(separatedBy: "\n## ")
    func files(in heading: String) -> [String: String] {
      let parts = sections.first { $0.hasPrefix(heading) }?.components(separatedBy: "```") ?? []
      let names = ["swift": "Example.swift", "objc": "Example.m", "xml": "ProfileController.xib"]
      var files: [String: String] = [:]
      for block in stride(from: 1, to: parts.count, by: 2).map({ parts[$0] }) {
        let language = block.prefix { $0 != "\n" }
        files[names[String(language)] ?? "Other"] = String(block.dropFirst(language.count + 1))
      }
      return files
    }
    faulty = files(in: "Faulty")
    cured = faulty.merging(files(in: "Cured")) { $1 }
  }
}

extension Workspace {
  /// A new folder with some files in it, by their paths.
  package static func newFolder(with files: [String: String]) throws -> URL {
    let folder = newFolder()
    for (path, text) in files {
      let file = folder.appending(path: path)
      try FileManager.default.createDirectory(
        at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
      try Data(text.utf8).write(to: file)
    }
    return folder
  }
}
