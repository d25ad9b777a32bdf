import Foundation

/// What a run of Swift Testing or XCTest printed.
struct TestLog {
  struct Issue {
    /// The test's name, with no arguments.
    var test: String
    var file: String
    var line: Int
    var isWarning: Bool
    var message: String
  }

  private(set) var issues: [Issue] = []
  private(set) var passed: Set<String> = []

  init(_ result: Child.Result) {
    var isInIssue = false
    let text = (result.output + result.errors).replacing(/\u{1b}\[\d+m/, with: "")
    for line in text.split(separator: "\n") {
      if let (_, test, kind, file, number, rest) = line.firstMatch(
        of:
          /(?:Test|Suite) (\w+)\S* recorded (an issue|a warning) .*at (\w+\.swift):(\d+):\d+: (.*)/
      )?.output {
        add(test, file, number, isWarning: kind == "a warning", rest)
      } else if let (_, file, number, test, rest) = line.firstMatch(
        of: /(\w+\.swift):(\d+): error: \w+\.(\w+) : (.*)/)?.output
      {
        add(test, file, number, isWarning: false, rest)
      } else if isInIssue, line.hasPrefix(" ") || line.hasPrefix("↳") {
        issues[issues.count - 1].message += "\n" + line
        continue
      } else {
        if let test = line.firstMatch(of: /Test (?:Case '\w+\.)?(\w+)\S*(?: with .*)? passed/)?.1 {
          passed.insert(String(test))
        }
        isInIssue = false
        continue
      }
      isInIssue = true
    }
  }

  func messages(of test: String) -> [String] { issues.filter { $0.test == test }.map(\.message) }

  private mutating func add(
    _ test: Substring, _ file: Substring, _ line: Substring, isWarning: Bool, _ message: Substring
  ) {
    issues.append(
      Issue(
        test: String(test), file: String(file), line: Int(line) ?? 0, isWarning: isWarning,
        message: String(message)))
  }
}
