import MortalGraph
import MortalHeapGraph
import MortalRuntime
import MortalSystem

/// Tells which edges of a heap really hold their targets, and where paths should begin.
///
/// A heap has many words that only look like references. ``Ownership`` follows them all, so that it
/// never calls a live object leaked. A path that is shown to people must leave them out.
struct RetentionGraph {
  /// What following an edge needs to know about a type, with no names to copy.
  private struct TypeFacts {
    let isRaw: Bool
    let isRoot: Bool
    let isPendingWork: Bool
    let isGone: Bool
    let isPart: Bool
    let isHandle: Bool
    /// Whether it is Dispatch's record of a source's handler, or the block in that.
    let isHandler: Bool
    let hasFrames: Bool

    init(_ type: NodeType, hasRoles: Bool) {
      isRaw = !type.kind.isSwiftObject
      isRoot = type.root != nil
      isPendingWork = type.root?.isPendingWork == true
      isGone = type.isGone
      isPart = type.mark == .part
      isHandle = type.mark == .handle
      isHandler = hasRoles && isPart && type.role == nil
      hasFrames = type.role == .frames || type.root?.kind == .task
    }
  }

  let heap: HeapGraph
  let ownership: Ownership

  /// The roots that are in use, by name. Their addresses depend on the timing of threads.
  private let roots: [Node]
  private let factsOfType: [TypeFacts]
  private let isLabelAnonymous: [Bool]
  /// How many blocks have each object as their context, and own it though no type says so.
  private var blockCounts: [Node: Int] = [:]
  /// The edges by which an event loop has the callback of a `RepeatedTask` a second time.
  private let shortcuts: Set<Int>

  init(of heap: HeapGraph, ownership: Ownership) {
    self.heap = heap
    self.ownership = ownership
    isLabelAnonymous = heap.labels.map { $0 == .anonymous }
    factsOfType = heap.types.map { TypeFacts($0, hasRoles: heap.hasRoles) }
    shortcuts = Self.shortcutsPastRepeatedTasks(in: heap)
    let rootsAndBlocks = heap.nodes { $0.root != nil || $0.kind == .block }
    let isRoot = factsOfType.map(\.isRoot)
    roots = Self.sortedByName(
      rootsAndBlocks.filter { isRoot[heap.typeIndex(of: $0)] && ownership.inUse.contains($0) },
      in: heap)
    for block in rootsAndBlocks where heap.kind(of: block) == .block {
      for edge in heap.links.edges(from: block)
      where heap.label(of: edge).closure != nil && heap.strength(of: edge) != .strong {
        blockCounts[heap.links.target(of: edge), default: 0] += 1
      }
    }
  }

  // MARK: Roots

  private static func sortedByName(_ roots: [Node], in heap: HeapGraph) -> [Node] {
    let byType = Dictionary(grouping: roots, by: heap.typeIndex(of:))
    let named = byType.map { type, nodes in
      let root = heap.types[type].root
      let isNameless = if case .unnamedGlobal = root { true } else { false }
      return (
        isNameless: isNameless, name: root?.fingerprintKey ?? "",
        code: root?.sites.map(\.function) ?? [], nodes: nodes
      )
    }
    let sorted = named.sorted { left, right in
      if left.isNameless != right.isNameless { return right.isNameless }
      if left.name != right.name { return left.name < right.name }
      // Within one function, the order of code is that of its lines.
      return left.code == right.code
        ? left.nodes[0] < right.nodes[0] : left.code.lexicographicallyPrecedes(right.code)
    }
    return sorted.flatMap(\.nodes)
  }

  /// The roots in use that pass a test, in order.
  func roots(where test: (Root) -> Bool) -> [Node] {
    let passes = heap.types.map { $0.root.map(test) ?? false }
    return roots.filter { passes[heap.typeIndex(of: $0)] }
  }

  /// The nodes that stay in use whatever points at them.
  var anchors: [Node] { heap.tracingRoots + ownership.inconsistent }

  func isPendingWork(_ node: Node) -> Bool { facts(node).isPendingWork }

  private func facts(_ node: Node) -> TypeFacts { factsOfType[heap.typeIndex(of: node)] }

  // MARK: Edges

  /// The closure that a `RepeatedTask` schedules captures both the task and its callback.
  /// Cancelling the task ends both references, so a path should go through the task.
  private static func shortcutsPastRepeatedTasks(in heap: HeapGraph) -> Set<Int> {
    guard heap.types.contains(where: { $0.root == .repeatedTask }) else { return [] }
    let isRepeatedTask = heap.types.map { $0.root == .repeatedTask }
    var shortcuts = Set<Int>()
    for context in heap.nodes(where: { $0.kind == .carrier }) {
      guard
        let task = heap.targets(of: context).first(where: { isRepeatedTask[heap.typeIndex(of: $0)] }
        )
      else { continue }
      let callbacks = heap.links.edges(from: task).filter { heap.label(of: $0).closure != nil }.map(
        heap.links.target(of:))
      shortcuts.formUnion(
        heap.links.edges(from: context).filter { callbacks.contains(heap.links.target(of: $0)) })
    }
    return shortcuts
  }

  /// Whether an edge may be one of the reasons why its target is alive.
  ///
  /// A word of unknown type is not, if typed references explain the target's whole count.
  func holds(_ hop: Hop) -> Bool {
    switch heap.strength(of: hop.edge) {
    case .strong: return shortcuts.isEmpty || !shortcuts.contains(hop.edge)
    case .weak, .unowned: return false
    case .unsafe, .guessed: break
    }
    let target = heap.target(of: hop)
    let source = facts(hop.source)
    if source.isGone { return false }
    if facts(target).isPart, source.isRaw, !source.isPart, !source.isPendingWork { return false }
    // The memory of frames is not cleared, and may have been Dispatch's before.
    if facts(target).isHandler, source.hasFrames { return false }
    let unexplained = ownership.unexplainedCount(of: target)
    guard unexplained > 0 else { return heap[target].strongCount == 0 }
    return heap.kind(of: hop.source) == .block || unexplained > blockCounts[target, default: 0]
  }

  /// Like ``holds(_:)``, but a path enters a timer or a task only from the user's own reference to
  /// it.
  func owns(_ hop: Hop) -> Bool {
    guard holds(hop) else { return false }
    let target = heap.target(of: hop)
    let source = facts(hop.source)
    guard facts(target).isRoot else { return !facts(target).isHandle || !source.isRaw }
    if source.isHandle { return true }
    if heap.kind(of: target) != .instance { return false }
    if heap.strength(of: hop.edge) == .strong {
      let holder = heap.type(of: hop.source)
      guard heap.root(at: target) == .repeatedTask else { return holder.involvesUser }
      // Its event loop has it in closures, which look like the user's.
      return holder.isProgramClass || holder.name.contains(Toolchain.TypeName.repeatedTask)
    }
    return source.isRoot && heap.root(at: hop.source)?.kind == .global
  }

  /// Whether a hop leaves memory that nothing is known about, such as the padding after an object.
  func isAnonymous(_ hop: Hop) -> Bool {
    let source = facts(hop.source)
    if source.isRoot { return false }
    guard source.isRaw else { return isLabelAnonymous[heap.labelIndex(of: hop.edge)] }
    return !source.isGone && !source.isPart && !source.isHandle
      && heap.kind(of: hop.source) != .block
  }

  func leadsToUsedNode(_ hop: Hop) -> Bool { ownership.inUse.contains(heap.target(of: hop)) }

  // MARK: Paths

  /// The best path to every node in use: from the root that says most, through the fewest guesses.
  ///
  /// - Parameter trustingTypesFirst: Whether a longer path of typed references beats a guessed one.
  func tree(trustingTypesFirst: Bool = false) -> SearchTree {
    // A task or a timer is a better start than whatever has its handle.
    func isPlain(_ hop: Hop) -> Bool {
      !facts(heap.target(of: hop)).isRoot && holds(hop) && !isAnonymous(hop) && leadsToUsedNode(hop)
    }
    var tree = SearchTree(graph: heap.links)
    tree.reserveForAll { $0.reserveHugePages(for: $1) }
    let waves: [[Root.Kind]] = [
      [.global], [.task, .timer, .dispatchSource, .observer], [.stack], [.library],
    ]
    for kinds in waves {
      tree.grow(from: roots { kinds.contains($0.kind) }) {
        (!trustingTypesFirst || heap.strength(of: $0.edge) == .strong) && isPlain($0)
      }
      if trustingTypesFirst { tree.widen(following: isPlain) }
    }
    // What is left is reached only in ever more doubtful ways.
    let sources = tree.holders(of: ownership.inUse)
    let first = tree.order.count
    tree.widen(from: sources) { holds($0) && leadsToUsedNode($0) }
    tree.grow(from: anchors) { holds($0) && leadsToUsedNode($0) }
    tree.widen(from: sources + tree.order[first...]) {
      heap.strength(of: $0.edge).keepsInUse && leadsToUsedNode($0)
    }
    return tree
  }
}
