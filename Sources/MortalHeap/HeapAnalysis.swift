import MortalProcess
import MortalReport

/// The leaks in one frozen process, and how much of it could be read.
package struct HeapAnalysis {
  package let findings: [Finding]
  package let program: ProgramSummary
  package let notes: [String]

  package init(
    of process: FrozenProcess, executable: String, processID: Int32, withAddresses: Bool
  ) throws(HeapError) {
    let reflection = Reflection(memory: process.memory, images: process.images)
    let reader = try HeapReader(process, reflection: reflection)
    let writer = FindingWriter(reader.graph)
    var resolver = ClosureResolver(process: process, reflection: reflection)
    findings = writer.findings(
      closures: resolver.describe(writer.closureSites), withAddresses: withAddresses)

    var coverage = reader.coverage
    coverage.buildGaps.formUnion(resolver.gaps)
    coverage.damagedObjects += writer.inconsistentObjects
    program = ProgramSummary(
      name: Path.name(of: executable), path: executable, processID: processID,
      ending: process.ending.description, objects: coverage.objects, bytes: coverage.bytes,
      partlyGuessedObjects: coverage.partlyGuessedObjects, unreadObjects: coverage.damagedObjects)
    notes = coverage.notes(about: program.name)
  }
}
