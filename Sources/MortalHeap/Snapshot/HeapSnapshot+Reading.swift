import MortalGraph
import MortalReport

extension HeapSnapshot {
  private typealias Reader = SnapshotBytes.Reader

  /// Whether a file that begins so is meant to be a snapshot.
  package static func recognises(_ start: [UInt8]) -> Bool {
    start.starts(with: SnapshotBytes.magic.prefix(6))
  }

  /// Opens the contents of a snapshot file. Every number that is used as an index is checked here.
  package init(bytes: [UInt8]) throws(SnapshotError) {
    var reader = try Reader(bytes)
    let (program, memory) = try reader.summary()
    let notes = try reader.texts()
    let storedGaps = reader.fileVersion > 1 ? try reader.gaps() : nil
    var graph = HeapGraph(
      rootQuality: try reader.choice(among: SnapshotChoices.qualities), hasExited: try reader.flag()
    )
    let closures = try reader.list { reader throws(SnapshotError) in try reader.closure() }
    graph.types = try reader.list { reader throws(SnapshotError) in
      try reader.type(siteCount: closures.count)
    }
    graph.labels = try reader.list { reader throws(SnapshotError) in
      try reader.label(siteCount: closures.count)
    }
    try reader.readNodes(into: &graph)
    graph.roots = try reader.list { [count = graph.entries.count] reader throws(SnapshotError) in
      Node(try reader.number(below: count))
    }
    guard reader.isAtEnd else { throw .damaged }
    let gaps = storedGaps ?? Self.gaps(inVersion1: graph, memory: memory, program: program.name)
    self.init(graph: graph, program: program, memory: memory, gaps: gaps, notes: notes) { sites in
      Dictionary(uniqueKeysWithValues: sites.map { ($0, closures[Int($0.function)]) })
    }
  }

  /// Version 1 stores no gaps, but shows the two that matter.
  private static func gaps(inVersion1 graph: HeapGraph, memory: MemorySplit, program: String)
    -> [Gap]
  {
    let hasUnreadTasks = graph.roots.contains {
      graph.type(of: $0).name == "Swift.Task" && graph.type(of: $0).holder == nil
    }
    let isSwept = memory.free == nil
    guard isSwept || hasUnreadTasks else { return [] }
    let explanation =
      "the snapshot of \(program) is from mortal 0.1.0, which could not read its "
      + "\(isSwept ? "allocator" : "tasks"). Take another with this version"
    return [Gap(explanation, hidesMemory: isSwept)]
  }
}

extension SnapshotBytes.Reader {
  fileprivate mutating func summary() throws(SnapshotError) -> (ProgramSummary, MemorySplit) {
    let (name, path, ending) = (try text(), try text(), try text())
    let program = try ProgramSummary(
      name: name, path: path, processID: Int32(number(below: 1 << 31)), ending: ending,
      objects: number(), bytes: number(),
      partlyGuessedObjects: number(), unreadObjects: number())
    return (
      program,
      try MemorySplit(swiftObjects: number(), otherBlocks: number(), free: flag() ? number() : nil)
    )
  }

  fileprivate mutating func gaps() throws(SnapshotError) -> [Gap] {
    try list { reader throws(SnapshotError) in try Gap(reader.text(), hidesMemory: reader.flag()) }
  }

  fileprivate mutating func closure() throws(SnapshotError) -> ClosureDescription {
    var closure = ClosureDescription()
    if try flag() {
      var function = FunctionName(demangled: "")
      function.kind = try choice(among: SnapshotChoices.functions(local: text()))
      (function.module, function.owner, function.member) = try (
        text(), optionalText(), optionalText()
      )
      closure.function = function
    }
    closure.boundMethod = try optionalText()
    if try flag() { closure.location = try SourceLocation(file: text(), line: number()) }
    closure.captureLists = try list { reader throws(SnapshotError) in try reader.texts() }
    (closure.mayCaptureSelf, closure.isToolchain, closure.gaps) = try (flag(), flag(), texts())
    return closure
  }

  fileprivate mutating func type(siteCount: Int) throws(SnapshotError) -> NodeType {
    var type = try NodeType(
      kind: choice(among: SnapshotChoices.kinds), name: text(), shortName: text(),
      involvesUser: flag(), isUserClass: flag(), lineage: texts())
    if try flag() {
      type.holder = try Holder(
        kind: choice(among: SnapshotChoices.holders), title: text(), shortTitle: text(),
        traits: .init(rawValue: UInt8(number(below: 256))), site: site(below: siteCount))
    }
    type.mark = try choice(among: SnapshotChoices.marks(gone: text()))
    return type
  }

  fileprivate mutating func label(siteCount: Int) throws(SnapshotError) -> EdgeLabel {
    let strength = try choice(among: SnapshotChoices.strengths)
    var place = try Place(path: text(), assignablePath: text())
    place.slot = try choice(among: SnapshotChoices.slots)
    if try flag() {
      let (index, count) = (try number(), try number())
      guard index < count else { throw .damaged }
      place.capture = Place.Capture(index: index, count: count)
    }
    return EdgeLabel(strength: strength, place: place, closure: try site(below: siteCount))
  }

  fileprivate mutating func readNodes(into graph: inout HeapGraph) throws(SnapshotError) {
    var patterns: [(gap: Int, entry: HeapGraph.Entry, edgeCount: Int, labels: [UInt32])] = []
    let nodeCount = min(try count(), CompactGraph.capacity)
    var (end, total) = (0, 0)
    graph.entries.reserveCapacity(nodeCount)
    for node in 0..<nodeCount {
      var choice = try number(below: patterns.count + 1)
      if choice == 0 {
        let gap = try signed()
        let entry = try HeapGraph.Entry(
          address: 0, bytes: number(), type: UInt32(number(below: graph.types.count)),
          strongCount: UInt32(number(below: 1 << 32)), unownedCount: UInt32(number(below: 1 << 32)))
        let edgeCount = try count()
        var labels: [UInt32] = []
        while labels.count < edgeCount, edgeCount <= SnapshotBytes.labelsInPattern {
          labels.append(UInt32(try number(below: graph.labels.count)))
        }
        patterns.append((gap, entry, edgeCount, labels))
        choice = patterns.count
      }
      let (gap, shared, edgeCount, labels) = patterns[choice - 1]
      var entry = shared
      total += entry.bytes
      guard (0..<1 << 47).contains(end + gap), total < 1 << 47 else { throw .damaged }
      entry.address = UInt(end + gap)
      end += gap + entry.bytes
      graph.entries.append(entry)
      var target = node
      for edge in 0..<edgeCount {
        graph.labelOfEdge.append(
          labels.isEmpty ? UInt32(try number(below: graph.labels.count)) : labels[edge])
        target += try signed()
        guard (0..<nodeCount).contains(target), graph.labelOfEdge.count < CompactGraph.capacity
        else { throw .damaged }
        graph.links.addEdge(to: Node(target))
      }
      graph.links.finishNode()
    }
  }

  private mutating func optionalText() throws(SnapshotError) -> String? {
    try flag() ? text() : nil
  }

  /// In a file, code is known by its position in the list of closures.
  private mutating func site(below count: Int) throws(SnapshotError) -> ClosureSite? {
    try flag() ? ClosureSite(function: UInt(number(below: count)), contextMetadata: 0) : nil
  }
}
