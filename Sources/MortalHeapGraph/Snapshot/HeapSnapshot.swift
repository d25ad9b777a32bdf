import MortalReport
import MortalSystem

/// All that the analyses know about one program: its graph, and the names of its code.
///
/// It is made from a process, a core or a file, and gives the same answers from each.
package struct HeapSnapshot {
  package var graph: HeapGraph
  package let program: ProgramSummary
  package let memory: MemorySplit
  /// What could not be read, which makes every result incomplete.
  package let gaps: [Gap]
  /// What makes every result less exact.
  package internal(set) var notes: [String]
  /// Finds the names and lines of code. From a process that is slow, so it is asked only for what a
  /// report mentions.
  package internal(set) var lookUpCode: (Set<CodeSite>) -> CodeDescriptions
  /// The user's own word on whose code is whose. A file does not store it.
  package var overrides = Authorship.Overrides()

  package init(
    graph: HeapGraph, program: ProgramSummary, memory: MemorySplit, gaps: [Gap], notes: [String],
    lookUpCode: @escaping (Set<CodeSite>) -> CodeDescriptions
  ) {
    self.graph = graph
    self.program = program
    self.memory = memory
    self.gaps = gaps
    self.notes = notes
    self.lookUpCode = lookUpCode
  }

  /// Whether a file that begins so is meant to be a snapshot, even if its line ends were changed.
  package static func recognises(_ start: [UInt8]) -> Bool {
    start.starts(with: SnapshotFormat.magic.dropLast(2))
  }

  /// Opens the contents of a snapshot file.
  package init(bytes: [UInt8]) throws(SnapshotError) {
    var reader = SnapshotReader(try ByteReader(bytes))
    self = try reader.snapshot()
  }

  /// The contents of a snapshot file. All code is looked up now, while the binaries are at hand.
  package var bytes: [UInt8] { SnapshotWriter.bytes(of: self) }
}
