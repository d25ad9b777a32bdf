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

  /// A loop, a path, a lone object, and from source a loop, an open path and no chain at all.
  static var findings: [Finding] {
    let place = MortalReport.SourceLocation(file: file, line: 2, column: 31)
    let link = ChainLink(holder: name, shortHolder: name, via: name, phrase: name, location: place)
    let lone = ChainLink(holder: name, shortHolder: name, via: "", phrase: "")
    let shapes: [(Rule, [ChainLink])] = [
      (.cycle, [link, link]), (.lingering, [link]), (.unreachable, [lone]),
      (.closureCycle, [link]), (.timerRetainsOwner, [link, link]), (.actionMissing, []),
    ]
    return shapes.enumerated().map { position, shape in
      let (rule, chain) = shape
      var finding = Finding(rule: rule, confidence: .proved, names: [], chain: chain, fix: name)
      if rule == .cycle || rule == .closureCycle { finding.loopLength = chain.count }
      if rule == .lingering { (finding.target, finding.doubt) = (name, name) }
      if position < 3 {
        finding.add([Retained(type: name, shortType: name, count: 1, bytes: 16)])
      } else {
        (finding.statement, finding.site) = (name, place)
      }
      return finding
    }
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
