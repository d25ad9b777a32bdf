import MortalHeapGraph
import MortalReport
import MortalRuntime

/// Puts what no root keeps into words, with one finding for each link to break.
struct LeakWriter {
  private let writer: FindingWriter
  private let folder: ChainFolder

  private var heap: HeapGraph { writer.heap }

  init(_ writer: FindingWriter) {
    self.writer = writer
    folder = writer.folder
  }

  func findings(for leaks: [Leak], in leaked: LeakedGraph) -> [Finding] {
    let totals = RetainedTotals(of: leaks.map(\.groups), in: leaked)
    var findings = leaks.map(draft(for:)).joinedByCause { positions in
      let addresses = writer.addresses(
        of: leaked.retained(by: positions.flatMap { leaks[$0].groups }))
      var memory = writer.memory(totals.tally(of: positions), addresses: addresses)
      // A leak may keep what other tests have made, and is no fault of theirs.
      let members = positions.lazy.flatMap { leaks[$0].groups }.flatMap(leaked.groups.members(of:))
      memory.tests = writer.tests(behind: StackTally(of: members.map(leaked.heapNode), in: heap))
      return memory
    }
    for position in findings.indices where findings[position].isToolchain {
      let finding = findings[position]
      // XCTest means to keep its test cases.
      let isMeant = finding.retained.contains { $0.type.hasPrefix(Toolchain.xcTest + ".") }
      findings[position].growsWithUse = finding.count >= UnreachableRule.manyCopies && !isMeant
      findings[position].fix = LeakAdvice.fix(forToolchainLeakOf: finding.retained)
    }
    return findings
  }

  private func draft(for leak: Leak) -> Draft {
    let loops = loops(of: leak)
    let type = heap.type(of: leak.example)
    let isUsers =
      loops.first?.isUsers ?? (type.isUserClass || type.kind == .carrier && type.involvesUser)

    // Someone else's leak becomes the user's if it keeps something of theirs.
    var draft: Draft
    if !isUsers, !type.isFromXCTest, let path = pathToUser(of: leak) {
      draft = self.draft(for: leak, leadingToUserBy: path)
    } else if let loop = loops.first {
      draft = self.draft(for: leak, around: loop)
      draft.finding.isToolchain = loop.isToolchains
    } else {
      var alone = folder.link(from: leak.example).reported
      alone.phrase = ""
      draft = Draft(
        finding: finding(
          for: leak, names: [type.name], chain: Chain([alone], shape: .fromLostObject),
          fix: LeakAdvice.lostObject),
        count: leak.groups.count, cause: .init(links: [], ending: type.genericName))
      draft.finding.isToolchain = !isUsers && !type.isDependencyClass
    }
    if !isUsers { acceptFormerNames(of: leak, in: &draft.finding) }
    add(loops, of: leak, to: &draft.finding)
    return draft
  }

  private func finding(for leak: Leak, names: [String], chain: Chain, fix: Fix) -> Finding {
    Finding(
      rule: leak.rule, confidence: leak.confidence, names: names, chain: chain, fix: fix,
      doubt: leak.doubt)
  }

  // MARK: Loops

  /// The loop to show, and then the others, the shortest first.
  private func loops(of leak: Leak) -> [FoldedChain] {
    guard !leak.loop.isEmpty else { return [] }
    var shown = FoldedChain(loop: leak.loop, folder: folder)
    let tables = Set(leak.loop.map(\.source).filter { heap.type(of: $0).isHashTable })
    let others = leak.otherLoops.map { (hops: $0, folded: FoldedChain(loop: $0, folder: folder)) }
      .sorted { $0.folded.comesBefore($1.folded) }
    let all = [shown] + others.map(\.folded)
    for (hops, other) in others where other.isUsers {
      // The entries of a dictionary have no order of their own, so names choose among them.
      let isRival = hops.contains { tables.contains($0.source) } && other.comesBefore(shown)
      if isRival || !shown.isUsers { shown = other }
    }
    return [shown] + all.sorted { $0.comesBefore($1) }
  }

  private func draft(for leak: Leak, around loop: FoldedChain) -> Draft {
    let last = loop.links[loop.links.count - 1]
    let fix =
      if loop.isUsers {
        leak.rule == .cycle || last.closure != nil
          ? LeakAdvice.fix(forLoop: loop)
          : Idiom.handovers.fix(given: loop.landmarks) ?? LeakAdvice.loopThroughRawMemory
      } else {
        loop.isToolchains
          ? LeakAdvice.loopThroughRawMemory : LeakAdvice.fix(forForeignLeak: loop, isLoop: true)
      }
    // A closure with no name could be any closure, and some loops leave the choice of link open.
    let isKnownLink =
      last.isUsers && (last.closure == nil || last.closure?.function != nil)
      && !LeakAdvice.isUndecided(loop)
    // A dependency's closure is one cause, whichever subclasses it captures.
    let closures = loop.isUsers ? [] : loop.links.filter { $0.closure?.function != nil }
    let links = isKnownLink ? [last] : closures.isEmpty ? loop.links : closures
    return Draft(
      finding: finding(
        for: leak, names: loop.fingerprintKeys, chain: loop.reportedAsLoop, fix: fix),
      count: leak.groups.count, cause: .init(links: links))
  }

  /// Shows each loop that the fixes so far would leave closed. A baseline may know the leak by any.
  private func add(_ loops: [FoldedChain], of leak: Leak, to finding: inout Finding) {
    guard let shown = loops.first else { return }
    var cut = Set(shown.links.suffix(1).map(LinkIdentity.init))
    for loop in loops.dropFirst() {
      guard loop.isUsers else {
        // A dependency's loop is the same in the findings of all its callers.
        for end in loop.fingerprintKeys.indices {
          finding.accept(formerNames: loop.fingerprintKeys.rotated(toEndAt: end))
        }
        continue
      }
      let alone = draft(for: leak, around: loop).finding
      finding.accept(fingerprintsOf: alone)
      guard leak.rule == .cycle, finding.otherChains.count < FindingWriter.mostOtherChains,
        cut.isDisjoint(with: loop.links.map(LinkIdentity.init))
      else { continue }
      cut.formUnion(loop.links.suffix(1).map(LinkIdentity.init))
      finding.otherChains.append(.init(alone.chain, fix: alone.fix))
    }
  }

  // MARK: Other people's leaks

  private func pathToUser(of leak: Leak) -> FoldedChain? {
    guard leak.pathToUser.isEmpty else { return FoldedChain(path: leak.pathToUser, folder: folder) }
    guard heap.type(of: leak.example).isDependencyClass else { return nil }
    return leak.pathsToClosures.map { FoldedChain(path: $0, folder: folder) }.first {
      $0.links.last?.isUsers == true
    }
  }

  private func draft(for leak: Leak, leadingToUserBy path: FoldedChain) -> Draft {
    let chain = path.reported(as: leak.rule == .cycle ? .fromForeignCycle : .fromLostObject)
    let fix = LeakAdvice.fix(forForeignLeak: path, isLoop: !leak.loop.isEmpty)
    // One callback of the user's is one cause, however a dependency has wrapped it.
    let callback = path.links.first { $0.isUsers && $0.closure?.function != nil }
    let cause = callback.map {
      Draft.Cause(links: [$0], ending: path.links[0].holderType?.genericName ?? "")
    }
    return Draft(
      finding: finding(for: leak, names: path.fingerprintKeys, chain: chain, fix: fix),
      count: leak.groups.count,
      cause: cause ?? .init(links: path.links))
  }

  /// Release 0.1.0 took a dependency's classes for the user's, and so stopped at the first of them.
  private func acceptFormerNames(of leak: Leak, in finding: inout Finding) {
    let type = heap.type(of: leak.example)
    if type.isDependencyClass {
      if leak.loop.isEmpty { finding.accept(formerNames: [type.name]) }
    } else if let first = leak.pathToUser.firstIndex(where: {
      heap.type(of: heap.target(of: $0)).isProgramClass
    }) {
      finding.accept(
        formerNames: FoldedChain(path: Array(leak.pathToUser[...first]), folder: folder)
          .fingerprintKeys)
    }
  }
}
