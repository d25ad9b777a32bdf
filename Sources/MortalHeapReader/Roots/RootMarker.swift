import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalRuntime
import MortalSystem

/// Recognises the timers, dispatch sources and observers in a graph, and makes them roots.
struct RootMarker {
  private typealias DispatchLayout = RuntimeLayout.Dispatch

  // The bounds of the search from a sleep's timer to its task, which passes a few small blocks.
  private static let farthestSleeper = 4
  private static let widestSearch = 16

  private(set) var graph: HeapGraph
  /// Whether some notification centre keeps its observers in a way that is not in the table.
  private(set) var hasUnknownObservers = false

  private let reflection: Reflection
  private let table: BlockTable
  private let rounding: Rounding
  private let images: [Range<Address>]
  /// The types that marking has added to the graph.
  private var addedTypes: [NodeType: UInt32] = [:]
  private var sourceKinds: [Address: DispatchSourceKind?] = [:]

  private lazy var literals = ShortLiterals(in: reflection.images, memory: memory)

  private var memory: FrozenMemory { reflection.memory }

  init(_ graph: consuming HeapGraph, inventory: BlockInventory, reflection: Reflection) {
    self.graph = graph
    self.reflection = reflection
    table = inventory.table
    rounding = inventory.rounding
    images = reflection.images.map(\.range).merged()
  }

  mutating func markAll() {
    markDeadSideTables()
    graph.weakenStaleWordsInRuntimeTables()
    for node in graph.nodes(where: {
      $0 == .raw || $0.isTimer || $0.isNotificationCenter || $0.isRepeatedTask
    }) {
      if graph[node].type == NodeTypeTable.raw {
        markIfDispatchSource(node)
      } else if graph.type(of: node).isTimer {
        markTimer(node)
      } else if graph.type(of: node).isNotificationCenter {
        markObservers(of: node)
      } else if graph.type(of: node).isRepeatedTask {
        change(node) { $0.root = .repeatedTask }
      }
    }
  }

  /// Only a weak reference shows that a block is the side table of an object that is gone.
  private mutating func markDeadSideTables() {
    let isWeak = graph.labels.map { $0.strength == .weak }
    guard isWeak.contains(true) else { return }
    let type = UInt32(graph.types.count)
    graph.types.append(NodeType(mark: .freed, role: .sideTable))
    let links = graph.links
    for (edge, label) in graph.labelOfEdge.enumerated() where isWeak[Int(label)] {
      let target = Int(links.target(of: edge))
      if graph.entries.records[target].type == NodeTypeTable.raw {
        graph.entries.records[target].type = type
      }
    }
  }

  // MARK: Dispatch

  /// Dispatch keeps a record of each source, which points at the source's handlers.
  private mutating func markIfDispatchSource(_ node: Node) {
    guard let block = bytes(of: node) else { return }
    for start in DispatchLayout.sourceRecordOffsets {
      guard let kind = sourceKind(at: block.word(at: start)) else { continue }
      change(node) { $0.root = .dispatchSource(kind) }
      if let source = table.index(containing: ~block.word(at: start + DispatchLayout.sourceOwner)) {
        change(Node(source)) { $0.mark = .handle }
      }
      for handler in graph.targets(of: node) where handler != node && isPieceOfWork(handler) {
        mark(handler: handler, ofSource: node)
      }
      return
    }
  }

  private mutating func mark(handler: Node, ofSource source: Node) {
    let targets = graph.targets(of: handler)
    let blocks = targets.filter { graph.kind(of: $0) == .block }
    for part in blocks + [handler] { change(part) { $0.mark = .part } }
    guard blocks.isEmpty else { return }
    // A sleep starts a second task, which its timer holds and which wakes the first.
    for waker in targets where graph.root(at: waker)?.isWaitingTask == false {
      change(waker) { $0.root = nil }
      let kind: DispatchSourceKind = leadsToSleeper(waker) ? .sleep : .cancelledSleep
      change(source) { type in
        type.root = .dispatchSource(kind)
        if kind == .cancelledSleep { type.sites = [.sleep] }
      }
    }
  }

  /// The waker's closure has a word with the task that sleeps. Cancelling takes the task out of
  /// that.
  private func leadsToSleeper(_ waker: Node) -> Bool {
    var level = [waker]
    for _ in 0..<Self.farthestSleeper {
      let targets = level.flatMap(graph.targets(of:)).filter { $0 != waker }
      if targets.contains(where: {
        graph.root(at: $0)?.suspendedTask != nil || graph.root(at: $0) == .mainTask
      }) {
        return true
      }
      level = Array(
        targets.filter { graph.root(at: $0) == nil && graph.kind(of: $0) != .instance }.prefix(
          Self.widestSearch))
    }
    return false
  }

  private func isPieceOfWork(_ node: Node) -> Bool {
    guard graph.kind(of: node) == .raw, let size = bytes(of: node)?.count else { return false }
    return rounding.explains(size, asking: DispatchLayout.workSize)
  }

  private mutating func sourceKind(at address: Address) -> DispatchSourceKind? {
    guard images.covers(address) else { return nil }
    if let known = sourceKinds[address] { return known }
    let kind = DispatchSourceKind(at: address, in: memory)
    sourceKinds[address] = kind
    return kind
  }

  // MARK: Foundation

  private mutating func markTimer(_ node: Node) {
    let inner = graph.targets(of: node).compactMap(bytes(of:))
    let intervals = inner.compactMap { Self.interval(of: $0, ownedBy: graph[node].address) }
    change(node) { $0.root = .timer(repeats: intervals.contains { $0 > 0 }) }
  }

  /// Core Foundation's timer has its interval a little before its pointer back to Foundation's.
  private static func interval(of timer: UnsafeRawBufferPointer, ownedBy owner: Address) -> Double?
  {
    typealias Layout = RuntimeLayout.Timer
    let offsets = stride(
      from: Layout.ownerOffsets.lowerBound, to: Layout.ownerOffsets.upperBound, by: 8)
    guard let offset = offsets.reversed().first(where: { timer.word(at: $0) == owner }) else {
      return nil
    }
    return timer.value(Double.self, at: offset - Layout.intervalDistance)
  }

  /// A notification centre has a dictionary from each name to a dictionary of its observers.
  private mutating func markObservers(of center: Node) {
    let dictionaries = graph.targets(of: center).filter { graph.type(of: $0).isDictionary }
    for names in dictionaries {
      let type = graph.type(of: names)
      if let layout = RuntimeLayout.observers.first(where: {
        type.isDictionary(keyedBy: $0.keyType)
      }) {
        return markObservers(in: names, layout: layout)
      }
    }
    if !dictionaries.isEmpty { hasUnknownObservers = true }
  }

  private mutating func markObservers(in names: Node, layout: RuntimeLayout.Observers) {
    guard let object = bytes(of: names) else { return }
    let storage = HashTableStorage(dictionary: object, at: graph[names].address)
    let keys = object.slice(storage.keysOffset)
    let values = object.slice(storage.valuesOffset)
    for bucket in storage.buckets ?? 0..<0 where storage.isOccupied(bucket) {
      guard let observers = table.index(containing: values.word(at: 8 * bucket)) else { continue }
      let key = keys.slice(layout.keyStride * bucket, layout.keyStride)
      let observed = notification(for: key, layout: layout)
      change(Node(observers)) { $0.root = .observer(observed) }
    }
  }

  private mutating func notification(
    for key: UnsafeRawBufferPointer, layout: RuntimeLayout.Observers
  )
    -> ObservedNotification
  {
    let hasName =
      if let offset = layout.boxedType {
        reflection.type(ofMetadata: key.word(at: offset)).arguments.first?.declaration?.simpleName
          == "Name"
      } else {
        // An optional string is `nil` if its second word is zero.
        key.word(at: 8) != 0
      }
    guard hasName else { return .every }
    if let name = memory.shortText(in: key) {
      return literals.contains(name) ? .named(name) : .withheld(name)
    }
    return memory.literal(in: key).map { .named($0) } ?? .unnamed
  }

  // MARK: Nodes

  private func bytes(of node: Node) -> UnsafeRawBufferPointer? {
    guard node < table.blocks.count else { return nil }
    let block = table.blocks[Int(node)]
    return memory.bytes(at: block.start, count: block.size)
  }

  /// Gives one node a changed copy of its type.
  private mutating func change(_ node: Node, _ edit: (inout NodeType) -> Void) {
    var type = graph.type(of: node)
    edit(&type)
    let index = addedTypes[type] ?? UInt32(graph.types.count)
    if index == graph.types.count {
      graph.types.append(type)
      addedTypes[type] = index
    }
    graph.entries.records[Int(node)].type = index
  }
}
