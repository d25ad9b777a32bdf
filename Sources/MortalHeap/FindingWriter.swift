import MortalGraph
import MortalReport

/// Runs the rules on a graph, and puts what they find into words.
struct FindingWriter {
  private let leaked: LeakedGraph
  private let leaks: [Leak]

  private var heap: HeapGraph { leaked.heap }

  init(_ heap: HeapGraph) {
    leaked = LeakedGraph(of: heap)
    let cycles = CycleRule.leaks(in: leaked)
    leaks = cycles + UnreachableRule.leaks(in: leaked, besides: cycles)
  }

  /// How many objects had more references than their counts allow, and were left out of the rules.
  var inconsistentObjects: Int { leaked.ownership.inconsistent.count }

  /// The closures that the findings will mention.
  var closureSites: Set<ClosureSite> {
    Set(
      leaks.lazy.flatMap(\.loop).compactMap { heap.labels[Int(heap.labelOfEdge[$0.edge])].closure })
  }

  func findings(closures: [ClosureSite: ClosureDescription], withAddresses: Bool) -> [Finding] {
    let folder = ChainFolder(heap: heap, closures: closures)
    // Leaks that differ only in what the compiler made are one finding.
    var merged: [Finding.Identity: (finding: Finding, groups: [Int])] = [:]
    for leak in leaks {
      let finding = describe(leak, folder: folder)
      merged[finding.identity, default: (finding, [])].groups += leak.groups
    }
    return merged.values.map { finding, groups in
      var finding = finding
      let nodes = leaked.retained(by: groups)
      var totals: [UInt32: (count: Int, bytes: Int)] = [:]
      for node in nodes {
        totals[heap[node].type, default: (0, 0)].count += 1
        totals[heap[node].type, default: (0, 0)].bytes += heap[node].bytes
      }
      finding.count = groups.count
      finding.add(
        totals.map { index, total in
          let type = heap.types[Int(index)]
          return Retained(
            type: type.name, shortType: type.shortName, count: total.count, bytes: total.bytes)
        })
      finding.isToolchain =
        finding.isToolchain && !totals.keys.contains { heap.types[Int($0)].involvesUser }
      if withAddresses { finding.addresses = nodes.map { heap[$0].address }.sorted() }
      return finding
    }
  }

  private func describe(_ leak: Leak, folder: ChainFolder) -> Finding {
    guard !leak.loop.isEmpty else {
      let type = heap.type(of: leak.example)
      return Finding(
        rule: leak.rule, confidence: leak.confidence, names: [type.name],
        chain: [ChainLink(holder: type.name, shortHolder: type.shortName, via: "", phrase: "")],
        fix: "balance each Unmanaged.passRetained or retain() of it with a release, "
          + "and deinitialize raw memory that holds it before freeing that",
        isToolchain: true)
    }
    let chain = Chain(loop: leak.loop, folder: folder)
    var finding = Finding(
      rule: leak.rule, confidence: leak.confidence, names: chain.identity, chain: chain.reported,
      fix: leak.rule == .cycle || chain.links.last?.link.closure != nil
        ? chain.fix
        : "release the reference that is stored in raw memory or as Unmanaged when the work ends; "
          + "deinit cannot, since that reference keeps it from running",
      isToolchain: !chain.links.contains(where: \.link.isUsers))
    finding.loopLength = chain.length
    return finding
  }
}
