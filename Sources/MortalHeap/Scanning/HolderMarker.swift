import MortalGraph
import MortalProcess

/// Recognises the timers, dispatch sources and observers in a graph, by the table in `Frameworks`.
struct HolderMarker {
  private let memory: FrozenMemory
  private let table: BlockTable
  private let images: [Range<Address>]
  private var graph: HeapGraph
  private var variants: [NodeType: UInt32] = [:]
  private var sourceKinds: [Address: Holder?] = [:]

  static func marking(_ graph: consuming HeapGraph, table: BlockTable, process: FrozenProcess)
    -> HeapGraph
  {
    var marker = Self(
      memory: process.memory, table: table, images: process.images.map(\.range).merged(),
      graph: graph)
    func isTimer(_ type: NodeType) -> Bool {
      type.lineage.last { $0 != "NSObject" } == Frameworks.timer && !type.isUserClass
    }
    func isCenter(_ type: NodeType) -> Bool { type.lineage.last == Frameworks.notificationCenter }
    for node in marker.graph.nodes(where: { $0 == .raw || isTimer($0) || isCenter($0) }) {
      if marker.graph[node].type == ShapeCatalog.rawType {
        marker.markDispatchSource(node)
      } else if isTimer(marker.graph.type(of: node)) {
        marker.markTimer(node)
      } else if isCenter(marker.graph.type(of: node)) {
        marker.markObservers(of: node)
      }
    }
    return marker.graph
  }

  /// Dispatch keeps a record of each source, which begins with its kind and its owner's complement.
  private mutating func markDispatchSource(_ node: Node) {
    guard let block = bytes(of: node),
      let start = Frameworks.dispatchRecordOffsets.first(where: {
        sourceKind(block.word(at: $0)) != nil
      })
    else { return }
    let holder = sourceKind(block.word(at: start))
    change(node) { $0.holder = holder }
    if let source = table.index(containing: ~block.word(at: start + 8)) {
      change(Node(source)) { $0.mark = .handle }
    }
    for handler in targets(of: node) where graph.kind(of: handler) == .raw && handler != node {
      guard bytes(of: handler)?.count == Frameworks.dispatchWorkSize else { continue }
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
      .flatMap { inner.value(Double.self, at: $0 - Frameworks.timerIntervalDistance) }
    }
    change(node) {
      $0.holder = Holder(
        .timer, intervals.contains { $0 > 0 } ? "a repeating timer" : Frameworks.oneShotTimer)
    }
  }

  /// A notification centre has a dictionary from each name to a dictionary of its observers.
  private mutating func markObservers(of center: Node) {
    for names in targets(of: center)
    where graph.type(of: names).shortName.hasPrefix(Frameworks.observersByName) {
      guard let storage = bytes(of: names), let scale = storage.value(UInt8.self, at: 32),
        scale < 24
      else { continue }
      for bucket in 0..<1 << Int(scale)
      where storage.word(at: 64 + bucket / 64 * 8) >> (bucket % 64) & 1 != 0 {
        guard
          let observers = memory.word(at: storage.word(at: 56).offset(by: 8 * bucket)).flatMap(
            table.index(containing:)),
          let key = memory.bytes(at: storage.word(at: 48).offset(by: 16 * bucket), count: 16)
        else { continue }
        let title =
          "an observer of "
          + (key.word(at: 8) == 0 ? "every notification" : name(in: key) ?? "a notification")
        change(Node(observers)) { $0.holder = Holder(.observer, title) }
      }
    }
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
