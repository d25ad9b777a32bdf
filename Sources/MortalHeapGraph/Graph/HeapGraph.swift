import MortalGraph
import MortalImage
import MortalRuntime

/// A heap as a graph of typed blocks and named references. The analyses see nothing else.
///
/// It holds names, sizes and edges, and none of the program's data. A heap has millions of nodes
/// and few types, so a node stores only the position of its type, and an edge that of its label.
@usableFromInline
package struct HeapGraph {
  @usableFromInline package var links: CompactGraph
  @usableFromInline package var entries: EntryTable
  package var types: [NodeType]
  /// Each edge's position in `labels`.
  @usableFromInline package var labelOfEdge: [UInt32]
  package var labels: [EdgeLabel]
  /// The nodes that are in use whatever points at them: globals, stacks and unfinished tasks.
  ///
  /// A timer, a dispatch source or an observer is a ``Root`` too, since paths begin there. But it
  /// is in use only while one of these nodes reaches it.
  package var tracingRoots: [Node]
  package var rootQuality: RootQuality
  /// Whether the program had ended of its own accord, so that none of its code will run again.
  package var hasExited: Bool
  /// Whether a bad access to memory had ended it, as one beyond the end of a stack does.
  package var hasFaulted = false
  /// Whether its types have their roles. Those of older snapshots have none.
  package var hasRoles = true
  package var use = BlockUse()
  /// `nil` unless the program had the agent.
  package var allocations: AllocationRecords?

  package init(
    links: CompactGraph = CompactGraph(), entries: EntryTable = EntryTable(),
    types: [NodeType] = [],
    labelOfEdge: [UInt32] = [], labels: [EdgeLabel] = [], tracingRoots: [Node] = [],
    rootQuality: RootQuality = .complete, hasExited: Bool = false
  ) {
    self.links = links
    self.entries = entries
    self.types = types
    self.labelOfEdge = labelOfEdge
    self.labels = labels
    self.tracingRoots = tracingRoots
    self.rootQuality = rootQuality
    self.hasExited = hasExited
  }

  // MARK: Nodes

  @inlinable @inline(__always) package subscript(node: Node) -> EntryTable.Entry {
    entries[Int(node)]
  }

  /// The position of a node's type in `types`.
  @inlinable @inline(__always) package func typeIndex(of node: Node) -> Int {
    Int(entries.records[Int(node)].type)
  }

  package func type(of node: Node) -> NodeType { types[typeIndex(of: node)] }

  package func kind(of node: Node) -> NodeType.Kind { types[typeIndex(of: node)].kind }

  package func root(at node: Node) -> Root? { types[typeIndex(of: node)].root }

  /// Whether a node is an instance of one of the user's classes.
  package func isUserObject(_ node: Node) -> Bool { types[typeIndex(of: node)].isUserClass }

  /// The nodes whose types pass a test, which is put once to each type.
  package func nodes(where test: (NodeType) -> Bool) -> [Node] {
    let passes = types.map(test)
    guard passes.contains(true) else { return [] }
    var nodes: [Node] = []
    var node: Node = 0
    for record in entries.records {
      if passes[Int(record.type)] { nodes.append(node) }
      node &+= 1
    }
    return nodes
  }

  /// - Complexity: O(nodes).
  package func nodes(at addresses: Set<Address>) -> [Node] {
    addresses.isEmpty ? [] : links.nodes.filter { addresses.contains(self[$0].address) }
  }

  // MARK: Edges

  /// The position of an edge's label in `labels`.
  @inlinable @inline(__always) package func labelIndex(of edge: Int) -> Int {
    Int(labelOfEdge[edge])
  }

  package func label(of edge: Int) -> EdgeLabel { labels[labelIndex(of: edge)] }

  package func strength(of edge: Int) -> Strength { labels[labelIndex(of: edge)].strength }

  @inlinable @inline(__always) package func target(of hop: Hop) -> Node {
    links.target(of: hop.edge)
  }

  package func targets(of node: Node) -> [Node] { links.edges(from: node).map(links.target(of:)) }

  /// The same nodes, with only the edges that pass a test.
  package func keepingEdges(where isKept: (Hop) -> Bool) -> HeapGraph {
    var result = self
    result.links = CompactGraph()
    result.labelOfEdge = []
    for node in links.nodes {
      for edge in links.edges(from: node) where isKept(Hop(source: node, edge: edge)) {
        result.links.addEdge(to: links.target(of: edge))
        result.labelOfEdge.append(labelOfEdge[edge])
      }
      result.links.finishNode()
    }
    return result
  }

  // MARK: Code

  /// All the code that the graph refers to, apart from the stacks of its allocations.
  package var sites: Set<CodeSite> {
    sitesOfTypes.union(labels.compactMap(\.closure))
  }

  /// The declarations of the classes, and the frames of the tasks.
  package var sitesOfTypes: Set<CodeSite> {
    Set(types.flatMap(\.sites) + types.compactMap(\.root).flatMap(\.sites))
  }

  /// The code that a path mentions: its closures, its classes, and the frames of the task at its
  /// start.
  package func sites(on path: [Hop], from start: Node) -> [CodeSite] {
    let closures = path.compactMap { label(of: $0.edge).closure }
    let classes = Set(path.map { typeIndex(of: $0.source) }).flatMap { types[$0].sites }
    return closures + classes + type(of: start).sites + (root(at: start)?.sites ?? [])
  }
}
