import MortalReport

/// Findings and reports written by hand.
enum Sample {
  static func cycle(
    _ type: String = "Connection", line: Int = 14, confidence: Confidence = .proved
  ) -> Finding {
    let closure = "closure in \(type).start(_:)"
    let finding = Finding(
      rule: .cycle, confidence: confidence, names: [type],
      chain: .loop([
        ChainLink(holder: "App.\(type)", shortHolder: type, via: "onEvent", phrase: ".onEvent"),
        ChainLink(
          holder: closure, shortHolder: closure, via: "self", phrase: "captures self",
          location: SourceLocation(file: "/app/Tests/../Sources/./A.swift", line: line)),
      ]), fix: Fix(.init(.captureWeakly, "self", advice: "capture [weak self]")))
    let memory = RetainedMemory([
      Retained(type: "closure context", shortType: "closure context", count: 1000, bytes: 32000),
      Retained(type: "App.\(type)", shortType: type, count: 1000, bytes: 48000),
    ])
    return finding.occurring(1000, retaining: memory)
  }

  /// A cycle of links with the given names.
  static func loop(_ names: [String]) -> Finding {
    let links = names.map { ChainLink(holder: $0, shortHolder: $0, via: "", phrase: "holds") }
    return Finding(
      rule: .cycle, confidence: .proved, names: names, chain: .loop(links),
      fix: Fix(.init(.declareWeak, advice: "make it weak")))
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
    // The stored baseline has the fingerprint of two names, each of which ends in a zero byte.
    Finding(
      rule: .outletMissingProperty, confidence: .proved,
      statement: "Screen has no property \(name)",
      at: SourceLocation(file: "/app/" + file, line: line, column: 5),
      chain: .path([], to: "Screen\0\(name)"),
      fix: Fix(.init(.reconnect, name, advice: "declare the outlet")))
  }
}
