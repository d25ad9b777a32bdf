import MortalProcess
import MortalReport

/// All that the analyses know about one program: its graph, and the names of its code.
///
/// It is made from a process, a core or a file, and gives the same answers from each.
package struct HeapSnapshot {
  let graph: HeapGraph
  package let program: ProgramSummary
  package let memory: MemorySplit
  /// What could not be read, which makes every result incomplete.
  package let gaps: [Gap]
  /// What makes every result less exact.
  package let notes: [String]
  /// Looks code up. From a process that is slow, so it is asked only for what a report mentions.
  let describe: (Set<ClosureSite>) -> [ClosureSite: ClosureDescription]
}

extension HeapSnapshot {
  package init(
    of process: FrozenProcess, pause: Duration? = nil, budget: MemoryBudget = .tracingPaths
  ) throws {
    let reflection = Reflection(memory: process.memory, images: process.images)
    let reader = try HeapReader(process, reflection: reflection, budget: budget)
    let path = process.images.first?.path ?? "process \(process.processID)"
    let coverage = reader.coverage
    var program = ProgramSummary(
      name: Path.name(of: path), path: path, processID: process.processID,
      ending: process.ending?.description ?? "was still running", objects: coverage.objects,
      bytes: coverage.bytes,
      partlyGuessedObjects: coverage.partlyGuessedObjects, unreadObjects: coverage.damagedObjects)
    program.pauseMilliseconds = pause.map { ($0 / .microseconds(100)).rounded() / 10 }
    self.init(
      graph: reader.graph, program: program, memory: reader.memorySplit,
      gaps: coverage.gaps.map { $0.described(in: program.name) },
      notes: coverage.notes(about: program.name),
      describe: ClosureResolver(process: process, reflection: reflection).describe)
  }
}
