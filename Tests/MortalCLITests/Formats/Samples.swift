import Foundation
import MortalReport
import TestSupport
import Testing

/// One snapshot of the LeakyWall example, for all the tests of formats.
enum Wall {
  private static let taken = Result {
    let path = Workspace.newFolder().appending(path: "wall.snapshot").path
    let program = Workspace.products.appending(path: "LeakyWall").path
    let result = try Child.run([Workspace.mortal, "run", "--snapshot", path, "--", program])
    try #require(result.status == 1, "\(result.errors)")
    return path
  }

  static var snapshot: String { get throws { try taken.get() } }

  /// Runs a command whose last operand is the snapshot, and returns the file that it wrote.
  /// The file's name alone chooses the format.
  static func file(_ words: String..., format: String) throws -> URL {
    let file = Workspace.newFolder().appending(path: "wall.\(format)")
    let result = try Child.run(
      [Workspace.mortal] + words + [snapshot, "-o", file.path])
    try #require(result.status < 2, "\(result.errors)")
    return file
  }
}

/// Reports in which every name tries to be markup, a link or a command.
enum Hostile {
  static let name = "</script><!--<img src=x onerror=a()>\"'&lt;\\N{0}[a](b)\u{1b}\u{9b}\n\u{202e}"
  static let shown =
    #"</script><!--<img src=x onerror=a()>"'&lt;\N{0}[a](b)\u{1b}\u{9b}\u{a}\u{202e}"#
  static let file = "a b/<i>\"%é#.swift"
  static let line = "let é = \"</script><b>\"; keep(self)"

  static var sources: SourceLines { SourceLines { _ in Array("// one\r\n\(line)\r\n".utf8) } }

  /// A loop, a path, a lone object, and from source a loop, a path and no chain at all.
  static var findings: [Finding] {
    let place = MortalReport.SourceLocation(file: file, line: 2, column: 31)
    let link = ChainLink(holder: name, shortHolder: name, via: name, phrase: name, location: place)
    let lone = ChainLink(holder: name, shortHolder: name, via: "", phrase: "")
    let fix = Fix(.init(.restructure, name, at: place, advice: name))
    let memory = RetainedMemory([Retained(type: name, shortType: name, count: 1, bytes: 16)])
    func inHeap(_ rule: Rule, _ chain: Chain, doubt: String? = nil) -> Finding {
      Finding(rule: rule, confidence: .proved, names: [], chain: chain, fix: fix, doubt: doubt)
        .occurring(1, retaining: memory)
    }
    func inSource(_ rule: Rule, _ chain: Chain) -> Finding {
      Finding(rule: rule, confidence: .proved, statement: name, at: place, chain: chain, fix: fix)
    }
    return [
      inHeap(.cycle, .loop([link, link])), inHeap(.lingering, .path([link], to: name), doubt: name),
      inHeap(.unreachable, Chain([lone], shape: .fromLostObject)),
      inSource(.closureCycle, .loop([link])),
      inSource(.timerRetainsOwner, .path([link, link], to: name)),
      inSource(.actionMissing, .path([], to: name)),
    ]
  }

  static var report: Report {
    var report = Report()
    report.add(
      findings,
      in: ProgramSummary(name: name, path: name, processID: 1, ending: name, objects: 3, bytes: 48))
    report.note(name)
    report.errors = [name]
    return report
  }
}

extension String {
  func saved(as name: String) throws -> URL {
    let file = Workspace.newFolder().appending(path: name)
    try Data(utf8).write(to: file)
    return file
  }
}
