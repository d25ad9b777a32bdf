import MortalGraph
import MortalReport

/// Runs the rules on a graph, and puts what they find into words.
struct FindingWriter {
  private let leaked: LeakedGraph
  private let leaks: [Leak]
  private let keepings: [Keeping]

  private var heap: HeapGraph { leaked.heap }

  init(_ heap: HeapGraph) {
    leaked = LeakedGraph(of: heap)
    let holdings = Holdings(of: heap, ownership: leaked.ownership)
    let cycles = CycleRule.leaks(in: leaked, awaited: heap.hasExited ? [] : holdings.weaklyAwaited)
    let leaks = cycles + UnreachableRule.leaks(in: leaked, besides: cycles)
    self.leaks = heap.rootQuality == .missing ? leaks.map(Self.doubtingUnlessProved) : leaks
    var keepings = DanglingRule.keepings(in: holdings)
    if !holdings.holders(where: \.isPendingWork).isEmpty {
      let stuck = StuckTaskRule(holdings)
      // With memory that could not be seen, something there may yet resume a task.
      if heap.rootQuality.showsAllWork { keepings += stuck.keepings }
      keepings += LingeringRule(holdings, usable: stuck.usable).keepings
    }
    self.keepings = keepings
  }

  /// Only a proof needs no roots.
  private static func doubtingUnlessProved(_ leak: Leak) -> Leak {
    guard leak.confidence == .probable else { return leak }
    var doubted = leak
    doubted.confidence = .suspect
    doubted.doubt = "memory that could not be read may hold it"
    return doubted
  }

  /// How many objects had more references than their counts allow, and were left out of the rules.
  var inconsistentObjects: Int { leaked.ownership.inconsistent.count }

  /// The closures that the findings will mention.
  var closureSites: Set<ClosureSite> {
    Set(
      leaks.lazy.flatMap { $0.loop + $0.pathToUser }.compactMap {
        heap.labels[Int(heap.labelOfEdge[$0.edge])].closure
      }
    ).union(KeepingWriter.sites(of: keepings, in: heap))
  }

  func findings(closures: [ClosureSite: ClosureDescription], withAddresses: Bool) -> [Finding] {
    let folder = ChainFolder(heap: heap, closures: closures)
    // Leaks that differ only in what the compiler made are one finding.
    var merged: [Finding.Identity: (finding: Finding, groups: [Int])] = [:]
    for leak in leaks {
      var finding = describe(leak, folder: folder)
      finding.doubt = leak.doubt
      merged[finding.identity, default: (finding, [])].groups += leak.groups
    }
    let kept = KeepingWriter(heap: heap, closures: closures).findings(
      for: keepings, withAddresses: withAddresses)
    return kept
      + merged.values.map { finding, groups in
        var finding = finding
        let nodes = leaked.retained(by: groups)
        finding.count = groups.count
        finding.add(heap.totals(of: nodes))
        if withAddresses { finding.addresses = nodes.map { heap[$0].address }.sorted() }
        return finding
      }
  }

  private func describe(_ leak: Leak, folder: ChainFolder) -> Finding {
    let type = heap.type(of: leak.example)
    let loop = leak.loop.isEmpty ? nil : Chain(loop: leak.loop, folder: folder)
    let isUsers =
      loop?.links.contains(where: \.link.isUsers)
      ?? (type.isUserClass || type.kind == .carrier && type.involvesUser)
    let ownFix =
      switch (leak.rule, loop) {
      case (_, nil): Advice.lostObject
      case (.cycle, let loop?): loop.fix
      case (_, let loop?):
        loop.links.last?.link.closure != nil ? loop.fix : Self.rawLoopFix
      }

    // The user cannot mend a leak in the toolchain, but can stop it from keeping anything of theirs.
    if !isUsers, !leak.pathToUser.isEmpty, !Toolchain.keepsByDesign(type) {
      let path = Chain(path: leak.pathToUser, folder: folder)
      let fix = Advice.fix(forToolchainLeak: path, isLoop: loop != nil)
      return Finding(
        rule: leak.rule, confidence: leak.confidence, names: path.identity, chain: path.reported,
        fix: fix)
    }
    let alone = ChainLink(holder: type.name, shortHolder: type.shortName, via: "", phrase: "")
    var finding = Finding(
      rule: leak.rule, confidence: leak.confidence, names: loop?.identity ?? [type.name],
      chain: loop?.reported ?? [alone], fix: ownFix, isToolchain: !isUsers)
    finding.loopLength = loop?.length
    return finding
  }

  private static let rawLoopFix =
    "release the reference that is stored in raw memory or as Unmanaged when the work ends; "
    + "deinit cannot, since that reference keeps it from running"
}
