import Foundation
import MortalSystem
import MortalWatch
import Testing
import XCTest

/// Hands failures to the test framework that is running.
enum Recorder {
  static func record(_ survivors: [Survivor]) {
    for survivor in survivors { fail(survivor, adding: nil) }
  }

  /// - Parameter doubt: Why the check could not tell, and what to write so that it can.
  static func fail(_ survivor: Survivor, adding doubt: String?) {
    fail(survivor.message + (doubt.map { "\n   " + $0 } ?? ""), at: survivor.site)
  }

  static func fail(_ message: String, at site: Site) {
    // A detached task or another thread has no current test, even under Swift Testing.
    guard Test.current == nil, !CommandLine.arguments.contains("swift-testing") else {
      Issue.record(Comment(rawValue: message), sourceLocation: SourceLocation(site))
      return
    }
    XCTFail(message, file: site.filePath, line: site.line)
    if !ProcessInfo.processInfo.processName.lowercased().contains("test") {
      log("error", message, at: SourceLocation(site))
    }
  }

  static func warn(_ message: String, at site: SourceLocation) {
    #if compiler(>=6.3)
      if Test.current != nil {
        Issue.record(
          Comment(rawValue: message), severity: .warning, sourceLocation: site)
        return
      }
    #endif
    log("warning", message, at: site)
  }

  private static func log(_ kind: String, _ message: String, at site: SourceLocation) {
    try? File.standardError.write("\(site): \(kind): \(message)\n")
  }
}

extension SourceLocation {
  fileprivate init(_ site: Site) {
    self.init(
      fileID: "\(site.fileID)", filePath: "\(site.filePath)",
      line: max(1, Int(clamping: site.line)),
      column: max(1, Int(clamping: site.column)))
  }
}
