import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Writes a heap in the `.heapsnapshot` format of Chrome's memory panel.
///
/// That is JSON with flat lists of numbers. Chrome reads it as a stream, so the order of its parts
/// matters. The first node is the root, the groups of a ``RootedHeap`` follow, and then the blocks.
package struct ChromeSnapshotWriter {
  /// Positions in the lists of types in `meta`.
  private enum NodeKind: Int {
    case object = 3
    case native = 8
    case synthetic = 9
  }

  private enum EdgeKind: Int {
    case element = 1
    case property = 2
    case weak = 6
  }

  private static let nodeFieldCount = 7
  private static let meta = """
    {"node_fields":["type","name","id","self_size","edge_count","trace_node_id","detachedness"],\
    "node_types":[["hidden","array","string","object","code","closure","regexp","number","native",\
    "synthetic","concatenated string","sliced string","symbol","bigint","object shape"],\
    "string","number","number","number","number","number"],\
    "edge_fields":["type","name_or_index","to_node"],\
    "edge_types":[["context","element","property","internal","hidden","shortcut","weak"],\
    "string_or_number","node"],\
    "trace_function_info_fields":["function_id","name","script_name","script_id","line","column"],\
    "trace_node_fields":["id","function_info_index","count","size","children"],\
    "sample_fields":["timestamp_us","last_assigned_id"],\
    "location_fields":["object_index","script_id","line","column"]}
    """

  private let heap: HeapGraph
  private let rooted: RootedHeap
  private var names: ExportedNames
  private var output: [UInt8] = []
  private var isFirstRow = true

  private var firstBlock: Int { 1 + rooted.groups.count }

  package static func bytes(of snapshot: HeapSnapshot) -> [UInt8] {
    var writer = ChromeSnapshotWriter(
      heap: snapshot.graph, rooted: RootedHeap(snapshot.graph), names: ExportedNames(snapshot))
    writer.writeDocument()
    return writer.output
  }

  private mutating func writeDocument() {
    let nodes = firstBlock + heap.links.nodeCount
    let edges = rooted.groups.reduce(heap.links.edgeCount) { $0 + 1 + $1.starts.count }
    // Generous, since pages that stay untouched cost nothing and growing would copy them all.
    output.reserveCapacity(32 * nodes + 24 * edges + (1 << 20))
    output += #"{"snapshot":{"meta":\#(Self.meta),"node_count":\#(nodes),"#.utf8
    output += #""edge_count":\#(edges),"trace_function_count":0},"#.utf8
    writeList("nodes") { $0.writeNodes() }
    writeList("edges") { $0.writeEdges() }
    for name in ["trace_function_infos", "trace_tree", "samples", "locations"] {
      writeList(name) { _ in }
    }
    let strings = names.strings.map(\.asPlainText.asJSONString).joined(separator: ",\n")
    output += "\n\"strings\":[\(strings)]}\n".utf8
  }

  private mutating func writeList(_ name: String, rows: (inout Self) -> Void) {
    output += "\n\"\(name)\":[".utf8
    isFirstRow = true
    rows(&self)
    output += "],".utf8
  }

  private mutating func writeNodes() {
    writeNode(0, .synthetic, name: names.position(of: ""), bytes: 0, edges: rooted.groups.count)
    for (position, (name, starts)) in rooted.groups.enumerated() {
      writeNode(
        1 + position, .synthetic, name: names.position(of: name), bytes: 0, edges: starts.count)
    }
    for node in heap.links.nodes {
      let bytes = heap[node].bytes
      let kindIfRaw: NodeKind = bytes > 0 ? .native : .synthetic
      writeNode(
        firstBlock + Int(node), heap.kind(of: node).isSwiftObject ? .object : kindIfRaw,
        name: names.name(of: node), bytes: bytes, edges: heap.links.edges(from: node).count)
    }
  }

  private mutating func writeEdges() {
    for position in 1..<firstBlock { writeEdge(.element, position, to: position) }
    for group in rooted.groups {
      for (position, start) in group.starts.enumerated() {
        writeEdge(.element, position, to: firstBlock + Int(start))
      }
    }
    for node in heap.links.nodes {
      var elements = 0
      for edge in heap.links.edges(from: node) {
        let hop = Hop(source: node, edge: edge)
        let target = heap.target(of: hop)
        if let name = names.name(of: hop) {
          writeEdge(rooted.holds(hop) ? .property : .weak, name, to: firstBlock + Int(target))
        } else {
          writeEdge(.element, elements, to: firstBlock + Int(target))
          elements += 1
        }
      }
    }
  }

  private mutating func writeNode(
    _ position: Int, _ kind: NodeKind, name: Int, bytes: Int, edges: Int
  ) {
    beginRow(with: kind.rawValue)
    write(name)
    // Chrome gives odd ids to a program's own objects, and keeps a size in 32 bits.
    write(2 * position + 1)
    write(min(bytes, Int(UInt32.max)))
    write(edges)
    output += ",0,0\n".utf8
  }

  private mutating func writeEdge(_ kind: EdgeKind, _ nameOrIndex: Int, to position: Int) {
    beginRow(with: kind.rawValue)
    write(nameOrIndex)
    write(position * Self.nodeFieldCount)
    output.append(UInt8(ascii: "\n"))
  }

  private mutating func beginRow(with number: Int) {
    if isFirstRow { writeDigits(of: number) } else { write(number) }
    isFirstRow = false
  }

  private mutating func write(_ number: Int) {
    output.append(UInt8(ascii: ","))
    writeDigits(of: number)
  }

  private mutating func writeDigits(of number: Int) {
    if number >= 10 { writeDigits(of: number / 10) }
    output.append(UInt8(ascii: "0") + UInt8(number % 10))
  }
}
