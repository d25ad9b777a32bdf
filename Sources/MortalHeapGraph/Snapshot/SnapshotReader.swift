import MortalGraph
import MortalImage
import MortalReport
import MortalRuntime

/// Reads a snapshot of any version. Every number that is used as an index is checked here.
struct SnapshotReader {
  /// What many nodes have in common.
  private struct Pattern {
    /// From the end of the node before.
    let gap: Int
    let entry: EntryTable.Entry
    let edgeCount: Int
    /// Empty if the labels stand beside the targets.
    let labels: [UInt32]
  }

  private var input: ByteReader
  private var code: [CodeDescription] = []
  private var graph = HeapGraph()

  private var hasTypedRoots: Bool { input.version >= SnapshotFormat.firstVersionWithTypedRoots }

  init(_ input: ByteReader) { self.input = input }

  mutating func snapshot() throws(SnapshotError) -> HeapSnapshot {
    let program = try program()
    let memory = try memory()
    let notes = try input.texts()
    let hasGaps = input.version >= SnapshotFormat.firstVersionWithGaps
    let storedGaps = hasGaps ? try list { reader throws(SnapshotError) in try reader.gap() } : nil
    graph.rootQuality = try input.choice(among: SnapshotFormat.qualities)
    graph.hasExited = try input.flag()
    graph.hasFaulted = hasTypedRoots ? try input.flag() : false
    graph.hasRoles = hasTypedRoots ? try input.flag() : false
    code = try list { reader throws(SnapshotError) in try reader.codeDescription() }
    graph.types = try list { reader throws(SnapshotError) in try reader.type() }
    graph.labels = try list { reader throws(SnapshotError) in try reader.label() }
    try readNodes()
    graph.tracingRoots = try list { reader throws(SnapshotError) in
      try reader.input.smallNumber(below: reader.graph.entries.count)
    }
    if hasTypedRoots {
      graph.use.untouched = try amounts()
      graph.use.spare = try amounts()
      graph.use.windows = try amounts()
      if try input.flag() {
        graph.allocations = try input.allocations(
          nodeCount: graph.entries.count, siteCount: code.count)
      }
    }
    guard input.isAtEnd else { throw .damaged }

    let gaps =
      storedGaps ?? SnapshotMigration.gaps(in: graph, memory: memory, program: program.name)
    return HeapSnapshot(graph: graph, program: program, memory: memory, gaps: gaps, notes: notes) {
      [code] sites in
      Dictionary(uniqueKeysWithValues: sites.map { ($0, code[Int($0.function)]) })
    }
  }

  private mutating func list<Element>(_ element: (inout Self) throws(SnapshotError) -> Element)
    throws(SnapshotError) -> [Element]
  {
    var members: [Element] = []
    for _ in 0..<(try input.count()) { members.append(try element(&self)) }
    return members
  }

  // MARK: The program

  private mutating func program() throws(SnapshotError) -> ProgramSummary {
    let name = try input.text()
    let path = try input.text()
    let ending = try input.text()
    return try ProgramSummary(
      name: name, path: path, processID: Int32(input.number(below: 1 << 31)), ending: ending,
      objects: input.number(), bytes: input.number(), partlyGuessedObjects: input.number(),
      unreadObjects: input.number())
  }

  private mutating func memory() throws(SnapshotError) -> MemorySplit {
    var memory = try MemorySplit(
      swiftObjects: input.number(), otherBlocks: input.number(), free: optionalNumber())
    guard hasTypedRoots else { return memory }
    memory.resident = try optionalNumber()
    memory.threads = try optionalNumber()
    memory.time = try optionalNumber()
    if try input.flag() {
      var parts = MemorySplit.OutsideHeap()
      parts.allocatorTables = try input.number()
      parts.stacks = try input.number()
      parts.globals = try input.number()
      parts.mappedByHand = try input.number()
      parts.mappedFiles = try input.number()
      memory.outsideHeap = parts
    }
    if try input.flag() {
      let kinds = try list { reader throws(SnapshotError) in
        (try reader.input.text(), try reader.input.number())
      }
      memory.descriptors = Dictionary(kinds, uniquingKeysWith: +)
    }
    return memory
  }

  private mutating func optionalNumber() throws(SnapshotError) -> Int? {
    try input.flag() ? input.number() : nil
  }

  private mutating func amounts() throws(SnapshotError) -> [BlockUse.Amount] {
    try list { reader throws(SnapshotError) in
      let node = try reader.input.smallNumber(below: reader.graph.entries.count)
      return BlockUse.Amount(node: node, bytes: try reader.input.number(below: 1 << 40))
    }
  }

  private mutating func gap() throws(SnapshotError) -> Gap {
    try Gap(input.text(), hidesMemory: input.flag())
  }

  // MARK: Code

  private mutating func codeDescription() throws(SnapshotError) -> CodeDescription {
    var description = CodeDescription()
    if try input.flag() { description.function = try function() }
    description.boundMethod = try input.optionalText()
    if try input.flag() {
      description.location = try SourceLocation(file: input.text(), line: input.number())
    }
    description.captureLists = try list { reader throws(SnapshotError) in try reader.input.texts() }
    let traits = try input.number(below: 4)
    description.mayCaptureSelf = traits & SnapshotFormat.mayCaptureSelf != 0
    description.mayCaptureWrapper = traits & SnapshotFormat.mayCaptureWrapper != 0
    description.isToolchain = try input.flag()
    description.notes = try input.texts()
    guard hasTypedRoots else { return description }
    description.localCallee = try input.optionalText()
    description.callers = try input.texts()
    for _ in 0..<(try input.count()) {
      let name = try input.text()
      description.propertyLines[name] = try input.number()
    }
    description.calls = try list { reader throws(SnapshotError) in try reader.input.call() }
    return description
  }

  private mutating func function() throws(SnapshotError) -> FunctionName {
    let kinds = SnapshotFormat.functions(localName: try input.text())
    return try FunctionName(
      kind: input.choice(among: kinds), module: input.text(), owner: input.optionalText(),
      member: input.optionalText())
  }

  /// In a file, code is known by its position in the list of descriptions.
  private mutating func optionalSite() throws(SnapshotError) -> CodeSite? {
    try input.flag() ? site() : nil
  }

  private mutating func site() throws(SnapshotError) -> CodeSite {
    CodeSite(function: Address(try input.number(below: code.count)), contextMetadata: 0)
  }

  // MARK: Types and labels

  private mutating func type() throws(SnapshotError) -> NodeType {
    var type = try NodeType(
      input.choice(among: SnapshotFormat.kinds), name: input.text(), shortName: input.text(),
      involvesUser: input.flag(), isUserClass: input.flag(), lineage: input.texts())
    if try input.flag() { type.root = try hasTypedRoots ? root() : titledRoot() }
    let marks = SnapshotFormat.marks(typeName: try input.text())
    type.mark = try input.choice(among: marks)
    guard hasTypedRoots else { return type }
    type.sites = try list { reader throws(SnapshotError) in try reader.site() }
    type.role = try input.choice(among: SnapshotFormat.roles)
    return type
  }

  private mutating func label() throws(SnapshotError) -> EdgeLabel {
    let strength = try input.choice(among: SnapshotFormat.strengths)
    var field = try FieldPath(text: input.text(), assignableText: input.text())
    field.slot = try input.choice(among: SnapshotFormat.slots)
    if try input.flag() {
      let capture = try Capture(index: input.number(), count: input.number())
      guard capture.index < capture.count else { throw .damaged }
      field.capture = capture
    }
    let closure = try optionalSite()
    if hasTypedRoots {
      field.isVariable = try input.flag()
      field.isConstant = try input.flag()
      field.clearableText = try input.text()
      field.isCollection = try input.flag()
    }
    return EdgeLabel(strength, at: field, closure: closure)
  }

  // MARK: Roots

  private mutating func root() throws(SnapshotError) -> Root {
    guard let tag = SnapshotFormat.RootTag(rawValue: try input.number()) else { throw .damaged }
    return switch tag {
    case .global: .global(try variable())
    case .unnamedGlobal: .unnamedGlobal(image: try input.text())
    case .toolchainGlobal: .toolchainGlobal(try variable())
    case .libraryData: .libraryData(image: try input.text())
    case .otherMemory: .otherMemory
    case .thread:
      try .thread(number: input.number(), input.choice(among: SnapshotFormat.activities))
    case .runningTask: .runningTask
    case .queuedTask: .queuedTask
    case .mainTask: .mainTask
    case .suspendedTask: .suspendedTask(try suspendedTask())
    case .timer: .timer(repeats: try input.flag())
    case .dispatchSource: .dispatchSource(try input.choice(among: SnapshotFormat.sources))
    case .namedObserver: .observer(.named(try input.text()))
    case .unnamedObserver: .observer(.unnamed)
    case .observerOfEverything: .observer(.every)
    case .queuedWork: .queuedWork
    case .testRunner: .testRunner
    case .testVariable: .testVariable
    case .repeatedTask: .repeatedTask
    }
  }

  private mutating func variable() throws(SnapshotError) -> GlobalVariable {
    try GlobalVariable(module: input.text(), name: input.text(), isStatic: input.flag())
  }

  private mutating func suspendedTask() throws(SnapshotError) -> SuspendedTask {
    var task = SuspendedTask()
    task.frames = try frames()
    task.parentsFrames = try frames()
    task.awaits = try input.choice(among: SnapshotFormat.dependencies)
    task.sleeps = try input.flag()
    task.isCancellable = try input.flag()
    task.isChild = try input.flag()
    task.isTest = try input.flag()
    task.isCancelled = try input.flag()
    task.takesResults = try input.flag()
    task.asyncLets = try list { reader throws(SnapshotError) in
      SuspendedTask.AsyncLet(frames: try reader.frames(), isRunning: try reader.input.flag())
    }
    return task
  }

  private mutating func frames() throws(SnapshotError) -> [SuspendedTask.Frame] {
    try list { reader throws(SnapshotError) in try reader.frame() }
  }

  private mutating func frame() throws(SnapshotError) -> SuspendedTask.Frame {
    let site = try site()
    return SuspendedTask.Frame(function: try input.optionalText(), site: site)
  }

  private mutating func titledRoot() throws(SnapshotError) -> Root {
    let stored = try SnapshotMigration.TitledRoot(
      kind: input.choice(among: SnapshotMigration.rootKinds), title: input.text(),
      shortTitle: input.text(),
      traits: .init(rawValue: UInt8(input.number(below: 256))), site: optionalSite())
    guard let root = stored.root else { throw .damaged }
    return root
  }

  // MARK: Nodes

  private mutating func readNodes() throws(SnapshotError) {
    let nodeCount = min(try input.count(), CompactGraph.capacity)
    let addresses = 0..<Int(Address.limit)
    var patterns: [Pattern] = []
    var endOfPrevious = 0
    var totalBytes = 0
    graph.entries.reserveCapacity(nodeCount)
    for node in 0..<nodeCount {
      let choice = try input.number(below: patterns.count + 1)
      if choice == 0 { patterns.append(try pattern()) }
      let pattern = patterns[choice == 0 ? patterns.count - 1 : choice - 1]

      let address = endOfPrevious + pattern.gap
      var entry = pattern.entry
      totalBytes += entry.bytes
      guard addresses.contains(address), addresses.contains(totalBytes) else { throw .damaged }
      entry.address = Address(address)
      endOfPrevious = address + entry.bytes
      graph.entries.append(entry)
      try readEdges(of: node, by: pattern, nodeCount: nodeCount)
    }
  }

  private mutating func pattern() throws(SnapshotError) -> Pattern {
    let gap = try input.signed()
    let entry = try EntryTable.Entry(
      address: 0, bytes: input.number(), type: input.smallNumber(below: graph.types.count),
      strongCount: input.smallNumber(), unownedCount: input.smallNumber())
    let edgeCount = try input.count()
    let labelCount = edgeCount <= SnapshotFormat.labelsInPattern ? edgeCount : 0
    let labels = try (0..<labelCount).map { _ throws(SnapshotError) in try labelIndex() }
    return Pattern(gap: gap, entry: entry, edgeCount: edgeCount, labels: labels)
  }

  private mutating func readEdges(of node: Int, by pattern: Pattern, nodeCount: Int)
    throws(SnapshotError)
  {
    var target = node
    for edge in 0..<pattern.edgeCount {
      graph.labelOfEdge.append(pattern.labels.isEmpty ? try labelIndex() : pattern.labels[edge])
      target += try input.signed()
      guard (0..<nodeCount).contains(target), graph.labelOfEdge.count < CompactGraph.capacity
      else { throw .damaged }
      graph.links.addEdge(to: Node(target))
    }
    graph.links.finishNode()
  }

  private mutating func labelIndex() throws(SnapshotError) -> UInt32 {
    try input.smallNumber(below: graph.labels.count)
  }
}
