import MortalReport
import MortalRuntime
import MortalSystem

/// Writes a snapshot in the newest version of the format.
enum SnapshotWriter {
  static func bytes(of snapshot: HeapSnapshot) -> [UInt8] {
    let graph = snapshot.graph
    let allSites = graph.sites.union(graph.allocations?.sites ?? [])
    let descriptions = snapshot.lookUpCode(allSites)
    // In a file, code is known by its position in this list.
    let sites = allSites.sorted {
      ($0.function, $0.contextMetadata) < ($1.function, $1.contextMetadata)
    }
    let positions = Dictionary(uniqueKeysWithValues: zip(sites, 0...))

    var writer = ByteWriter()
    writer.write(snapshot.program)
    writer.write(snapshot.memory)
    writer.write(texts: snapshot.notes)
    writer.write(list: snapshot.gaps) { $0.write($1) }
    writer.write(graph.rootQuality, among: SnapshotFormat.qualities)
    writer.write(graph.hasExited)
    writer.write(graph.hasFaulted)
    writer.write(graph.hasRoles)
    writer.write(list: sites) { $0.write(descriptions[$1] ?? CodeDescription()) }
    writer.write(list: graph.types) { $0.write($1, sites: positions) }
    writer.write(list: graph.labels) { $0.write($1, sites: positions) }
    writer.write(nodesOf: graph)
    writer.write(list: graph.tracingRoots) { $0.write($1) }
    for amounts in [graph.use.untouched, graph.use.spare, graph.use.windows] {
      writer.write(list: amounts) { writer, amount in
        writer.write(amount.node)
        writer.write(amount.bytes)
      }
    }
    writer.write(optional: graph.allocations) { $0.write($1, sites: positions) }
    return writer.finish()
  }
}

extension ByteWriter {
  fileprivate mutating func write(_ program: ProgramSummary) {
    write(program.name)
    write(program.path)
    write(program.ending)
    write(max(0, program.processID))
    write(program.objects)
    write(program.bytes)
    write(program.partlyGuessedObjects)
    write(program.unreadObjects)
  }

  fileprivate mutating func write(_ memory: MemorySplit) {
    write(memory.swiftObjects)
    write(memory.otherBlocks)
    for number in [memory.free, memory.resident, memory.threads, memory.time] {
      write(optional: number) { $0.write($1) }
    }
    write(optional: memory.outsideHeap) { writer, parts in
      for bytes in [
        parts.allocatorTables, parts.stacks, parts.globals, parts.mappedByHand, parts.mappedFiles,
      ] { writer.write(bytes) }
    }
    write(optional: memory.descriptors) { writer, descriptors in
      writer.write(list: descriptors.sorted(by: <)) { writer, kind in
        writer.write(kind.key)
        writer.write(kind.value)
      }
    }
  }

  fileprivate mutating func write(_ gap: Gap) {
    write(gap.explanation)
    write(gap.hidesMemory)
  }

  fileprivate mutating func write(_ code: CodeDescription) {
    write(optional: code.function) { $0.write($1) }
    write(optionalText: code.boundMethod)
    write(optional: code.location) { writer, location in
      writer.write(location.file)
      writer.write(location.line)
    }
    write(list: code.captureLists) { $0.write(texts: $1) }
    write(
      (code.mayCaptureSelf ? SnapshotFormat.mayCaptureSelf : 0)
        | (code.mayCaptureWrapper ? SnapshotFormat.mayCaptureWrapper : 0))
    write(code.isToolchain)
    write(texts: code.notes)
    write(optionalText: code.localCallee)
    write(texts: code.callers)
    write(list: code.propertyLines.sorted(by: <)) { writer, property in
      writer.write(property.key)
      writer.write(property.value)
    }
    write(list: code.calls) { $0.write($1) }
  }

  private mutating func write(_ function: FunctionName) {
    let localName = if case .localFunction(let name) = function.kind { name } else { "" }
    write(localName)
    write(function.kind, among: SnapshotFormat.functions(localName: localName))
    write(function.module)
    write(optionalText: function.owner)
    write(optionalText: function.member)
  }

  fileprivate mutating func write(_ type: NodeType, sites: [CodeSite: Int]) {
    write(type.kind, among: SnapshotFormat.kinds)
    write(type.name)
    write(type.shortName)
    write(type.involvesUser)
    write(type.isUserClass)
    write(texts: type.lineage)
    write(optional: type.root) { $0.write($1, sites: sites) }
    let goneName = if case .deinitialised(let name) = type.mark { name } else { "" }
    write(goneName)
    write(type.mark, among: SnapshotFormat.marks(typeName: goneName))
    write(list: type.sites.compactMap { sites[$0] }) { $0.write($1) }
    write(type.role, among: SnapshotFormat.roles)
  }

  fileprivate mutating func write(_ label: EdgeLabel, sites: [CodeSite: Int]) {
    write(label.strength, among: SnapshotFormat.strengths)
    write(label.field.text)
    write(label.field.assignableText)
    write(label.field.slot, among: SnapshotFormat.slots)
    write(optional: label.field.capture) { writer, capture in
      writer.write(capture.index)
      writer.write(capture.count)
    }
    write(optional: label.closure.flatMap { sites[$0] }) { $0.write($1) }
    write(label.field.isVariable)
    write(label.field.isConstant)
    write(label.field.clearableText)
    write(label.field.isCollection)
  }

  /// Most nodes are just like some other, so what they have in common is written once, as a
  /// pattern.
  fileprivate mutating func write(nodesOf graph: HeapGraph) {
    var patterns: [[Int]: Int] = [:]
    var pattern: [Int] = []
    var endOfPrevious = 0
    write(graph.entries.count)
    for node in graph.links.nodes {
      let entry = graph[node]
      let edges = graph.links.edges(from: node)
      let hasLabelsInPattern = edges.count <= SnapshotFormat.labelsInPattern
      pattern.removeAll(keepingCapacity: true)
      pattern += [
        Int(entry.address) - endOfPrevious, entry.bytes, Int(entry.type), Int(entry.strongCount),
        Int(entry.unownedCount), edges.count,
      ]
      if hasLabelsInPattern {
        for edge in edges { pattern.append(graph.labelIndex(of: edge)) }
      }
      endOfPrevious = Int(entry.address) + entry.bytes

      if let known = patterns[pattern] {
        write(known + 1)
      } else {
        patterns[pattern] = patterns.count
        write(0)
        write(signed: pattern[0])
        for number in pattern.dropFirst() { write(number) }
      }

      var previousTarget = Int(node)
      for edge in edges {
        let target = Int(graph.links.target(of: edge))
        if !hasLabelsInPattern { write(graph.labelOfEdge[edge]) }
        write(signed: target - previousTarget)
        previousTarget = target
      }
    }
  }
}

// MARK: Roots

extension ByteWriter {
  private mutating func write(_ root: Root, sites: [CodeSite: Int]) {
    write(root.tag.rawValue)
    switch root {
    case .global(let variable), .toolchainGlobal(let variable):
      write(variable.module)
      write(variable.name)
      write(variable.isStatic)
    case .unnamedGlobal(let name), .libraryData(let name), .observer(.named(let name)):
      write(name)
    case .thread(let number, let activity):
      write(number)
      write(activity, among: SnapshotFormat.activities)
    case .suspendedTask(let task): write(task, sites: sites)
    case .timer(let repeats): write(repeats)
    case .dispatchSource(let kind): write(kind, among: SnapshotFormat.sources)
    case .otherMemory, .runningTask, .queuedTask, .mainTask, .observer, .queuedWork, .testRunner,
      .testVariable, .repeatedTask:
      break
    }
  }

  private mutating func write(_ task: SuspendedTask, sites: [CodeSite: Int]) {
    write(list: task.frames) { $0.write($1, sites: sites) }
    write(list: task.parentsFrames) { $0.write($1, sites: sites) }
    write(task.awaits, among: SnapshotFormat.dependencies)
    write(task.sleeps)
    write(task.isCancellable)
    write(task.isChild)
    write(task.isTest)
    write(task.isCancelled)
    write(task.takesResults)
    write(list: task.asyncLets) { writer, child in
      writer.write(list: child.frames) { $0.write($1, sites: sites) }
      writer.write(child.isRunning)
    }
  }

  private mutating func write(_ frame: SuspendedTask.Frame, sites: [CodeSite: Int]) {
    write(sites[frame.site] ?? 0)
    write(optionalText: frame.function)
  }
}

extension Root {
  fileprivate var tag: SnapshotFormat.RootTag {
    switch self {
    case .global: .global
    case .unnamedGlobal: .unnamedGlobal
    case .toolchainGlobal: .toolchainGlobal
    case .libraryData: .libraryData
    case .otherMemory: .otherMemory
    case .thread: .thread
    case .runningTask: .runningTask
    case .queuedTask: .queuedTask
    case .mainTask: .mainTask
    case .suspendedTask: .suspendedTask
    case .timer: .timer
    case .repeatedTask: .repeatedTask
    case .dispatchSource: .dispatchSource
    case .observer(.named): .namedObserver
    case .observer(.unnamed), .observer(.withheld): .unnamedObserver
    case .observer(.every): .observerOfEverything
    case .queuedWork: .queuedWork
    case .testRunner: .testRunner
    case .testVariable: .testVariable
    }
  }
}
