import MortalHeapGraph
import MortalImage
import MortalLinux
import MortalReport
import MortalRuntime

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension HeapSnapshot {
  /// Reads the heap of a process.
  ///
  /// - Parameters:
  ///   - process: Its memory, which the snapshot keeps in order to name code later.
  ///   - pause: How long it was stopped, if it was running.
  ///   - budget: What the snapshot is for, which decides how much memory must be free.
  package init(
    of process: FrozenProcess, pause: Duration? = nil, budget: MemoryBudget = .tracingPaths
  ) throws {
    let reflection = Reflection(memory: process.memory, images: process.images)
    let outcome = Result { try HeapReader(process, reflection: reflection, budget: budget) }
    guard process.memory.isStillReadable?() != false else { throw CaptureError.copyWasKilled }
    let reader = try outcome.get()
    let coverage = reader.coverage
    let path = process.images.first?.path ?? "process \(process.processID)"
    let name = URL(filePath: path, directoryHint: .notDirectory).lastPathComponent
    var program = ProgramSummary(
      name: name, path: path, processID: process.processID,
      ending: process.ending?.description ?? "was still running", objects: coverage.objects,
      bytes: coverage.bytes, partlyGuessedObjects: coverage.partlyGuessedObjects,
      unreadObjects: coverage.damagedObjects)
    program.pauseMilliseconds = pause.map { ($0 / .microseconds(100)).rounded() / 10 }
    self.init(
      graph: reader.graph, program: program, memory: reader.memorySplit,
      gaps: coverage.gaps.map { $0.described(in: name) },
      notes: coverage.notes(about: name) + process.notesAboutAgent(in: name),
      lookUpCode: CodeResolver(process: process, reflection: reflection).describe)
  }
}
