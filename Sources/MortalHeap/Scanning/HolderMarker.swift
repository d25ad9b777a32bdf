import MortalGraph
import MortalProcess

/// Recognises the timers, dispatch sources and observers in a graph, by the tables in `Frameworks` and `RuntimeLayout`.
struct HolderMarker {
  private(set) var graph: HeapGraph
  /// Whether some notification centre keeps its observers in a way that is not in the table.
  private(set) var hasUnknownObservers = false

  private let reflection: Reflection
  private let table: BlockTable
  private let rounding: Rounding
  private let images: [Range<Address>]
  private var variants: [NodeType: UInt32] = [:]
  private var sourceKinds: [Address: Holder?] = [:]

  private var memory: FrozenMemory { reflection.memory }

  init(_ graph: consuming HeapGraph, inventory: BlockInventory, reflection: Reflection) {
    self.graph = graph
    self.reflection = reflection
    table = inventory.table
    rounding = inventory.rounding
    images = reflection.images.map(\.range).merged()
  }

  mutating func markAll() {
    func isTimer(_ type: NodeType) -> Bool {
      type.lineage.last { $0 != "NSObject" } == Frameworks.timer && !type.isUserClass
    }
    func isCenter(_ type: NodeType) -> Bool {
      type.lineage.last { $0 != "NSObject" } == Frameworks.notificationCenter
    }
    for node in graph.nodes(where: { $0 == .raw || isTimer($0) || isCenter($0) }) {
      if graph[node].type == ShapeCatalog.rawType {
        markDispatchSource(node)
      } else if isTimer(graph.type(of: node)) {
        markTimer(node)
      } else if isCenter(graph.type(of: node)) {
        markObservers(of: node)
      }
    }
  }

  /// Dispatch keeps a record of each source, which begins with its kind and its owner's complement.
  private mutating func markDispatchSource(_ node: Node) {
    guard let block = bytes(of: node),
      let start = RuntimeLayout.Dispatch.sourceRecordOffsets.first(where: {
        sourceKind(block.word(at: $0)) != nil
      })
    else { return }
    let holder = sourceKind(block.word(at: start))
    change(node) { $0.holder = holder }
    if let source = table.index(containing: ~block.word(at: start + 8)) {
      change(Node(source)) { $0.mark = .handle }
    }
    for handler in targets(of: node) where graph.kind(of: handler) == .raw && handler != node {
      guard let size = bytes(of: handler)?.count,
        rounding.explains(size, asking: RuntimeLayout.Dispatch.workSize)
      else { continue }
      let blocks = targets(of: handler).filter { graph.kind(of: $0) == .block }
      for part in blocks + [handler] { change(part) { $0.mark = .part } }
      // A sleep starts a second task, which its timer holds and which wakes the first.
      for waker in targets(of: handler)
      where graph.type(of: waker).holder?.isWaitingTask == false && blocks.isEmpty {
        change(waker) { $0.holder = nil }
        change(node) { $0.holder = Holder(.dispatchSource, Frameworks.sleepTimer) }
      }
    }
  }

  private mutating func sourceKind(_ address: Address) -> Holder? {
    guard images.covers(address) else { return nil }
    if let known = sourceKinds[address] { return known }
    let name = memory.word(at: address).flatMap { memory.string(at: $0, limit: 32) }
    let holder = name.flatMap { Frameworks.dispatchSources[$0] }.map { Holder(.dispatchSource, $0) }
    // Its second word has the kernel's filter, which is a small negative number.
    let isKind = memory.load(Int8.self, at: address &+ 8).map { (-32..<0).contains($0) } == true
    sourceKinds[address] = .some(isKind ? holder : nil)
    return isKind ? holder : nil
  }

  /// Core Foundation's timer has its interval a little before its pointer back to Foundation's.
  private mutating func markTimer(_ node: Node) {
    let intervals = targets(of: node).compactMap(bytes(of:)).compactMap { inner in
      stride(from: 64, to: min(inner.count, 512), by: 8).reversed().first {
        inner.word(at: $0) == graph[node].address
      }
      .flatMap { inner.value(Double.self, at: $0 - RuntimeLayout.timerIntervalDistance) }
    }
    change(node) {
      $0.holder = Holder(
        .timer, intervals.contains { $0 > 0 } ? "a repeating timer" : Frameworks.oneShotTimer)
    }
  }

  /// A notification centre has a dictionary from each name to a dictionary of its observers.
  private mutating func markObservers(of center: Node) {
    let dictionaries = targets(of: center).filter {
      graph.type(of: $0).shortName.hasPrefix("Dictionary<")
    }
    for names in dictionaries {
      let type = graph.type(of: names).shortName
      if let layout = RuntimeLayout.observers.first(where: { type.hasPrefix($0.typeName) }) {
        return markObservers(in: names, layout: layout)
      }
    }
    if !dictionaries.isEmpty { hasUnknownObservers = true }
  }

  private mutating func markObservers(in names: Node, layout: RuntimeLayout.Observers) {
    guard let storage = bytes(of: names), let scale = storage.value(UInt8.self, at: 32), scale < 24
    else { return }
    let keys = storage.word(at: 48)
    let values = storage.word(at: 56)
    for bucket in 0..<1 << Int(scale)
    where storage.word(at: 64 + bucket / 64 * 8) >> (bucket % 64) & 1 != 0 {
      guard let value = memory.word(at: values.offset(by: 8 * bucket)),
        let observers = table.index(containing: value),
        let key = memory.bytes(
          at: keys.offset(by: layout.keyStride * bucket), count: layout.keyStride)
      else { continue }
      let subject =
        hasName(key, layout: layout) ? name(in: key) ?? "a notification" : "every notification"
      change(Node(observers)) { $0.holder = Holder(.observer, "an observer of " + subject) }
    }
  }

  private func hasName(_ key: UnsafeRawBufferPointer, layout: RuntimeLayout.Observers) -> Bool {
    guard let offset = layout.boxedType else { return key.word(at: 8) != 0 }
    let boxed = reflection.type(ofMetadata: key.word(at: offset)).arguments.first
    return boxed?.declaration?.simpleName == "Name"
  }

  /// Reads a string only if it is short or a literal. One that was built at run time may be data.
  private func name(in string: UnsafeRawBufferPointer) -> String? {
    let (flags, count) = (string[15], Int(string.word(at: 0) & 0xffff))
    let text =
      flags & 0x20 != 0
      ? string.slice(0, Int(flags & 15))
      : flags & 0x80 != 0
        ? memory.bytes(at: string.word(at: 8) & EdgeScanner.pointerMask &+ 32, count: count) : nil
    return text.map { String(decoding: $0, as: UTF8.self) }
  }

  private func bytes(of node: Node) -> UnsafeRawBufferPointer? {
    node < table.blocks.count
      ? memory.bytes(at: graph[node].address, count: table.blocks[Int(node)].size) : nil
  }

  private func targets(of node: Node) -> [Node] {
    graph.links.edges(from: node).map(graph.links.target(of:))
  }

  private mutating func change(_ node: Node, _ edit: (inout NodeType) -> Void) {
    var type = graph.type(of: node)
    edit(&type)
    if variants[type] == nil {
      variants[type] = UInt32(graph.types.count)
      graph.types.append(type)
    }
    graph.entries.records[Int(node)].type = variants[type] ?? 0
  }
}
