import MortalReport

/// The answer to one question about a heap, and how much of the heap could be read.
package struct HeapAnalysis {
  package let findings: [Finding]
  package let program: ProgramSummary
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

  init(
    _ findings: [Finding], in snapshot: HeapSnapshot, closures: [ClosureSite: ClosureDescription],
    inconsistentObjects: Int = 0
  ) {
    var program = snapshot.program
    program.unreadObjects += inconsistentObjects
    let unread =
      "\(program.unreadObjects.counting("object")) in \(program.name) could not be read, being damaged or in "
      + "mid-change, and counted as in use"
    let gaps = Set(closures.values.flatMap(\.gaps)).subtracting(snapshot.notes).sorted()
    (self.findings, self.program) = (findings, program)
    notes = (program.unreadObjects > 0 ? [unread] : []) + snapshot.notes + gaps
  }
}
