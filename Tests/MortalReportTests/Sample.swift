import MortalReport

/// Findings and reports written by hand.
enum Sample {
  static func cycle(
    _ type: String = "Connection", line: Int = 14, confidence: Confidence = .proved
  ) -> Finding {
    let closure = "closure in \(type).start(_:)"
    var finding = Finding(
      rule: .cycle, confidence: confidence, names: [type],
      chain: [
        ChainLink(holder: "App.\(type)", shortHolder: type, via: "onEvent", phrase: ".onEvent"),
        ChainLink(
          holder: closure, shortHolder: closure, via: "self", phrase: "captures self",
          location: SourceLocation(file: "/app/Tests/../Sources/./A.swift", line: line)),
      ], fix: "capture [weak self]")
    (finding.count, finding.loopLength) = (1000, 2)
    finding.add([
      Retained(type: "closure context", shortType: "closure context", count: 1000, bytes: 32000),
      Retained(type: "App.\(type)", shortType: type, count: 1000, bytes: 48000),
    ])
    return finding
  }

  static func report(_ findings: [Finding]...) -> Report {
    var report = Report(directory: "/app")
    for run in findings {
      let program = ProgramSummary(
        name: "App", path: "/app/App", processID: 1, ending: "", objects: 2500, bytes: 100_000)
      report.add(run, in: program)
    }
    return report
  }

  /// A finding that was read from source, and has no chain.
  static func outlet(_ name: String = "title", in file: String = "Main.xib", line: Int = 7)
    -> Finding
  {
    var finding = Finding(
      rule: .outletMissingProperty, confidence: .proved, names: ["Screen", name], chain: [],
      fix: "declare the outlet")
    finding.statement = "Screen has no property \(name)"
    finding.site = SourceLocation(file: "/app/" + file, line: line, column: 5)
    return finding
  }
}
