import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalReport

/// Puts what the rules and the queries found into words.
///
/// Results that differ only in what the compiler made, such as a thunk, become one finding.
struct FindingWriter {
  let heap: HeapGraph
  let code: CodeDescriptions
  let listsAddresses: Bool

  private var folder: ChainFolder { ChainFolder(heap: heap, code: code) }

  func findings(for results: RuleResults) -> [Finding] {
    let described = results.leaks.map { (finding: finding(for: $0), groups: $0.groups) }
    let leaks = Dictionary(grouping: described, by: \.finding.identity).values.map { duplicates in
      let groups = duplicates.flatMap(\.groups)
      return duplicates[0].finding.occurring(
        groups.count, retaining: memory(of: results.leaked.retained(by: groups)))
    }
    return findings(for: results.paths) + leaks
  }

  func findings(for paths: [RetainPath]) -> [Finding] {
    let described = paths.map { (finding: finding(for: $0), path: $0) }
    return Dictionary(grouping: described, by: \.finding.identity).values.map { duplicates in
      let count = duplicates.reduce(0) { $0 + $1.path.count }
      return duplicates[0].finding.occurring(
        count, retaining: memory(of: duplicates.flatMap(\.path.retained)))
    }
  }

  // MARK: Leaks

  private func finding(for leak: Leak) -> Finding {
    func finding(names: [String], chain: Chain, fix: Fix) -> Finding {
      Finding(
        rule: leak.rule, confidence: leak.confidence, names: names, chain: chain, fix: fix,
        doubt: leak.doubt)
    }
    let type = heap.type(of: leak.example)
    let loop = leak.loop.isEmpty ? nil : FoldedChain(loop: leak.loop, folder: folder)
    let isUsers = loop?.isUsers ?? (type.isUserClass || type.kind == .carrier && type.involvesUser)

    // A leak of the toolchain's becomes the user's if it keeps something of theirs.
    if !isUsers, !leak.pathToUser.isEmpty, !type.isFromXCTest {
      let path = FoldedChain(path: leak.pathToUser, folder: folder)
      return finding(
        names: path.fingerprintKeys,
        chain: path.reported(as: leak.rule == .cycle ? .fromToolchainCycle : .fromLostObject),
        fix: LeakAdvice.fix(forToolchainLeak: path, isLoop: loop != nil))
    }

    var result: Finding
    if let loop {
      let canBeWeakened = leak.rule == .cycle || loop.links.last?.closure != nil
      result = finding(
        names: loop.fingerprintKeys, chain: loop.reported(as: .loop(length: loop.loopLength)),
        fix: canBeWeakened ? LeakAdvice.fix(forLoop: loop) : LeakAdvice.loopThroughRawMemory)
    } else {
      let alone = ChainLink(holder: type.name, shortHolder: type.shortName, via: "", phrase: "")
      result = finding(
        names: [type.name], chain: Chain([alone], shape: .fromLostObject),
        fix: LeakAdvice.lostObject)
    }
    result.isToolchain = !isUsers
    return result
  }

  // MARK: Paths

  /// The finding for one path, with no count and nothing retained.
  func finding(for path: RetainPath) -> Finding {
    let root = heap.root(at: path.start)
    let end = heap.type(of: path.hops.last.map(heap.target(of:)) ?? path.start)
    let folded = FoldedChain(path: path.hops, from: path.start, as: root, folder: folder)
    let fix = PathAdvice(root: root, start: heap.type(of: path.start), chain: folded).fix(
      for: path.rule, isLoop: path.isLoop)

    let names: [String] =
      switch path.rule {
      // How a task holds an object, and which one it holds nearest, differs from build to build.
      case .stuckTask: [root?.fingerprintKey ?? ""]
      case .dangling: folded.fingerprintKeys
      default: folded.fingerprintKeys + [end.name]
      }
    var finding = Finding(
      rule: path.rule, confidence: path.confidence, names: names,
      chain: chain(folded, of: path, endingAt: end),
      fix: fix, doubt: path.doubt)
    // In a stripped build all tasks have the same name, and only what they keep tells them apart.
    if path.rule == .stuckTask, root?.site == nil {
      finding.variant = path.hops.map(heap.target(of:)).first(where: heap.isUserObject).map {
        heap.type(of: $0).name
      }
    }
    if path.rule == .dangling { finding.isToolchain = !folded.isUsers }
    return finding
  }

  private func chain(_ folded: FoldedChain, of path: RetainPath, endingAt end: NodeType) -> Chain {
    let links = folded.links.map(\.reported)
    let shape: Chain.Shape =
      switch end.mark {
      case _ where path.isLoop: .loop(length: links.count)
      case .freed: .path(target: "freed memory")
      case .deinitialised(let name): .path(target: "a \(name) that is gone")
      default: path.hops.isEmpty ? .holderAlone : .path(target: end.shortName)
      }
    guard path.rule == .stuckTask else { return Chain(links, shape: shape) }
    // The last link of a stuck task's loop is its continuation. The fix is about what it captures.
    return Chain(links, shape: shape, blaming: links.lastIndex { $0.location != nil } ?? 0)
  }

  // MARK: Memory

  private func memory(of nodes: [Node]) -> RetainedMemory {
    var totals: [UInt32: (count: Int, bytes: Int)] = [:]
    for entry in nodes.lazy.map({ heap[$0] }) where entry.bytes > 0 {
      totals[entry.type, default: (0, 0)].count += 1
      totals[entry.type, default: (0, 0)].bytes += entry.bytes
    }
    let entries = totals.map { heap.types[Int($0)].retained(count: $1.count, bytes: $1.bytes) }
    return RetainedMemory(entries, addresses: addresses(of: nodes))
  }

  /// `nil` unless the user asked for them.
  func addresses(of nodes: [Node]) -> [Address]? {
    listsAddresses ? nodes.map { heap[$0] }.filter { $0.bytes > 0 }.map(\.address).sorted() : nil
  }
}

extension NodeType {
  func retained(count: Int, bytes: Int) -> Retained {
    Retained(type: name, shortType: shortName, count: count, bytes: bytes, isUsers: isUserClass)
  }
}
