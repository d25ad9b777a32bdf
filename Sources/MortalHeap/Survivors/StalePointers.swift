import MortalGraph

/// Where a word may point at a tracked object only because a test, or its check, once handled it.
enum StalePointers {
  /// On any stack, and in any task but one that is suspended in the code under test.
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
    let isRecord = types.map { $0.name.hasPrefix(Toolchain.ownWatch + ".") }
    let isDoubted = types.map { $0.holder.map(stale.mayLie) ?? false }
    let dispatchRecords = dispatchRecords
    var result = self
    (result.links, result.labelOfEdge) = (CompactGraph(), [])
    for node in links.nodes {
      let type = Int(self[node].type)
      for edge in links.edges(from: node) where !isRecord[type] {
        let target = links.target(of: edge)
        if isDoubted[type], strength(of: edge) != .strong { continue }
        if dispatchRecords.contains(node), kind(of: target).isSwiftObject,
          self[target].strongCount > 0
        {
          continue
        }
        result.links.addEdge(to: target)
        result.labelOfEdge.append(labelOfEdge[edge])
      }
      result.links.finishNode()
    }
    return result
  }

  /// A source and its handlers hold objects only through blocks. Their other words are never cleared.
  private var dispatchRecords: NodeSet {
    let isSource = types.map { $0.holder?.kind == .dispatchSource }
    var records = NodeSet(capacity: links.nodeCount)
    for source in links.nodes where isSource[Int(self[source].type)] {
      records.insert(source)
      for part in links.edges(from: source).map(links.target(of:))
      where kind(of: part) == .raw && self[part].bytes <= Frameworks.dispatchWorkSize + 8 {
        records.insert(part)
      }
    }
    return records
  }
}
