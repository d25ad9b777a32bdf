import MortalGraph

/// Finds the loop or the holder that keeps a given object.
struct Inquiry {
  struct Reason {
    var cause: Survival.Cause
    var start: Node
    /// From `start` to the object.
    var path: [Hop]
    /// A loop through `start`, if that is what keeps it.
    var loop: [Hop] = []
    /// From the object back to the task that keeps it, if there is a way.
    var wayBack: [Hop] = []
    /// Whether the pointers that were left out might give a better reason.
    var isVague = false

    func sites(in heap: HeapGraph) -> [ClosureSite] {
      (loop + path + wayBack).compactMap { heap.label(of: $0.edge).closure }
        + [heap.type(of: start).holder?.site].compactMap(\.self)
    }
  }

  private let leaked: LeakedGraph
  /// Whether an answer that says little is better than none.
  private let isFinal: Bool
  private var tree: SearchTree
  /// The leaked groups that nothing but their own references keeps.
  private var groupOfMember: [Node: Int] = [:]
  private var loops: [Int: [Hop]] = [:]
  private lazy var chooser = PathChooser(leaked)
  private lazy var finder = PathFinder(graph: heap.links)

  var heap: HeapGraph { leaked.heap }

  init(_ heap: HeapGraph, isFinal: Bool) {
    leaked = LeakedGraph(of: heap)
    self.isFinal = isFinal
    tree = Holdings(of: heap, ownership: leaked.ownership).tree(trustingTypesFirst: true)
    var lost: [Node] = []
    for group in leaked.heads {
      let extra = leaked.isProved(group) ? [] : leaked.overRetainedMembers(of: group)
      if extra.isEmpty {
        let members = leaked.groups.members(of: group).map(leaked.heapNode)
        for member in members { groupOfMember[member] = group }
      }
      lost += extra.map(leaked.heapNode)
    }
    let mayHold = { [leaked] (hop: Hop) in leaked.ownership.mayHoldLeak(hop.edge) }
    tree.grow(from: groupOfMember.keys.sorted(), following: mayHold)
    tree.grow(from: lost, following: mayHold)
  }

  mutating func reason(for object: Node) -> Reason? {
    guard tree.contains(object) else { return nil }
    var path = tree.path(to: object)
    if let group = groupOfMember[path.first?.source ?? object], let loop = loop(in: group) {
      return reason(for: object, keptBy: loop)
    }
    // XCTest keeps each test case for good, so what else leads to one does not matter.
    if let own = path.lastIndex(where: { heap.type(of: $0.source).lineage.contains("XCTestCase") })
    {
      return Reason(cause: .test, start: path[own].source, path: Array(path[own...]))
    }
    if let last = path.lastIndex(where: { heap.type(of: $0.source).isSwiftTestings }) {
      path.removeFirst(last)
      let isGuessed = heap.strength(of: path[0].edge) != .strong
      if isGuessed, let loop = ownLoop(of: object) { return loop }
      return isFinal ? Reason(cause: .test, start: path[0].source, path: path) : nil
    }
    let start = path.first?.source ?? object
    var reason = Reason(cause: cause(at: start), start: start, path: path)
    if mayBeStale(reason), let loop = ownLoop(of: object) { return loop }
    if reason.cause == .dispatchSource, !entersByHandler(path) { return nil }
    reason.isVague = !isFinal && isVague(reason)
    if heap.type(of: start).holder?.isWaitingTask == true, reason.cause == .task {
      reason.wayBack =
        finder.shortestPath(from: object, limit: 8) { [heap] edge in
          let target = heap.links.target(of: edge)
          return heap.strength(of: edge).keepsInUse
            && (target == start
              || heap.kind(of: target).isSwiftObject && heap[target].strongCount > 0)
        } to: {
          $0 == start
        } ?? []
    }
    return reason
  }

  /// Whether a path may begin with a stale word, so that a loop through the object is a surer cause.
  private func mayBeStale(_ reason: Reason) -> Bool {
    guard reason.cause == .task else { return reason.cause == .dispatchSource || isVague(reason) }
    guard let entry = firstObject(on: reason.path) else { return false }
    // The task cannot own an object whose only count a loop has.
    return heap.kind(of: entry) != .instance
      || heap[entry].strongCount == 1 && heap.type(of: entry).holder == nil
  }

  private func isVague(_ reason: Reason) -> Bool {
    let start = heap.type(of: reason.start)
    if reason.cause == .lost { return Toolchain.knownLeak(of: start.name) == nil }
    return start.holder?.kind == .library && reason.cause != .queuedWork
  }

  /// A source keeps objects only through a block or a task. Any other way in is a stale word.
  private func entersByHandler(_ path: [Hop]) -> Bool {
    firstObject(on: path).map(heap.type).map { $0.kind != .instance || $0.holder != nil } ?? true
  }

  private func firstObject(on path: [Hop]) -> Node? {
    path.map { heap.links.target(of: $0.edge) }.first { heap.kind(of: $0) != .raw }
  }

  /// A loop that a stale pointer to one of its blocks has made look as if it were in use.
  private mutating func ownLoop(of object: Node) -> Reason? {
    let loop = finder.shortestLoop(through: object, limit: 24) { [heap] edge in
      let target = heap.type(of: heap.links.target(of: edge))
      // The toolchain's classes retain through `Unmanaged`, but a user's unsafe reference seldom does.
      return heap.strength(of: edge).keepsInUse && target.kind != .raw && target.holder == nil
        && (heap.strength(of: edge) != .unsafe || !target.involvesUser)
    }
    return loop.map { Reason(cause: .cycle, start: object, path: [], loop: $0) }
  }

  private mutating func loop(in group: Int) -> [Hop]? {
    if let known = loops[group] { return known }
    loops[group] = chooser.loop(in: group) { _ in true }
    return loops[group]
  }

  private mutating func reason(for object: Node, keptBy loop: [Hop]) -> Reason {
    if loop.contains(where: { $0.source == object }) {
      return Reason(cause: .cycle, start: object, path: [], loop: loop)
    }
    let mayHold = leaked.ownership.mayHoldLeak
    // A group may have many loops, and the one that matters is the object's own.
    if groupOfMember[object] != nil,
      let own = finder.shortestLoop(through: object, following: mayHold)
    {
      return Reason(cause: .cycle, start: object, path: [], loop: own)
    }
    let instances = loop.map(\.source).filter { heap.kind(of: $0) == .instance }
    let ways = (instances.isEmpty ? [loop[0].source] : instances).prefix(8).compactMap {
      finder.shortestPath(from: $0, following: mayHold) { $0 == object }
    }
    let path = ways.min { $0.count < $1.count } ?? []
    return Reason(cause: .cycle, start: path.first?.source ?? object, path: path, loop: loop)
  }

  private func cause(at start: Node) -> Survival.Cause {
    guard let holder = heap.type(of: start).holder else { return .lost }
    return switch holder.kind {
    case .task where holder.traits.contains(.isTest): .test
    case .task where holder.traits.contains(.isQueued): .queuedWork
    case .task: holder.title == Frameworks.runningTask ? .thread : .task
    case .library where holder.title.hasSuffix(Frameworks.dispatchLibrary): .queuedWork
    case .global, .library: .global
    case .timer: .timer
    case .dispatchSource: .dispatchSource
    case .observer: .observer
    case .stack, .idleThread: .thread
    }
  }
}
