import MortalReport
import MortalSystem

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// What `--format` can make of a report of findings.
enum ReportFormat: String, CaseIterable {
  case text, json, sarif, html, github

  static let option = Option.format(allCases.map(\.rawValue))

  func render(_ report: Report, usesColor: Bool) throws -> String {
    let sources = SourceLines(read: Self.source(at:))
    switch self {
    case .text: return TextFormat(usesColor: usesColor).render(report)
    case .json: return try JSONFormat.render(report)
    case .html: return try HTMLFormat(sources: sources).render(report)
    case .github: return GitHubFormat.render(report)
    case .sarif:
      let anchor = ["Package.swift", "README.md"].first(
        where: FileManager.default.fileExists(atPath:))
      return try SARIFFormat(version: Command.version, anchor: anchor, sources: sources)
        .render(report)
    }
  }

  /// The contents of a regular file of up to 64 MB. Opening a named pipe would never end.
  private static func source(at path: String) -> [UInt8]? {
    var status = stat()
    guard stat(path, &status) == 0, status.isRegular, status.st_size <= 64 << 20 else { return nil }
    return try? WholeFile.read(path)
  }
}
