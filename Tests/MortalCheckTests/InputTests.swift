import Foundation
import TestSupport
import Testing

@testable import MortalCheck

@Suite struct InputTests {
  private let files = FileManager.default

  @Test func damagedFilesAreNamedAndTheRestIsChecked() throws {
    let folder = try Workspace.newFolder(with: [
      "Good.swift": leak(in: "Good"), "Broken.swift": leak(in: "Broken") + "\nfunc ( {",
      "Damaged.xib": "<document>\n<objects>\n</document>",
    ])
    try Data([0x2f, 0x2f, 0xe9, 10] + leak(in: "Latin").utf8).write(
      to: folder.appending(path: "Latin.swift"))
    try leak(in: "Wide").data(using: .utf16)?.write(to: folder.appending(path: "Wide.swift"))
    try Data(repeating: 32, count: SourceReader.sizeLimit + 1).write(
      to: folder.appending(path: "Huge.swift"))
    try #require(mkfifo(folder.appending(path: "Pipe.swift").path, 0o600) == 0)

    let outcome = try check(folder: folder)
    #expect(outcome.owners == ["Broken", "Good", "Latin"])
    let problems = outcome.summary.problems.map {
      "\($0.fileStem) \($0.line ?? 0) \($0.partlyRead)"
    }
    #expect(
      problems.sorted() == [
        "Broken 3 true", "Damaged 1 false", "Huge 0 false", "Latin 0 true", "Pipe 0 false",
        "Wide 0 false",
      ])
  }

  @Test(arguments: ["\r\n", "\r"])
  func byteOrderMarksAndLineEndingsChangeNothing(ending: String) throws {
    let outcome = try check(["A.swift": "\u{feff}// é\(ending)\(ending)" + leak(in: "A")])
    #expect(outcome.lines == ["A.swift:3 closure-cycle proved"])
    #expect(outcome.summary.problems == [])
  }

  @Test func aByteOrderMarkShiftsNoColumn() throws {
    let plain = try check(["A.swift": leak(in: "A")])
    let marked = try check(["A.swift": "\u{feff}" + leak(in: "A")])
    #expect(marked.findings.map(\.site?.column) == plain.findings.map(\.site?.column))
  }

  @Test(
    arguments: ["B.swift", "B.m"], [String.Encoding.utf16, .utf16BigEndian, .utf16LittleEndian])
  func utf16IsNamedAsTheCause(name: String, encoding: String.Encoding) throws {
    let folder = try Workspace.newFolder(with: ["A.swift": leak(in: "A")])
    try leak(in: "B").data(using: encoding)?.write(to: folder.appending(path: name))
    let reasons = try check(folder: folder).summary.problems.map(\.reason)
    #expect(reasons == ["it has zero bytes, as UTF-16 does; save it as UTF-8"])
  }

  @Test func aByteThatIsNotUTF8ChangesNoOtherName() throws {
    let folder = Workspace.newFolder()
    let latinComment: [UInt8] = Array("// caf".utf8) + [0xe9, 0x0a]
    try Data(latinComment + leak(in: "Größe").utf8).write(to: folder.appending(path: "A.swift"))
    let outcome = try check(folder: folder)
    #expect(outcome.owners == ["Größe"])
    #expect(outcome.summary.problems.map(\.reason) == ["it is not UTF-8"])
  }

  @Test func eachFileIsReadOnceWhateverLinksLeadToIt() throws {
    let folder = try Workspace.newFolder(with: ["Z/A.swift": leak(in: "A")])
    for (link, target) in ["Z/Up": "..", "B.swift": "Z/A.swift", "Self": "Self", "Gone": "Nowhere"]
    {
      try files.createSymbolicLink(
        atPath: folder.appending(path: link).path, withDestinationPath: target)
    }
    let outcome = try check(folder: folder)
    #expect(outcome.lines == ["A.swift:1 closure-cycle proved"])
    #expect(outcome.summary.problems == [])
  }

  @Test(arguments: [
    ("(", "x", ")"), ("f { ", "x", " }"), ("", "x", ".y()"), ("a ? b : ", "x", ""),
    ("if a {} else ", "{}", ""),
  ])
  func deepNestingIsNamedAndCrashesNothing(before: String, middle: String, after: String) throws {
    let deep =
      String(repeating: before, count: 1500) + middle + String(repeating: after, count: 1500)
    let outcome = try check(["A.swift": leak(in: "A"), "Deep.swift": "func f() { \(deep) }"])
    #expect(outcome.owners == ["A"])
    #expect(outcome.summary.problems.map(\.fileStem) == ["Deep"])
  }

  @Test(arguments: ["var x: #A<\n", "let x = #try ", "func f() { #if a {} else\n"])
  func whatWouldOverflowTheParserIsNotParsed(pattern: String) throws {
    let parts = pattern.components(separatedBy: "#")
    let deep = parts[0] + String(repeating: parts[1], count: 300_000)
    let outcome = try check(["A.swift": leak(in: "A"), "Deep.swift": deep])
    #expect(outcome.owners == ["A"])
    #expect(outcome.summary.problems.map(\.partlyRead) == [false])
  }

  @Test func typesAndFunctionsThatReferToThemselvesEnd() throws {
    let calls = (0..<1000).map { "func f\($0)() { f\(($0 + 1) % 1000)() }\n" }.joined()
    let loops =
      "class B: C {}\nclass C: B {}\ntypealias D = E\ntypealias E = D\nlet x = y\nlet y = x\n"
    #expect(try check(["A.swift": calls + loops + leak(in: "A")]).owners == ["A"])
  }

  @Test func truncatedExamplesCrashNothing() throws {
    let examples = try ["top-level-leak", "timer-retains-owner"].flatMap {
      try RulePage(rule: $0).faulty
    }
    var parts: [String: String] = [:]
    for (name, text) in examples {
      for length in stride(from: 1, to: text.count, by: 3) {
        parts["\(length)/\(name)"] = String(text.prefix(length))
      }
    }
    let summary = try check(parts).summary
    #expect(summary.swiftFiles + summary.objectiveCFiles == parts.count)
  }

  @Test(arguments: [
    (["Notes.txt": ""], "nothing to check"), (["Pods/A.swift": ""], "outside vendored code"),
    (["A.xib": ""], "could be read"),
  ])
  func nothingToCheckIsAnError(files: [String: String], cause: String) {
    let error = #expect(throws: CheckError.self) { try check(files) }
    #expect(error?.description.contains(cause) == true)
  }
}
