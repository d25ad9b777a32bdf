/// The instances of each type in a program.
package struct Census {
  package struct Row: Equatable {
    package let type: String
    package let shortType: String
    package let isSwift: Bool
    package var count = 0
    package var bytes = 0
    /// What would be freed with all of its instances.
    package var retainedBytes = 0

    package init(type: String, shortType: String, isSwift: Bool) {
      self.type = type
      self.shortType = shortType
      self.isSwift = isSwift
    }
  }

  /// The largest first.
  package let rows: [Row]
  package let memory: MemoryAccount
  package let program: ProgramSummary
  package let gaps: [Gap]
  package let notes: [String]
  /// Set only for a format that draws it.
  package var trees: MemoryTrees?

  /// Whether every block is known. If not, neither `memory` nor the retained bytes may be shown.
  var hasTotals: Bool { !gaps.contains(where: \.hidesMemory) }

  package init(
    rows: [Row], memory: MemoryAccount, program: ProgramSummary, gaps: [Gap], notes: [String]
  ) {
    self.rows = rows.sorted { ($1.bytes, $0.type) < ($0.bytes, $1.type) }
    self.memory = memory
    self.program = program
    self.gaps = gaps
    self.notes = notes
  }

  /// As in `12 types in App`.
  var verdict: String {
    (gaps.isEmpty ? "" : "incomplete, with ") + "\(rows.count.counting("type")) in \(program.name)"
  }
}
