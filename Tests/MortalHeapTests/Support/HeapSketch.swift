import MortalGraph
import MortalReport

@testable import MortalHeap
@testable import MortalHeapGraph
@testable import MortalRuntime

/// Writes a heap by hand. Each object's count is what its strong edges, and any extras, add up to.
struct HeapSketch {
  var hasExited = false

  private let rootQuality: RootQuality
  private var nodes: [(type: NodeType, count: UInt32, unowned: UInt32)] = []
  private var edges: [[(target: Node, label: EdgeLabel)]] = []
  private var roots: [Node] = []
  private var closures: CodeDescriptions = [:]

  init(rootQuality: RootQuality = .complete) { self.rootQuality = rootQuality }

  mutating func object(_ name: String, module: String = "App") -> Node {
    let isUsers = module == "App"
    return add(
      NodeType(
        .instance, name: "\(module).\(name)", shortName: name, involvesUser: isUsers,
        isUserClass: isUsers, lineage: [name]))
  }

  mutating func add(_ type: NodeType) -> Node {
    nodes.append((type, 0, 0))
    edges.append([])
    return Node(nodes.count - 1)
  }

  mutating func link(
    _ source: Node, _ path: String, to target: Node, _ strength: Strength = .strong,
    closure: CodeSite? = nil
  ) {
    let name = String(path.dropFirst().prefix { $0.isLetter })
    var field = name.isEmpty ? FieldPath() : FieldPath().entering(.written(.init(name)))
    if path.hasSuffix("]") { field = field.element }
    edges[Int(source)].append(
      (target, EdgeLabel(strength, at: field, closure: closure)))
    if strength == .strong { retain(target) }
  }

  mutating func closure(_ demangled: String, line: Int = 1) -> CodeSite {
    let site = CodeSite(function: UInt(closures.count), contextMetadata: 0)
    closures[site] = CodeDescription(
      function: FunctionName(demangled: demangled),
      location: SourceLocation(file: "A.swift", line: line))
    return site
  }

  /// Adds a count that no typed edge explains.
  mutating func retain(_ node: Node) { nodes[Int(node)].count += 1 }

  mutating func release(_ node: Node) { nodes[Int(node)].count -= 1 }

  mutating func addUnownedCount(to node: Node) { nodes[Int(node)].unowned += 1 }

  /// Adds a global, a stack, a task or a timer, which is in use.
  mutating func root(_ root: Root) -> Node {
    var type: NodeType = root.kind == .task ? .task : .raw
    type.root = root
    let node = add(type)
    roots.append(node)
    return node
  }

  /// Points at a node from a root, which may or may not own it.
  mutating func pointAt(_ node: Node) { roots.append(node) }

  var graph: HeapGraph {
    var graph = HeapGraph(tracingRoots: roots, rootQuality: rootQuality, hasExited: hasExited)
    func index<Value: Equatable>(of value: Value, in list: inout [Value]) -> UInt32 {
      if !list.contains(value) { list.append(value) }
      return UInt32(list.firstIndex(of: value) ?? 0)
    }
    for (position, node) in nodes.enumerated() {
      graph.entries.append(
        .init(
          address: UInt(position), bytes: 32, type: index(of: node.type, in: &graph.types),
          strongCount: node.type.kind.isSwiftObject && node.type.root == nil ? node.count : 0,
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
  var findings: [Finding] { HeapAnalysis(leaksIn: snapshot, withAddresses: true).findings }
}

extension Finding {
  var verdict: String { "\(rule.rawValue) \(confidence.rawValue)" }
  var words: [String] { chain.words }
}

extension Chain {
  var words: [String] { map { "\($0.shortHolder) \($0.phrase)" } }
}

extension Root {
  static let stack = Root.thread(number: 1, .blocked)

  static func global(_ name: String) -> Root {
    .global(GlobalVariable(module: "App", name: name, isStatic: true))
  }

  /// A suspended task that has no name.
  static func task(
    awaiting dependency: AsyncTask.Dependency? = nil,
    _ change: (inout SuspendedTask) -> Void = { _ in }
  ) -> Root {
    var task = SuspendedTask(awaits: dependency)
    change(&task)
    return .suspendedTask(task)
  }
}
