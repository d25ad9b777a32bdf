import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

/// The answer to one question about a heap, and how much of the heap could be read.
package struct HeapAnalysis {
  package private(set) var findings: [Finding]
  package let program: ProgramSummary
  package internal(set) var gaps: [Gap]
  package internal(set) var notes: [String]
  /// Set only for a format that draws it.
  package var trees: MemoryTrees?
  /// Only a comparison has these.
  var change: MemoryAccount?
  var warnings: [String] = []

  /// Runs every rule.
  package init(leaksIn snapshot: HeapSnapshot, withAddresses: Bool, namingTests: Bool = false) {
    let (results, snapshot) = Self.results(for: snapshot)
    let code = results.sites.isEmpty ? [:] : snapshot.lookUpCode(results.sites)
    var writer = FindingWriter(heap: results.heap, code: code, listsAddresses: withAddresses)
    writer.stacks = StackNames(for: results.nodes, in: snapshot)
    writer.namesTests = namingTests
    self.init(
      LeakWriter(writer).findings(for: results.leaks, in: results.leaked)
        + writer.findings(for: results.paths), in: snapshot, mentioning: code,
      inconsistentObjects: results.leaked.ownership.inconsistent.count)
    // The test frameworks themselves leak a little in every run.
    if namingTests { findings.removeAll(where: \.isMinor) }
    noteLostBlocks(results.fewLostBlocks, in: results.heap)
    noteStuckTasks(count: results.fewStuckTasks, in: results.heap)
  }

  private mutating func noteStuckTasks(count: Int, in heap: HeapGraph) {
    guard count > 0 else { return }
    let cause =
      heap.hasExited
      ? "as is normal when main returns and drops a stream that it fed"
      : "as when a stream is dropped"
    notes.append(
      "nothing can resume \(count.counting("task")) in \(program.name), \(cause). That keeps none of your "
        + "objects, so it is not a finding until \(UnreachableRule.manyCopies) tasks wait in the same way"
    )
  }

  private mutating func noteLostBlocks(_ blocks: [Node], in heap: HeapGraph) {
    guard !blocks.isEmpty else { return }
    let bytes = blocks.reduce(0) { $0 + heap[$1].bytes }
    notes.append(
      "nothing points at \(blocks.count.counting("block")) of raw memory (\(bytes.asByteCount)) in "
        + "\(program.name). So few may be an effect of optimisation; run a debug build to see each one"
    )
  }

  /// Telling authors apart and ordering tables take time, which a heap with no finding is spared.
  /// So the rules run first without either, and again only if one of them changes the graph.
  private static func results(for snapshot: HeapSnapshot) -> (RuleResults, HeapSnapshot) {
    var results = RuleResults(of: snapshot.graph) {
      StackNames(for: $0, in: snapshot.tellingAuthorsApart())
    }
    guard !results.leaks.isEmpty || !results.paths.isEmpty else { return (results, snapshot) }

    var refined = snapshot.tellingAuthorsApart(alsoLookingUp: results.sites)
    let typesOnChains = Set(results.hops.map { snapshot.graph.typeIndex(of: $0.source) })
    let hasMoved = refined.graph.orderEntries(
      ofTables: typesOnChains.filter { snapshot.graph.types[$0].isHashTable })
    if hasMoved || refined.graph.types != snapshot.graph.types {
      results = RuleResults(of: refined.graph) { StackNames(for: $0, in: refined) }
    }
    return (results, refined)
  }

  /// Describes the paths that a query chose, in a heap whose authors have been told apart.
  init(of paths: [RetainPath], in snapshot: HeapSnapshot, withAddresses: Bool) {
    let code = snapshot.lookUpCode(snapshot.graph.sites(on: paths))
    var writer = FindingWriter(heap: snapshot.graph, code: code, listsAddresses: withAddresses)
    writer.stacks = StackNames(for: paths.flatMap(\.retained), in: snapshot)
    self.init(writer.findings(for: paths), in: snapshot, mentioning: code)
  }

  /// - Parameters:
  ///   - findings: The answer.
  ///   - snapshot: The heap that it is about.
  ///   - code: The code that the findings name. What its build lacked goes into the notes.
  ///   - inconsistentObjects: How many objects had more references than their counts allow.
  init(
    _ findings: [Finding], in snapshot: HeapSnapshot, mentioning code: CodeDescriptions,
    inconsistentObjects: Int = 0
  ) {
    var program = snapshot.program
    program.unreadObjects += inconsistentObjects
    let unread =
      "\(program.unreadObjects.counting("object")) in \(program.name) could not be read, being damaged or in "
      + "mid-change, and counted as in use"
    let aboutCode = Set(code.values.flatMap(\.notes)).subtracting(snapshot.notes).sorted()
    self.findings = findings
    self.program = program
    gaps = snapshot.gaps
    notes = (program.unreadObjects > 0 ? [unread] : []) + snapshot.notes + aboutCode
  }

  /// Leaves out what a fork had from its parent, whose own report has that.
  package mutating func subtract(_ inherited: HeapAnalysis) {
    var earlier = inherited.findings
    findings = findings.compactMap { finding in
      let twin = earlier.firstIndex { $0.identity == finding.identity }
      // A rule may be surer at a program's end than it was on the way.
      let namesake = earlier.firstIndex {
        $0.fingerprint == finding.fingerprint && $0.location == finding.location
      }
      guard let match = twin ?? namesake else { return finding }
      return finding.subtracting(earlier.remove(at: match))
    }
  }
}

extension Report {
  package mutating func add(_ analysis: HeapAnalysis) {
    add(analysis.findings, in: analysis.program)
    for gap in analysis.gaps { add(gap) }
    for text in analysis.notes { note(text) }
    change = analysis.change
    warnings += analysis.warnings
    // A picture of part of a heap would mislead.
    guard let more = analysis.trees, !analysis.gaps.contains(where: \.hidesMemory) else { return }
    trees?.add(more)
    trees = trees ?? more
  }
}
