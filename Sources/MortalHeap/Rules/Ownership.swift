import MortalGraph

/// Decides which nodes are leaked, in two independent ways.
///
/// *Counting* needs no roots. If typed strong edges explain an object's whole reference count, and
/// the same is true of everything that leads to it, then nothing else can hold it. *Tracing* finds
/// what no root reaches, following every word that might be a pointer.
struct Ownership {
  /// Objects that only each other's strong references keep alive.
  private(set) var proved: NodeSet
  /// Swift objects that are proved leaked or that no root reaches, in order.
  private(set) var leakedObjects: [Node] = []
  /// Nodes that are not leaked.
  private(set) var inUse: NodeSet
  /// Objects with more strong edges than their count, as when a thread was stopped in mid-change.
  private(set) var inconsistent: [Node] = []

  private let graph: HeapGraph
  private var strongEdges: [UInt32]

  init(of graph: HeapGraph) {
    self.graph = graph
    let links = graph.links
    let strengths = graph.labels.map(\.strength)
    func strength(_ edge: Int) -> Strength { strengths[Int(graph.labelOfEdge[edge])] }

    strongEdges = Array(repeating: 0, count: links.nodeCount)
    for edge in 0..<links.edgeCount where strength(edge) == .strong {
      strongEdges[Int(links.target(of: edge))] += 1
    }

    var held = NodeSet(capacity: links.nodeCount)
    let heldFromOutside = links.nodes.lazy.filter { [strongEdges] in
      graph[$0].strongCount == 0 || graph[$0].strongCount != strongEdges[Int($0)]
    }
    links.search(from: heldFromOutside, visited: &held) { strength($0) == .strong }
    // A thread that was stopped in mid-change may own a reference that an edge still shows too.
    let busy = graph.roots.filter {
      graph.types[Int(graph[$0].type)].holder?.traits.contains(.isBusy) == true
    }
    links.search(from: busy.lazy.flatMap(links.edges(from:)).map(links.target(of:)), visited: &held)
    { strength($0) == .strong }
    proved = NodeSet(capacity: links.nodeCount)
    for node in links.nodes {
      if !held.contains(node) { proved.insert(node) }
      let count = graph[node].strongCount
      if count > 0, strongEdges[Int(node)] > count { inconsistent.append(node) }
    }

    // A proof outweighs a stale word, so tracing does not enter what counting has settled.
    inUse = proved
    links.search(from: graph.roots + inconsistent, visited: &inUse) { strength($0).keepsInUse }
    for node in links.nodes {
      if proved.contains(node) { inUse.remove(node) }
      if !inUse.contains(node), graph.kind(of: node).isSwiftObject { leakedObjects.append(node) }
    }
  }

  /// How many of an object's strong references no typed edge accounts for.
  func unexplainedCount(of node: Node) -> Int {
    max(0, Int(graph[node].strongCount) - Int(strongEdges[Int(node)]))
  }

  /// Whether an edge may be why its target, a leaked node, has not been freed.
  func mayHoldLeak(_ edge: Int) -> Bool {
    let target = graph.links.target(of: edge)
    guard !inUse.contains(target) else { return false }
    return switch graph.strength(of: edge) {
    case .strong: true
    case .weak, .unowned: false
    case .unsafe, .guessed:
      !graph.kind(of: target).isSwiftObject || unexplainedCount(of: target) > 0
    }
  }
}
