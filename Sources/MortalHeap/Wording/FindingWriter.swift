import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalReport
import MortalSystem

/// Puts the paths that the rules and the queries found into words.
struct FindingWriter {
  /// More would not be read.
  static let mostOtherChains = 8

  let heap: HeapGraph
  let code: CodeDescriptions
  /// Set if the findings are to say where their memory was allocated.
  var stacks: StackNames?
  var namesTests = false
  private let listsAddresses: Bool
  private let slices: Slices

  init(heap: HeapGraph, code: CodeDescriptions, listsAddresses: Bool) {
    self.heap = heap
    self.code = code
    self.listsAddresses = listsAddresses
    slices = Slices(in: heap)
  }

  var folder: ChainFolder { ChainFolder(heap: heap, code: code) }

  func findings(for paths: [RetainPath]) -> [Finding] {
    paths.map(draft(for:)).joinedByCause { positions in
      let nodes = positions.flatMap { paths[$0].retained }
      var tally = Tally()
      for node in nodes { tally.add(node, in: heap) }
      return memory(tally, addresses: addresses(of: nodes))
    }
  }

  func draft(for path: RetainPath) -> Draft {
    let folded = fold(path.hops, from: path.start)
    var finding = finding(for: path, folded: folded)
    if !path.otherPaths.isEmpty { addOtherPaths(of: path, besides: folded, to: &finding) }

    // The specialisations of a generic type have one cause.
    let isJoined = path.rule == .lingering || path.rule == .dangling
    let cause = Draft.Cause(links: folded.links, ending: end(of: path).genericName)
    return Draft(finding: finding, count: path.count, cause: isJoined ? cause : nil)
  }

  private func fold(_ hops: [Hop], from start: Node) -> FoldedChain {
    FoldedChain(path: hops, from: start, as: heap.root(at: start), folder: folder)
  }

  private func end(of path: RetainPath) -> NodeType {
    heap.type(of: path.hops.last.map(heap.target(of:)) ?? path.start)
  }

  /// The finding for one path, with no count and nothing retained.
  private func finding(for path: RetainPath, folded: FoldedChain) -> Finding {
    let root = heap.root(at: path.start)
    var finding = Finding(
      rule: path.rule, confidence: path.confidence, names: names(of: path, folded: folded),
      chain: chain(folded, of: path), fix: fix(for: path, folded: folded), doubt: path.doubt)
    finding.accept(formerNames: formerNames(of: path))

    // In a stripped build all tasks have the same name, and only what they keep tells them apart.
    if path.rule == .stuckTask, root?.site == nil {
      finding.variant =
        path.hops.map { heap.type(of: heap.target(of: $0)) }.first(where: \.isProgramClass)?.name
    } else if folded.links.count > folded.fingerprintKeys.count {
      finding.variant = folded.links.map(\.fingerprintKey).joined(separator: "\n")
    } else if path.hops.isEmpty, path.rule.isAnswer {
      // A path to a task and the task alone have the same names.
      finding.variant = ""
    }
    if path.rule == .dangling { finding.isToolchain = folded.isToolchains }
    if let place = path.lostAt { finding.isToolchain = place.frame.author == .toolchain }
    return finding
  }

  private func fix(for path: RetainPath, folded: FoldedChain) -> Fix {
    let start = heap.type(of: path.start)
    let advice = PathAdvice(root: start.root, start: start, end: end(of: path), chain: folded)
    var fix = advice.fix(for: path, keeping: landmarks(keptBy: path))
    guard path.rule == .holder || path.rule == .growth else { return fix }
    if end(of: path).mark == .finishedChild, start.root?.kind == .task {
      return advice.task.fix(forPile: .uncollected)
    }
    if let pinning = slices.pinning(among: path.retained) {
      return PathAdvice.fix(forPinning: pinning, or: fix)
    }
    if let callers = start.sites.first.flatMap({ code[$0]?.callers }), !callers.isEmpty {
      fix.hint = PathAdvice.hint(aboutSleepsIn: callers)
    }
    return fix
  }

  /// Only a stuck task is known by all that it keeps.
  private func landmarks(keptBy path: RetainPath) -> Set<Idiom.Landmark> {
    let types =
      path.rule == .stuckTask
      ? Set(path.retained.map(heap.typeIndex(of:))).map { heap.types[$0] } : [end(of: path)]
    return Set(types.map { .type($0.genericName) })
  }

  // MARK: Names

  private func names(of path: RetainPath, folded: FoldedChain) -> [String] {
    let start = folded.fingerprintKeys[0]
    return switch path.rule {
    // How a task holds an object, and which one it holds nearest, differs from build to build.
    case .stuckTask: [start]
    case .taskPile: [start, path.pile?.rawValue ?? ""]
    case .task where path.asyncLet != nil: [start, chain(folded, of: path)[0].holder]
    case .deepDeinit: [chain(folded, of: path)[0].shortHolder]
    case .lostMemory: path.lostAt?.names ?? path.namesBySize
    case .dangling: folded.fingerprintKeys
    default: folded.fingerprintKeys + [end(of: path).name]
    }
  }

  /// The names that release 0.1.0 gave a path. It took the classes and the frames of a dependency
  /// for the user's, and showed the short name of any notification.
  private func formerNames(of path: RetainPath) -> [String] {
    // A baseline that was made with no stacks knows lost memory by its size.
    if path.lostAt != nil { return path.namesBySize }
    var former = path
    if path.rule == .lingering,
      let first = path.hops.firstIndex(where: { heap.type(of: heap.target(of: $0)).isProgramClass })
    {
      former.hops.removeSubrange((first + 1)...)
    }
    var names = names(of: former, folded: fold(former.hops, from: former.start))
    if let root = heap.root(at: path.start) { names[0] = root.formerFingerprintKey }
    return names
  }

  // MARK: Chains

  private func chain(_ folded: FoldedChain, of path: RetainPath) -> Chain {
    let end = end(of: path)
    if path.rule == .deepDeinit, case .deinitialised(let name) = end.mark {
      return Chain(
        [ChainLink(holder: name, shortHolder: name, via: "", phrase: "")], shape: .holderAlone)
    }
    let shape: Chain.Shape =
      switch end.mark {
      case _ where path.isLoop: .loop(length: folded.length)
      case .freed where end.role == nil: .path(target: "freed memory")
      case .deinitialised(let name): .path(target: "a \(name) that is gone")
      case .finishedChild: .path(target: "finished Task")
      default: path.hops.isEmpty ? .holderAlone : .path(target: end.shortValueName)
      }
    var chain = folded.reported(as: shape, blaming: blamedPosition(in: folded, of: path))
    if !path.lostSizes.isEmpty { chain.links[0].shortHolder = "lost raw memory" }
    if let place = path.lostAt { chain.links[0].location = place.frame.location }
    guard path.rule == .task else { return chain }
    let details = end.root.flatMap(folder.details(of:))
    if let position = path.asyncLet, let child = details?.asyncLets[position] {
      return Self.chain(
        of: child,
        titled: child.namingFrame.map { "an async let suspended in \($0.function)" }
          ?? "an async let")
    }
    guard end.mark == .finishedChild else { return chain }
    // Finished tasks have no stack, and so are listed by where their parent waits.
    return Self.chain(
      of: TaskDetails(state: .finished, parent: chain[0].task?.namingFrame),
      titled: "a finished task")
  }

  private func blamedPosition(in folded: FoldedChain, of path: RetainPath) -> Int? {
    switch path.rule {
    // The last link of a stuck task's loop is its continuation. The fix is about what it captures.
    case .stuckTask: folded.links.lastIndex { $0.author == .user && $0.holderType == nil } ?? 0
    case .taskPile: 0
    default: folded.links.lastIndex { $0.author == .user }
    }
  }

  private static func chain(of task: TaskDetails, titled title: String) -> Chain {
    var link = ChainLink(
      holder: title, shortHolder: title, via: "", phrase: "", location: task.namingFrame?.location)
    link.author = task.namingFrame?.author ?? .toolchain
    link.task = task
    return Chain([link], shape: .holderAlone)
  }

  /// Shows each other holder that needs an edit of its own. A baseline may know the finding by any.
  private func addOtherPaths(
    of path: RetainPath, besides shown: FoldedChain, to finding: inout Finding
  ) {
    let others = path.otherPaths.map { hops in
      let other = RetainPath(
        rule: path.rule, confidence: path.confidence, start: hops[0].source, hops: hops, count: 0,
        retained: [])
      return (path: other, folded: fold(hops, from: other.start))
    }
    var cut = Set(shown.links.suffix(1).map(LinkIdentity.init))
    for (other, folded) in others.sorted(by: { $0.folded.comesBefore($1.folded) }) {
      let alone = self.finding(for: other, folded: folded)
      finding.accept(fingerprintsOf: alone)
      guard finding.otherChains.count < Self.mostOtherChains, let last = folded.links.last,
        cut.insert(LinkIdentity(last)).inserted
      else { continue }
      finding.otherChains.append(.init(alone.chain, fix: alone.fix))
    }
  }

  // MARK: Memory

  func memory(_ tally: Tally, addresses: [Address]?) -> RetainedMemory {
    var memory = RetainedMemory(
      tally.byType.map { heap.types[Int($0)].retained(count: $1.count, bytes: $1.bytes) },
      addresses: addresses)
    let totals = tally.byType.values
    memory.allocations = stacks?.allocations(in: tally.byStack).fitted(
      toCount: totals.reduce(0) { $0 + $1.count }, bytes: totals.reduce(0) { $0 + $1.bytes })
    memory.tests = tests(behind: tally.byStack)
    return memory
  }

  /// `nil` unless tests are to be named.
  func tests(behind blocks: @autoclosure () -> StackTally) -> [String]? {
    namesTests ? stacks?.tests(in: blocks()) : nil
  }

  /// `nil` unless the user asked for them.
  func addresses(of nodes: @autoclosure () -> [Node]) -> [Address]? {
    listsAddresses ? nodes().map { heap[$0] }.filter { $0.bytes > 0 }.map(\.address).sorted() : nil
  }
}

extension NodeType {
  func retained(count: Int, bytes: Int) -> Retained {
    Retained(
      type: name, shortType: shortValueName, count: count, bytes: bytes, isUsers: isUserClass)
  }
}
