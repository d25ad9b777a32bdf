import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Finds tasks that gather although their work is over.
///
/// Something could still wake or collect each of them, or else `StuckTaskRule` would have them. So
/// a pile is only suspect. An idle connection's task is in no pile: its owner is alive, nobody has
/// cancelled it, and its event loop can wake it.
struct TaskPileRule {
  /// Fingerprints are made from the raw values.
  enum Kind: String {
    /// They captured an object weakly, and that is gone.
    case ownerGone
    case cancelledButWaiting
    /// They are children of one group, and nothing but its cancellation could wake them.
    case awaitingCancellation
    /// They are finished children, whose group does not take their results.
    case uncollected

    fileprivate var doubt: String {
      switch self {
      case .ownerGone, .cancelledButWaiting: "what they wait for may be about to happen"
      case .awaitingCancellation: "they may be meant to last as long as their group does"
      case .uncollected: "the group may take their results later"
      }
    }
  }

  private static let smallestPile = UnreachableRule.manyCopies
  /// A group that is filled first and emptied later has some finished children for a while.
  private static let smallestUncollectedPile = 64
  /// A weak capture is a box in a context, which a thunk's context may wrap.
  private static let deepestCapture = 4
  private static let mostCaptures = 64

  private let retention: RetentionGraph
  /// The suspended tasks that no other rule reports.
  private let tasks: [Node]

  private var heap: HeapGraph { retention.heap }

  init(_ retention: RetentionGraph, among isCandidate: (Node) -> Bool) {
    self.retention = retention
    tasks = retention.roots { $0.suspendedTask != nil || $0 == .mainTask }.filter(isCandidate)
  }

  var paths: [RetainPath] { waitingPiles + uncollectedPiles }

  // MARK: Tasks that wait

  private var waitingPiles: [RetainPath] {
    let awaitingCancellation = childrenAwaitingCancellation
    func kind(of node: Node) -> Kind? {
      guard let task = heap.root(at: node)?.suspendedTask, task.awaits != nil else { return nil }
      if task.isCancelled { return task.awaits == .continuation ? .cancelledButWaiting : nil }
      if hasLostItsOwner(node) { return .ownerGone }
      return awaitingCancellation.contains(node) ? .awaitingCancellation : nil
    }
    let byType = Dictionary(grouping: tasks, by: heap.typeIndex(of:)).values.filter {
      $0.count >= Self.smallestPile
    }
    var piles: [(kind: Kind, members: [Node])] = []
    for alike in byType {
      for case (let kind?, let members) in Dictionary(grouping: alike, by: kind(of:))
      where members.count >= Self.smallestPile {
        piles.append((kind, members))
      }
    }
    guard !piles.isEmpty else { return [] }

    let members = Set(piles.flatMap(\.members))
    var keptAnyway = SearchTree(graph: heap.links)
    keptAnyway.grow(from: retention.anchors.filter { !members.contains($0) }) {
      !members.contains(heap.target(of: $0)) && retention.holds($0)
    }
    var tree = SearchTree(graph: heap.links)
    let inOrderOfNames = tasks.filter(members.contains)
    tree.grow(from: inOrderOfNames) {
      !keptAnyway.contains(heap.target(of: $0)) && retention.holds($0)
        && retention.leadsToUsedNode($0)
    }
    let nodesOfTask = tree.nodesByStart
    return piles.map { kind, members in
      let nodes = members.flatMap { nodesOfTask[$0] ?? [] }
      let end = nodes.first(where: heap.isUserObject) ?? members[0]
      return path(kind, to: end, in: tree, count: members.count, retained: nodes)
    }
  }

  private var childrenAwaitingCancellation: Set<Node> {
    let children = tasks.filter { node in
      heap.root(at: node)?.suspendedTask.map { $0.isChild && $0.awaits == .continuation } == true
    }
    guard children.count >= Self.smallestPile else { return [] }
    let wakeable = StuckTaskRule.usableNodes(in: retention, countingCancellation: false)
    func parent(of child: Node) -> Node? {
      heap.targets(of: child).first { $0 != child && heap.root(at: $0)?.kind == .task }
    }
    // A parent that awaits its group while one child sleeps has set a timeout, and will cancel.
    let sleepers = children.filter { heap.root(at: $0)?.suspendedTask?.sleeps == true }
    let timingOut = Set(sleepers.compactMap(parent(of:))).filter {
      heap.root(at: $0)?.suspendedTask?.awaits == .task
    }
    let unwakeable = children.filter {
      !wakeable.contains($0) && parent(of: $0).map(timingOut.contains) != true
    }
    // One such child in each connection's own group is a usual way to notice cancellation.
    let byParent = Dictionary(grouping: unwakeable, by: parent(of:))
    return Set(byParent.values.filter { $0.count >= Self.smallestPile }.joined())
  }

  /// Whether its closure has a weak reference to an object that is gone, and none to a live one.
  private func hasLostItsOwner(_ task: Node) -> Bool {
    var level = [task]
    var weakTargets: [Node] = []
    for _ in 0..<Self.deepestCapture {
      let edges = Array(level.lazy.flatMap(heap.links.edges(from:)).prefix(Self.mostCaptures))
      weakTargets += edges.filter { heap.strength(of: $0) == .weak }.map(heap.links.target(of:))
      level = edges.filter { heap.strength(of: $0) == .strong && heap.label(of: $0).field.isEmpty }
        .map(heap.links.target(of:)).filter { heap.kind(of: $0) == .carrier }
    }
    return !weakTargets.isEmpty && weakTargets.allSatisfy { heap.type(of: $0).isGone }
  }

  // MARK: Tasks that have finished

  private var uncollectedPiles: [RetainPath] {
    // A task that has begun to take results will come back for the rest.
    let parents = tasks.filter { heap.root(at: $0)?.suspendedTask?.takesResults != true }
    let piles = FinishedChildren.of(parents, in: retention).filter {
      $0.children.count >= Self.smallestUncollectedPile
    }
    return piles.map { pile in
      var path = RetainPath(.taskPile, to: pile)
      path.pile = .uncollected
      path.doubt = Kind.uncollected.doubt
      return path
    }
  }

  private func path(_ kind: Kind, to end: Node, in tree: SearchTree, count: Int, retained: [Node])
    -> RetainPath
  {
    var path = RetainPath(.taskPile, .suspect, to: end, in: tree, count: count, retained: retained)
    path.pile = kind
    path.doubt = kind.doubt
    return path
  }
}
