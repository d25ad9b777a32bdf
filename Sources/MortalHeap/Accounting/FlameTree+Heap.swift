import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

extension WholeHeap {
  /// Each node under the one that alone keeps it alive.
  var dominators: DominatorTree {
    DominatorTree(refining: tree, of: heap.links) { [retention] hop in
      guard retention.holds(hop), !retention.isAnonymous(hop) else { return false }
      // A stale word in memory that is in use does not hold a leak.
      return retention.leadsToUsedNode(hop) || !retention.ownership.inUse.contains(hop.source)
    }
  }
}

extension MemoryTrees {
  package init(of snapshot: HeapSnapshot) {
    self.init(
      byHolder: FlameTree(holdersIn: snapshot), allocations: [Allocation](everythingIn: snapshot))
  }
}

extension FlameTree {
  /// Sorts every live block under its holders.
  package init(holdersIn snapshot: HeapSnapshot) {
    var builder = HolderTreeBuilder(
      WholeHeap(snapshot.graph),
      code: snapshot.lookUpCode(Set(snapshot.graph.labels.compactMap(\.closure))))
    self = builder.build()
  }
}

private struct HolderTreeBuilder {
  /// What decides a node's frame.
  private struct Step: Hashable {
    let parent: Int?
    let type: Int
    /// That of the edge from its dominator, if there is one.
    let label: Int?
  }

  /// Deeper blocks are counted in the last frame.
  private static let deepestFrame = 100

  private let whole: WholeHeap
  private let heap: HeapGraph
  private let code: CodeDescriptions
  private var tree = FlameTree()
  private var frameOfStep: [Step: Int] = [:]

  init(_ whole: WholeHeap, code: CodeDescriptions) {
    self.whole = whole
    heap = whole.heap
    self.code = code
  }

  mutating func build() -> FlameTree {
    let dominators = whole.dominators
    let parts = BlockParts(of: whole)
    var frameOfNode = [UInt32](repeating: 0, count: heap.links.nodeCount)
    // Neighbours in the tree are often alike, and this saves hashing for them.
    var last: (step: Step, frame: Int)?
    for node in whole.tree.order {
      let dominator = dominators.dominator(of: node)
      let arrival = whole.tree.arrival(at: node)
      let step = Step(
        parent: dominator.map { Int(frameOfNode[Int($0)]) } ?? heading(for: node, in: parts[node]),
        type: heap.typeIndex(of: node),
        label: arrival.flatMap { $0.source == dominator ? heap.labelIndex(of: $0.edge) : nil })
      let frame = last.flatMap { $0.step == step ? $0.frame : nil } ?? frame(for: step)
      last = (step, frame)
      frameOfNode[Int(node)] = UInt32(frame)
      if heap[node].bytes > 0 { tree.add(count: 1, bytes: heap[node].bytes, to: frame) }
    }
    for gap in heap.use.untouched {
      tree.add(count: 0, bytes: -gap.bytes, to: Int(frameOfNode[Int(gap.node)]))
    }
    return tree
  }

  /// The frame above a node that nothing dominates; `nil` for a root.
  private mutating func heading(for node: Node, in part: MemoryAccount.Part) -> Int? {
    guard whole.tree.arrival(at: node) == nil else {
      return tree.frame(named: "kept by several holders", under: nil)
    }
    guard heap.root(at: node) == nil else { return nil }
    let isLeaked = part == .swiftObjects && !whole.retention.ownership.inUse.contains(node)
    return tree.frame(named: isLeaked ? "leaked objects" : part.title, under: nil)
  }

  private mutating func frame(for step: Step) -> Int {
    if let known = frameOfStep[step] { return known }
    let name = name(of: step)
    let above =
      step.parent.map { Array(sequence(first: $0) { [tree] in tree.frames[$0].parent }) } ?? []
    // The members of a list or a tree are one frame, however deep they lie.
    let repeated =
      above.count >= Self.deepestFrame ? above.first : above.first { tree.frames[$0].name == name }
    let frame = repeated ?? tree.frame(named: name, under: step.parent)
    frameOfStep[step] = frame
    return frame
  }

  /// As in `sessions: Dictionary<Int, Session>`.
  private func name(of step: Step) -> String {
    let type = heap.types[step.type]
    if let root = type.root, step.parent == nil { return root.shortTitle }
    let label = step.label.map { heap.labels[$0] }
    var subject =
      type.role == .frames
      ? "frames" : type.mark == .finishedChild ? "finished Task" : type.shortValueName
    if type.kind == .carrier, let closure = label?.closure.flatMap({ code[$0] }) {
      subject = closure.title
    }
    let property = label?.field.names ?? ""
    return property.isEmpty ? subject : "\(property): \(subject)"
  }
}
