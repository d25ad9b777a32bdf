import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Decides which nodes are leaked, in two independent ways.
///
/// *Counting* needs no roots. If typed strong edges explain an object's whole reference count, and
/// the same is true of everything that leads to it, then nothing else can hold it. *Tracing* finds
/// what no root reaches, following every word that might be a pointer.
struct Ownership {
  /// Objects that only each other's strong references keep alive.
  let proved: NodeSet
  /// Swift objects that are proved leaked or that no root reaches, in order.
  let leakedObjects: [Node]
  /// Nodes that are not leaked.
  let inUse: NodeSet
  /// Objects with more strong edges than their count, as when a thread was stopped in mid-change.
  private(set) var inconsistent: [Node] = []

  private let graph: HeapGraph
  private let strongEdges: [UInt32]

  init(of graph: HeapGraph) {
    self.graph = graph
    let links = graph.links
    let records = graph.entries.records
    let labelOfEdge = graph.labelOfEdge
    let isStrong = graph.labels.map { $0.strength == .strong }
    let keepsInUse = graph.labels.map(\.strength.keepsInUse)
    let isObject = graph.types.map(\.kind.isSwiftObject)

    var strongEdges: [UInt32] = []
    strongEdges.reserveHugePages(for: links.nodeCount)
    strongEdges += repeatElement(0, count: links.nodeCount)
    strongEdges.withUnsafeMutableBufferPointer { counts in
      for edge in labelOfEdge.indices where isStrong[Int(labelOfEdge[edge])] {
        counts[Int(links.target(of: edge))] += 1
      }
    }
    self.strongEdges = strongEdges

    // Counting: an object with a count to spare has an unknown owner, and so has all that it holds.
    var heldFromOutside = NodeSet(capacity: links.nodeCount)
    for node in links.nodes {
      let count = records[Int(node)].strongCount
      let edges = strongEdges[Int(node)]
      guard count == 0 || count != edges else { continue }
      heldFromOutside.insert(node)
      if count > 0, edges > count { inconsistent.append(node) }
    }
    // A thread that was stopped in mid-change may own a reference that an edge still shows too.
    for root in graph.tracingRoots where graph.root(at: root)?.isBusyThread == true {
      for edge in links.edges(from: root) { heldFromOutside.insert(links.target(of: edge)) }
    }
    var held = NodeSet(capacity: links.nodeCount)
    var reached = NodeSet(capacity: links.nodeCount)
    let starts = graph.tracingRoots + inconsistent
    func trace(marking reached: inout NodeSet) {
      links.search(from: starts, visited: &reached) { keepsInUse[Int(labelOfEdge[$0])] }
    }
    sideBySide {
      links.search(from: heldFromOutside, visited: &held) { isStrong[Int(labelOfEdge[$0])] }
    } and: {
      trace(marking: &reached)
    }
    proved = held.complement

    // A proof outweighs a stale word, so tracing must not enter what counting has settled.
    if !reached.isDisjoint(with: proved) {
      reached = proved
      trace(marking: &reached)
    }
    inUse = reached.subtracting(proved)
    leakedObjects = inUse.complement.filter { isObject[Int(records[Int($0)].type)] }
  }

  /// How many of an object's strong references no typed edge accounts for.
  func unexplainedCount(of node: Node) -> Int {
    max(0, Int(graph[node].strongCount) - Int(strongEdges[Int(node)]))
  }

  private func isCounted(_ node: Node) -> Bool {
    graph.kind(of: node).isSwiftObject || graph[node].strongCount > 0
  }

  /// Whether an edge may be why its target, a leaked node, has not been freed.
  func mayHoldLeak(_ edge: Int) -> Bool {
    !inUse.contains(graph.links.target(of: edge)) && mayOwn(edge)
  }

  /// Whether an edge is strong, or could be, given its target's count.
  func mayOwn(_ edge: Int) -> Bool {
    let target = graph.links.target(of: edge)
    return switch graph.strength(of: edge) {
    case .strong: true
    case .weak, .unowned: false
    case .unsafe, .guessed:
      !isCounted(target) || unexplainedCount(of: target) > 0
    }
  }
}
