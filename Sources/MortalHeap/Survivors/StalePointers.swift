import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalRuntime

/// Where a word may point at a tracked object only because a test, or its check, once handled it.
enum StalePointers {
  /// On any stack, in memory that nothing owns, in the untyped parts of Swift Testing's objects,
  /// and in any task but one that is suspended in the code under test.
  case anywhere
  /// In the tasks that run none of the user's code.
  case inTheTestRunner

  /// Whether any untyped word of a node of this type may be stale.
  fileprivate func mayLie(in type: NodeType) -> Bool {
    guard let root = type.root else { return self == .anywhere && type.isFromSwiftTesting }
    let isTest = root.suspendedTask?.isTest == true
    return switch root.kind {
    case .idleThread: true
    case .stack: self == .anywhere
    case .task where self == .anywhere: root.site == nil || isTest
    case .task: root.site == nil && isTest
    default: false
    }
  }
}

extension HeapGraph {
  /// The graph with no stale pointers, and with no edges out of the records of tracked objects.
  func without(_ stale: StalePointers) -> HeapGraph {
    let isRecord = types.map(\.isFromOwnChecks)
    let isDoubted = types.map(stale.mayLie)
    let isUsers = types.map { $0.involvesUser && $0.root == nil }
    let isPlainInstance = types.map { $0.kind == .instance && $0.root == nil }
    let unexplained = unexplainedObjects
    let sources = memoryOfSources
    let unowned = stale == .anywhere ? unownedMemory : NodeSet(capacity: links.nodeCount)

    return keepingEdges { hop in
      let sourceType = typeIndex(of: hop.source)
      if isRecord[sourceType] { return false }
      if strength(of: hop.edge) == .strong { return true }
      if isDoubted[sourceType] { return false }

      let target = target(of: hop)
      if self[target].strongCount > 0, !unexplained.contains(target) { return false }
      let targetType = typeIndex(of: target)
      if sources.contains(hop.source) {
        return !isUsers[targetType] && !isPlainInstance[targetType]
      }
      guard unowned.contains(hop.source) else { return true }
      // A library's globals do hold its own objects.
      return !isUsers[targetType] && (!isPlainInstance[targetType] || types[sourceType].root != nil)
    }
  }

  /// The objects that something other than a typed reference holds.
  private var unexplainedObjects: NodeSet {
    var rest = entries.records.map { Int($0.strongCount) }
    for edge in labelOfEdge.indices where strength(of: edge) == .strong {
      rest[Int(links.target(of: edge))] -= 1
    }
    var objects = NodeSet(capacity: links.nodeCount)
    for node in links.nodes where rest[Int(node)] > 0 { objects.insert(node) }
    return objects
  }

  /// Dispatch's sources and their handlers, which hold objects only through blocks.
  private var memoryOfSources: NodeSet {
    let largestHandler = Block.cost(ofRequest: RuntimeLayout.Dispatch.workSize)
    var memory = NodeSet(capacity: links.nodeCount)
    for source in nodes(where: { $0.root?.kind == .dispatchSource }) {
      memory.insert(source)
      for part in targets(of: source)
      where kind(of: part) == .raw && self[part].bytes <= largestHandler {
        memory.insert(part)
      }
    }
    return memory
  }

  /// The raw memory that keeps the words of its earlier tenants, and has no business with the
  /// user's objects.
  private var unownedMemory: NodeSet {
    var memory = NodeSet(capacity: links.nodeCount)
    for node in nodes(where: { $0 == .raw || $0.root?.kind == .library }) { memory.insert(node) }
    for owner in nodes(where: \.involvesUser) {
      for edge in links.edges(from: owner) where strength(of: edge) == .unsafe {
        memory.remove(links.target(of: edge))
      }
    }
    return memory
  }
}
