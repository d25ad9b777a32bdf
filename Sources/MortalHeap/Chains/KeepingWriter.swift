import MortalGraph
import MortalReport

/// Puts the paths that begin at a holder into words.
struct KeepingWriter {
  let heap: HeapGraph
  let closures: [ClosureSite: ClosureDescription]

  /// The code that the findings for some keepings will mention.
  static func sites(of keepings: [Keeping], in heap: HeapGraph) -> Set<ClosureSite> {
    Set(
      keepings.flatMap { $0.path.compactMap { heap.label(of: $0.edge).closure } }
        + keepings.compactMap { heap.type(of: $0.start).holder?.site })
  }

  /// Keepings that differ only in what the compiler made are one finding.
  func findings(for keepings: [Keeping], withAddresses: Bool) -> [Finding] {
    var merged: [Finding.Identity: (finding: Finding, count: Int, nodes: [Node])] = [:]
    for keeping in keepings {
      let finding = describe(keeping)
      merged[finding.identity, default: (finding, 0, [])].count += keeping.count
      merged[finding.identity]?.nodes += keeping.retained
    }
    return merged.values.map { finding, count, nodes in
      var finding = finding
      finding.count = count
      finding.add(heap.totals(of: nodes))
      if withAddresses {
        finding.addresses = nodes.filter { heap[$0].bytes > 0 }.map { heap[$0].address }.sorted()
      }
      return finding
    }
  }

  /// The finding for one keeping, with no count and nothing retained.
  func describe(_ keeping: Keeping) -> Finding {
    let holder = heap.type(of: keeping.start).holder
    let end = heap.type(
      of: keeping.path.last.map { heap.links.target(of: $0.edge) } ?? keeping.start)
    let chain = Chain(
      path: keeping.path, from: keeping.start, as: holder,
      folder: ChainFolder(heap: heap, closures: closures))
    let isAboutTarget = keeping.rule != .dangling && keeping.rule != .stuckTask
    // How a task holds an object, and which one it holds nearest, differs from build to build.
    let names =
      keeping.rule == .stuckTask
      ? [holder?.identity ?? ""] : chain.identity + (isAboutTarget ? [end.name] : [])
    var finding = Finding(
      rule: keeping.rule, confidence: keeping.confidence, names: names, chain: chain.reported,
      fix: Advice.fix(for: keeping, holder: holder, chain: chain, in: heap))
    finding.doubt = keeping.doubt
    // In a stripped build all tasks have the same name, and only what they keep tells them apart.
    if keeping.rule == .stuckTask, holder?.site == nil {
      let kept = keeping.path.map { heap.type(of: heap.links.target(of: $0.edge)) }
      finding.variant = kept.first(where: \.isUserClass)?.name
    }
    if keeping.rule == .dangling {
      finding.isToolchain = !chain.links.contains(where: \.link.isUsers)
    }
    if keeping.isLoop {
      finding.loopLength = finding.chain.count
    } else if case .gone(let name) = end.mark {
      finding.target = name.isEmpty ? "freed memory" : "a \(name) that is gone"
    } else if !keeping.path.isEmpty {
      finding.target = end.shortName
    }
    return finding
  }
}

extension HeapGraph {
  /// What some nodes come to, by type.
  func totals(of nodes: [Node]) -> [Retained] {
    var totals: [UInt32: (count: Int, bytes: Int)] = [:]
    for node in nodes where self[node].bytes > 0 {
      totals[self[node].type, default: (0, 0)].count += 1
      totals[self[node].type, default: (0, 0)].bytes += self[node].bytes
    }
    return totals.map { types[Int($0)].retained(count: $1.count, bytes: $1.bytes) }
  }
}

extension NodeType {
  func retained(count: Int, bytes: Int) -> Retained {
    Retained(type: name, shortType: shortName, count: count, bytes: bytes, isUsers: isUserClass)
  }
}
