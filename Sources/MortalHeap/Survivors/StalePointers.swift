import MortalGraph

/// Where a word may point at a tracked object only because a test, or its check, once handled it.
enum StalePointers {
  /// On any stack, in memory that nothing owns, in the untyped parts of Swift Testing's objects, and
  /// in any task but one that is suspended in the code under test.
  case anywhere
  /// In the tasks that run none of the user's code.
  case inTheTestRunner

  fileprivate func mayLie(in holder: Holder) -> Bool {
    switch holder.kind {
    case .idleThread: true
    case .stack: self == .anywhere
    case .task where self == .anywhere: holder.site == nil || holder.traits.contains(.isTest)
    case .task: holder.site == nil && holder.traits.contains(.isTest)
    default: false
    }
  }
}

extension HeapGraph {
  /// The graph with no stale pointers, and with no edges out of the records of tracked objects.
  func without(_ stale: StalePointers) -> HeapGraph {
    let isRecord = types.map { type in
      Toolchain.ownChecks.contains { type.name.hasPrefix($0 + ".") }
    }
    let isDoubted = types.map { type in
      type.holder.map(stale.mayLie) ?? (stale == .anywhere && type.isSwiftTestings)
    }
    let isUsers = types.map { $0.involvesUser && $0.holder == nil }
    let isTyped = labels.map { $0.strength == .strong }
    let isPlainInstance = types.map { $0.kind == .instance && $0.holder == nil }
    let unexplained = unexplainedObjects
    let sources = memoryOfSources
    let doubtedMemory = stale == .anywhere ? unownedMemory : NodeSet(capacity: links.nodeCount)
    var result = self
    result.links = CompactGraph()
    result.labelOfEdge = []
    for node in links.nodes {
      let type = Int(self[node].type)
      for edge in links.edges(from: node) where !isRecord[type] {
        let target = links.target(of: edge)
        if !isTyped[Int(labelOfEdge[edge])] {
          if isDoubted[type] || self[target].strongCount > 0 && !unexplained.contains(target) {
            continue
          }
          let targetType = Int(self[target].type)
          let isDoubtful = doubtedMemory.contains(node)
          if isDoubtful || sources.contains(node), isUsers[targetType] { continue }
          // A library's globals do hold its own objects.
          if isDoubtful && types[type].holder == nil || sources.contains(node),
            isPlainInstance[targetType]
          {
            continue
          }
        }
        result.links.addEdge(to: target)
        result.labelOfEdge.append(labelOfEdge[edge])
      }
      result.links.finishNode()
    }
    return result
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
    var memory = NodeSet(capacity: links.nodeCount)
    for source in nodes(where: { $0.holder?.kind == .dispatchSource }) {
      memory.insert(source)
      for part in links.edges(from: source).map(links.target(of:))
      where kind(of: part) == .raw && self[part].bytes <= RuntimeLayout.Dispatch.workSize + 16 {
        memory.insert(part)
      }
    }
    return memory
  }

  /// The raw memory that keeps the words of its earlier tenants, and has no business with the user's objects.
  private var unownedMemory: NodeSet {
    var memory = NodeSet(capacity: links.nodeCount)
    for node in nodes(where: { $0 == .raw || $0.holder?.kind == .library }) { memory.insert(node) }
    for owner in nodes(where: \.involvesUser) {
      for edge in links.edges(from: owner) where strength(of: edge) == .unsafe {
        memory.remove(links.target(of: edge))
      }
    }
    return memory
  }
}

extension NodeType {
  var isSwiftTestings: Bool { name.hasPrefix("Testing.") }
}
