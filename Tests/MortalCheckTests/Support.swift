import Foundation
import MortalCheck
import MortalReport
import TestSupport
import Testing

func check(_ files: [String: String]) throws -> Checker.Outcome {
  try check(folder: try Workspace.newFolder(with: files))
}

func check(folder: URL, cache: URL? = nil) throws -> Checker.Outcome {
  let file = Configuration.find(from: folder.path)
  let configuration = try file.map(Configuration.init) ?? Configuration()
  var checker = Checker(configuration: configuration, cacheFolder: cache?.path)
  checker.includesTests = true
  return try checker.check([folder.path])
}

/// Expects just the findings that the files mark, each as `// expect RULE CONFIDENCE` on its line.
func expectMarkedFindings(
  in files: [String: String], sourceLocation: Testing.SourceLocation = #_sourceLocation
) throws {
  let marked = files.flatMap { path, text in
    text.components(separatedBy: "\n").enumerated().compactMap { index, line in
      line.components(separatedBy: " expect ").dropFirst().first.map { mark in
        let words = mark.split(separator: " ").prefix(2).joined(separator: " ")
        return "\(URL(filePath: path).lastPathComponent):\(index + 1) \(words)"
      }
    }
  }
  let outcome = try check(files)
  #expect(outcome.summary.problems == [], sourceLocation: sourceLocation)
  #expect(outcome.lines == marked.sorted(), sourceLocation: sourceLocation)
}

func expectMarkedFindings(
  in source: String, sourceLocation: Testing.SourceLocation = #_sourceLocation
) throws {
  try expectMarkedFindings(in: ["App.swift": source], sourceLocation: sourceLocation)
}

/// A class with one proved cycle, on its first line.
func leak(in name: String) -> String {
  "class \(name) { var f: (() -> Void)?; func g() { f = { self.g() } } }\n"
}

extension SourceSummary.Problem {
  /// As in `App` for `Sources/App.swift`.
  var fileStem: String { URL(filePath: file).deletingPathExtension().lastPathComponent }
}

extension Checker.Outcome {
  /// As in `App.swift:3 closure-cycle proved`.
  var lines: [String] {
    findings.map { finding in
      let name = URL(filePath: finding.site?.file ?? "").lastPathComponent
      return "\(name):\(finding.site?.line ?? 0) \(finding.rule.rawValue) \(finding.confidence)"
    }.sorted()
  }

  /// The first holder of each chain.
  var owners: [String] { findings.map { $0.chain[0].holder }.sorted() }
}
