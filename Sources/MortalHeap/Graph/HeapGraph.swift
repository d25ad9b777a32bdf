import MortalGraph
import MortalProcess

/// A heap as a graph of typed blocks and named references. The rules see nothing else.
///
/// It holds names, sizes and edges, and none of the program's data.
struct HeapGraph {
  /// A live block of memory, or with no bytes, a global or a stack.
  struct Entry {
    var address: Address
    /// What it costs the program, with the allocator's overhead.
    var bytes: Int
    /// Its position in `types`.
    var type: UInt32
    /// Its strong reference count; 0 for a block that has none, or that is never freed.
    var strongCount: UInt32
    /// How many `unowned` references point at it.
    var unownedCount: UInt32
  }

  var links = CompactGraph()
  var entries = EntryTable()
  var types: [NodeType] = []
  /// Each edge's position in `labels`.
  var labelOfEdge: [UInt32] = []
  var labels: [EdgeLabel] = []
  /// The nodes that are in use whatever points at them: globals, stacks and unfinished tasks.
  var roots: [Node] = []
  var rootQuality = RootQuality.complete
  /// Whether the program had ended of its own accord, so that none of its code will run again.
  var hasExited = false

  @inline(__always) subscript(node: Node) -> Entry { entries[Int(node)] }

  func type(of node: Node) -> NodeType { types[Int(self[node].type)] }

  func kind(of node: Node) -> NodeType.Kind { types[Int(self[node].type)].kind }

  /// The nodes whose types pass a test, which is put once to each type.
  func nodes(where test: (NodeType) -> Bool) -> [Node] {
    let (passes, records) = (types.map(test), entries.records)
    var nodes: [Node] = []
    for index in records.indices where passes[Int(records[index].type)] {
      nodes.append(Node(index))
    }
    return nodes
  }

  func label(of edge: Int) -> EdgeLabel { labels[Int(labelOfEdge[edge])] }

  func strength(of edge: Int) -> Strength { labels[Int(labelOfEdge[edge])].strength }
}
