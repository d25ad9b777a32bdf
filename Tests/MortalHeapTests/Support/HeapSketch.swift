import MortalGraph
import MortalReport

@testable import MortalHeap

/// Writes a heap by hand. Each object's count is what its strong edges, and any extras, add up to.
struct HeapSketch {
  var hasExited = false

  private let rootQuality: RootQuality
  private var nodes: [(type: NodeType, count: UInt32, unowned: UInt32)] = []
  private var edges: [[(target: Node, label: EdgeLabel)]] = []
  private var roots: [Node] = []
  private var closures: [ClosureSite: ClosureDescription] = [:]

  init(rootQuality: RootQuality = .complete) { self.rootQuality = rootQuality }

  mutating func object(_ name: String, module: String = "App") -> Node {
    let isUsers = module == "App"
    return add(
      NodeType(
        kind: .instance, name: "\(module).\(name)", shortName: name, involvesUser: isUsers,
        isUserClass: isUsers, lineage: [name]))
  }

  mutating func add(_ type: NodeType) -> Node {
    nodes.append((type, 0, 0))
    edges.append([])
    return Node(nodes.count - 1)
  }

  mutating func link(
    _ source: Node, _ path: String, to target: Node, _ strength: Strength = .strong,
    closure: ClosureSite? = nil
  ) {
    let name = String(path.dropFirst().prefix { $0.isLetter })
    var place = name.isEmpty ? Place() : Place().entering(.written(name))
    if path.hasSuffix("]") { place = place.element }
    edges[Int(source)].append(
      (target, EdgeLabel(strength: strength, place: place, closure: closure)))
    if strength == .strong { retain(target) }
  }

  mutating func closure(_ demangled: String, line: Int = 1) -> ClosureSite {
    let site = ClosureSite(function: UInt(closures.count), contextMetadata: 0)
    closures[site] = ClosureDescription(
      function: FunctionName(demangled: demangled),
      location: SourceLocation(file: "A.swift", line: line))
    return site
  }

  /// Adds a count that no typed edge explains.
  mutating func retain(_ node: Node) { nodes[Int(node)].count += 1 }

  mutating func release(_ node: Node) { nodes[Int(node)].count -= 1 }

  mutating func addUnownedCount(to node: Node) { nodes[Int(node)].unowned += 1 }

  /// Adds a global, a stack, a task or a timer. One that is not a root must be linked to from one.
  mutating func holder(
    _ kind: Holder.Kind, _ title: String, _ traits: Holder.Traits = [], isRoot: Bool = true,
    site: ClosureSite? = nil
  ) -> Node {
    var type = kind == .task ? NodeType(.instance, "Task") : .raw
    type.holder = Holder(kind, title, traits: traits)
    type.holder?.site = site
    let node = add(type)
    if isRoot { roots.append(node) }
    return node
  }

  /// Points at a node from a root, which may or may not own it.
  mutating func pointAt(_ node: Node) { roots.append(node) }

  var graph: HeapGraph {
    var graph = HeapGraph(roots: roots, rootQuality: rootQuality, hasExited: hasExited)
    func index<Value: Equatable>(of value: Value, in list: inout [Value]) -> UInt32 {
      if !list.contains(value) { list.append(value) }
      return UInt32(list.firstIndex(of: value) ?? 0)
    }
    for (position, node) in nodes.enumerated() {
      graph.entries.append(
        .init(
          address: UInt(position), bytes: 32, type: index(of: node.type, in: &graph.types),
          strongCount: node.type.kind.isSwiftObject && node.type.holder == nil ? node.count : 0,
          unownedCount: node.unowned))
      for (target, label) in edges[position] {
        graph.links.addEdge(to: target)
        graph.labelOfEdge.append(index(of: label, in: &graph.labels))
      }
      graph.links.finishNode()
    }
    return graph
  }

  var snapshot: HeapSnapshot {
    let program = ProgramSummary(
      name: "App", path: "/App", processID: 1, ending: "", objects: nodes.count, bytes: 0)
    return HeapSnapshot(graph: graph, program: program, memory: MemorySplit(), gaps: [], notes: [])
    {
      [closures] _ in closures
    }
  }

  /// The findings, in which each address is a node's number.
  var findings: [Finding] { FindingWriter(graph).findings(closures: closures, withAddresses: true) }
}

extension Finding {
  var verdict: String { "\(rule.rawValue) \(confidence.rawValue)" }
  var words: [String] { chain.map { "\($0.shortHolder) \($0.phrase)" } }
}
