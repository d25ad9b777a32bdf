import MortalGraph
import MortalHeapGraph
import MortalRuntime
import MortalSystem

/// The leaked part of a heap, renumbered, with only the edges that may hold something.
///
/// It is divided into groups whose members all reach each other. A *head* is a group that nothing
/// else holds: the cause of a leak, as opposed to what the leak retains.
struct LeakedGraph {
  let heap: HeapGraph
  let ownership: Ownership
  private(set) var links = CompactGraph()
  let groups: StrongComponents
  let heads: [Int]

  /// Whether each group has, or keeps, an instance of one of the user's classes.
  private(set) var leadsToUser: [Bool] = []
  /// The same for a dependency's classes.
  private(set) var leadsToDependency: [Bool] = []

  private var heapNodes: [Node] = []
  private let ranks: NodeSet.Ranks
  private var heapEdges: [UInt32] = []
  /// The `unowned` edges from leaked nodes to each object that has any.
  private var unownedEdges: [Node: Int] = [:]
  /// The strong edges to each object from blocks that are lost themselves, and so are no members.
  private var edgesFromLostBlocks: [Node: Int] = [:]

  init(of heap: HeapGraph) {
    self.heap = heap
    ownership = Ownership(of: heap)
    // Raw memory matters only where a leaked object holds it.
    var members = NodeSet(capacity: heap.links.nodeCount)
    heap.links.search(
      from: ownership.leakedObjects, visited: &members, following: ownership.mayHoldLeak)
    heapNodes = Array(members)
    ranks = NodeSet.Ranks(of: members)
    let blocks = heapNodes.isEmpty ? [] : heap.nodes { $0.kind == .block }
    for block in blocks where !members.contains(block) && !ownership.inUse.contains(block) {
      for edge in heap.links.edges(from: block) where heap.strength(of: edge) == .strong {
        edgesFromLostBlocks[heap.links.target(of: edge), default: 0] += 1
      }
    }

    for node in heapNodes {
      for edge in heap.links.edges(from: node) {
        let target = heap.links.target(of: edge)
        if heap.strength(of: edge) == .unowned, ownership.unexplainedCount(of: target) > 0 {
          unownedEdges[target, default: 0] += 1
        }
        guard ownership.mayHoldLeak(edge) else { continue }
        links.addEdge(to: ranks[target])
        heapEdges.append(UInt32(edge))
      }
      links.finishNode()
    }
    groups = StrongComponents(of: links)
    heads = groups.sources(in: links)
    leadsToUser = groups(leadingTo: heap.types.map(\.isUserClass))
    leadsToDependency = groups(leadingTo: heap.types.map(\.isDependencyClass))
  }

  private func groups(leadingTo isWanted: [Bool]) -> [Bool] {
    var leads = [Bool](repeating: false, count: groups.count)
    guard isWanted.contains(true) else { return leads }
    // A group comes after all the groups that it reaches.
    for group in leads.indices {
      leads[group] = groups.members(of: group).contains { member in
        isWanted[heap.typeIndex(of: heapNode(member))]
          || links.edges(from: member).contains {
            leads[groups.component(of: links.target(of: $0))]
          }
      }
    }
    return leads
  }

  func heapNode(_ node: Node) -> Node { heapNodes[Int(node)] }

  func contains(_ heapNode: Node) -> Bool {
    let position = Int(ranks[heapNode])
    return position < heapNodes.count && heapNodes[position] == heapNode
  }

  /// The number here of a leaked node of the heap.
  func node(_ heapNode: Node) -> Node { ranks[heapNode] }

  /// A group's members, as nodes of the heap.
  func heapNodes(of group: Int) -> [Node] { groups.members(of: group).map(heapNode) }

  func heapHop(_ hop: Hop) -> Hop {
    Hop(source: heapNode(hop.source), edge: Int(heapEdges[hop.edge]))
  }

  func strength(of edge: Int) -> Strength { heap.strength(of: Int(heapEdges[edge])) }

  func label(of edge: Int) -> EdgeLabel { heap.label(of: Int(heapEdges[edge])) }

  func kind(of node: Node) -> NodeType.Kind { heap.kind(of: heapNode(node)) }

  func isUserObject(_ node: Node) -> Bool { heap.isUserObject(heapNode(node)) }

  func isProved(_ group: Int) -> Bool {
    groups.members(of: group).allSatisfy { ownership.proved.contains(heapNode($0)) }
  }

  /// The objects of a group whose counts not even the untyped words inside it could explain.
  func overRetainedMembers(of group: Int) -> [Node] {
    var candidates: [Node: Int] = [:]
    for member in groups.members(of: group) {
      for edge in links.edges(from: member) where strength(of: edge) != .strong {
        candidates[links.target(of: edge), default: 0] += 1
      }
    }
    return groups.members(of: group).filter { member in
      let node = heapNode(member)
      let missing = ownership.unexplainedCount(of: node) + edgesFromLostBlocks[node, default: 0]
      // A word that might be one of the object's `unowned` references explains nothing.
      let hiddenUnowned = max(0, Int(heap[node].unownedCount) - unownedEdges[node, default: 0])
      return missing > 0 && candidates[member, default: 0] - hiddenUnowned < missing
    }
  }

  /// The loops that would be heads if XCTest did not keep its test cases, and what they hold.
  var loopsBehindTestCases: [Int] {
    guard heap.types.contains(where: \.isFromXCTest), heads.contains(where: isKeptByDesign) else {
      return []
    }
    let allHeads = Set(heads)
    // Whether some leak that is not XCTest's keeps the group. Holders come before what they hold.
    var isHeld = [Bool](repeating: false, count: groups.count)
    var loops: [Int] = []
    for group in (0..<groups.count).reversed() {
      let targets = groups.members(of: group).flatMap(links.edges(from:))
        .map { groups.component(of: links.target(of: $0)) }
      let isLoop = targets.contains(group)
      let isHead = allHeads.contains(group)
      guard isHeld[group] || (isLoop || isHead) && !isKeptByDesign(group) else { continue }
      if !isHeld[group], !isHead { loops.append(group) }
      for target in targets { isHeld[target] = true }
    }
    return loops
  }

  private func isKeptByDesign(_ group: Int) -> Bool {
    groups.members(of: group).contains { heap.type(of: heapNode($0)).isFromXCTest }
  }

  /// The heap nodes that some groups keep alive, their own members included.
  func retained(by owners: [Int]) -> [Node] {
    var visited = NodeSet(capacity: links.nodeCount)
    var nodes: [Node] = []
    links.search(
      from: owners.lazy.flatMap(groups.members(of:)), visited: &visited, following: { _ in true },
      visit: { nodes.append(heapNode($0)) })
    return nodes
  }
}
