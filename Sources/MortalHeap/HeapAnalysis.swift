import MortalReport

/// The answer to one question about a heap, and how much of the heap could be read.
package struct HeapAnalysis {
  package private(set) var findings: [Finding]
  package let program: ProgramSummary
  package internal(set) var gaps: [Gap]
  package let notes: [String]

  /// Runs every rule.
  package init(leaksIn snapshot: HeapSnapshot, withAddresses: Bool) {
    let writer = FindingWriter(snapshot.graph)
    let closures = snapshot.describe(writer.closureSites)
    self.init(
      writer.findings(closures: closures, withAddresses: withAddresses), in: snapshot,
      closures: closures,
      inconsistentObjects: writer.inconsistentObjects)
  }

  /// Leaves out what a fork had from its parent, whose own report has that.
  package mutating func subtract(_ inherited: HeapAnalysis) {
    // A rule may be surer at a program's end than it was on the way.
    var earlier = inherited.findings
    findings = findings.compactMap { finding in
      let twin = earlier.firstIndex(where: { $0.identity == finding.identity })
      let namesake = earlier.firstIndex(where: {
        $0.fingerprint == finding.fingerprint && $0.location == finding.location
      })
      guard let match = twin ?? namesake else { return finding }
      return finding.subtracting(earlier.remove(at: match))
    }
  }

  init(
    _ findings: [Finding], in snapshot: HeapSnapshot, closures: [ClosureSite: ClosureDescription],
    inconsistentObjects: Int = 0
  ) {
    var program = snapshot.program
    program.unreadObjects += inconsistentObjects
    let unread =
      "\(program.unreadObjects.counting("object")) in \(program.name) could not be read, being damaged or in "
      + "mid-change, and counted as in use"
    let lacking = Set(closures.values.flatMap(\.gaps)).subtracting(snapshot.notes).sorted()
    self.findings = findings
    self.program = program
    gaps = snapshot.gaps
    notes = (program.unreadObjects > 0 ? [unread] : []) + snapshot.notes + lacking
  }
}
