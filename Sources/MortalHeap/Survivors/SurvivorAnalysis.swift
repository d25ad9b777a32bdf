import MortalGraph
import MortalHeapGraph
import MortalImage
import MortalSystem

/// Finds the loop or the root that keeps a given object.
///
/// The rules ask whether anything is leaked. Here a check knows already that the object should be
/// gone, so the question is only which of the paths to it is the likeliest reason.
struct SurvivorAnalysis {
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

    func sites(in heap: HeapGraph) -> [CodeSite] {
      heap.sites(on: loop + path + wayBack, from: start)
    }
  }

  /// The most hops that a search follows, back to a task and round a loop. More would not be read.
  private static let longestWayBack = 8
  private static let longestLoop = 24
  /// From how many objects of a loop the way to the survivor is tried.
  private static let mostStarts = 8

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
    tree = RetentionGraph(of: heap, ownership: leaked.ownership).tree(trustingTypesFirst: true)
    var lost: [Node] = []
    for group in leaked.heads {
      let extra = leaked.isProved(group) ? [] : leaked.overRetainedMembers(of: group)
      if extra.isEmpty {
        for member in leaked.heapNodes(of: group) { groupOfMember[member] = group }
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
    if let own = path.lastIndex(where: { heap.type(of: $0.source).isTestCase }) {
      return Reason(cause: .test, start: path[own].source, path: Array(path[own...]))
    }
    if let last = path.lastIndex(where: { heap.type(of: $0.source).isFromSwiftTesting }) {
      path.removeFirst(last)
      let isGuessed = heap.strength(of: path[0].edge) != .strong
      if isGuessed, let loop = ownLoop(of: object) { return loop }
      return isFinal ? Reason(cause: .test, start: path[0].source, path: path) : nil
    }
    let start = path.first?.source ?? object
    var reason = Reason(cause: cause(at: start), start: start, path: path)
    if mayBeStale(reason), let loop = ownLoop(of: object) { return loop }
    if reason.cause == .dispatchSource, !entersByHandler(path) { return nil }
    if isStaleWordOfLibrary(reason) || isStaleWordBehindTest(reason) { return nil }
    reason.isVague = !isFinal && isVague(reason)
    if heap.root(at: start)?.isWaitingTask == true, reason.cause == .task {
      reason.wayBack = wayBack(from: object, to: start)
    }
    return reason
  }

  /// The way through counted objects from an object to the task that keeps it; empty if there is
  /// none.
  private mutating func wayBack(from object: Node, to task: Node) -> [Hop] {
    let heap = heap
    func isFollowed(_ edge: Int) -> Bool {
      let target = heap.links.target(of: edge)
      let isCounted = heap.kind(of: target).isSwiftObject && heap[target].strongCount > 0
      return heap.strength(of: edge).keepsInUse && (target == task || isCounted)
    }
    return finder.shortestPath(from: object, limit: Self.longestWayBack, following: isFollowed) {
      $0 == task
    } ?? []
  }

  /// Whether a path may begin with a stale word, so that a loop through the object is a surer
  /// cause.
  private func mayBeStale(_ reason: Reason) -> Bool {
    guard reason.cause == .task else { return reason.cause == .dispatchSource || isVague(reason) }
    guard let entry = firstObject(on: reason.path) else { return false }
    // The task cannot own an object whose only count a loop has.
    return heap.kind(of: entry) != .instance
      || heap[entry].strongCount == 1 && heap.root(at: entry) == nil
  }

  private func isVague(_ reason: Reason) -> Bool {
    let start = heap.type(of: reason.start)
    if reason.cause == .lost { return start.knownLeak == nil }
    return start.root?.kind == .library && reason.cause != .queuedWork
  }

  /// A library reaches the user's objects through its own, and never points right at one.
  private func isStaleWordOfLibrary(_ reason: Reason) -> Bool {
    heap.root(at: reason.start)?.kind == .library && reason.cause != .queuedWork
      && firstObject(on: reason.path).map(heap.isUserObject) == true
  }

  /// A test's variable lies in its frames. Other raw memory that those point at is the runtime's
  /// tables.
  private func isStaleWordBehindTest(_ reason: Reason) -> Bool {
    let blocks = reason.path.map(heap.target(of:)).prefix { heap.kind(of: $0) == .raw }
    return reason.cause == .test && blocks.contains { heap.type(of: $0).mark == nil }
  }

  /// A source keeps objects only through a block or a task. Any other way in is a stale word.
  private func entersByHandler(_ path: [Hop]) -> Bool {
    firstObject(on: path).map(heap.type).map { $0.kind != .instance || $0.root != nil } ?? true
  }

  private func firstObject(on path: [Hop]) -> Node? {
    path.map(heap.target(of:)).first { heap.kind(of: $0) != .raw }
  }

  /// A loop that a stale pointer to one of its blocks has made look as if it were in use.
  private mutating func ownLoop(of object: Node) -> Reason? {
    let loop = finder.shortestLoop(through: object, limit: Self.longestLoop) { [heap] edge in
      let target = heap.type(of: heap.links.target(of: edge))
      // The toolchain's classes retain through `Unmanaged`, but a user's unsafe reference seldom
      // does.
      return heap.strength(of: edge).keepsInUse && target.kind != .raw && target.root == nil
        && (heap.strength(of: edge) != .unsafe || !target.involvesUser)
    }
    return loop.map { Reason(cause: .cycle, start: object, path: [], loop: $0) }
  }

  private mutating func loop(in group: Int) -> [Hop]? {
    if let known = loops[group] { return known }
    chooser.allow(edgesOf: group) { _ in true }
    loops[group] = chooser.loop(in: group)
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
    let ways = (instances.isEmpty ? [loop[0].source] : instances).prefix(Self.mostStarts).compactMap
    {
      finder.shortestPath(from: $0, following: mayHold) { $0 == object }
    }
    let path = ways.min { $0.count < $1.count } ?? []
    return Reason(cause: .cycle, start: path.first?.source ?? object, path: path, loop: loop)
  }

  private func cause(at start: Node) -> Survival.Cause {
    guard let root = heap.root(at: start) else { return .lost }
    return switch root {
    case .suspendedTask(let task): task.isTest ? .test : .task
    case .mainTask: .task
    case .queuedTask, .queuedWork, .libraryData(image: LibraryName.dispatch): .queuedWork
    case .runningTask, .thread: .thread
    case .global, .unnamedGlobal, .toolchainGlobal, .libraryData, .otherMemory: .global
    case .timer, .repeatedTask: .timer
    case .dispatchSource: .dispatchSource
    case .observer: .observer
    case .testRunner, .testVariable: .test
    }
  }
}
