import MortalGraph
import MortalReport

/// Equal leaks, as a rule found them and before they are put into words.
struct Leak {
  var rule: Rule
  var confidence: Confidence
  /// An object of the first of them.
  var example: Node
  /// The shortest loop of the first of them; empty if it is a single lost object.
  var loop: [Hop]
  /// Its further loops, which breaking the shortest may leave closed.
  var otherLoops: [[Hop]] = []
  /// If none of the user's objects is part of the cause, the way to one that it keeps, if any.
  var pathToUser: [Hop]
  /// If it keeps none either, the ways to the closures that it keeps, which may be the user's.
  var pathsToClosures: [[Hop]] = []
  /// The heads of the ``LeakedGraph`` that are leaked in this way.
  var groups: [Int]
  /// Why it is only suspect, if it is.
  var doubt: String?

  var hops: [Hop] { Array(([loop] + otherLoops + [pathToUser] + pathsToClosures).joined()) }

  func doubted(because doubt: String) -> Leak {
    var leak = self
    leak.confidence = .suspect
    leak.doubt = doubt
    return leak
  }
}

/// Gathers leaks, and makes one of those that have the same types and links.
struct LeakCollector {
  private struct Key: Hashable {
    var confidence: Confidence
    var type: UInt32
    var steps: [LinkKind]
    var otherLinks: Set<LinkKind> = []
  }

  private(set) var leaks: [Leak] = []

  private let rule: Rule
  private let leaked: LeakedGraph
  private var chooser: PathChooser
  private var positions: [Key: Int] = [:]

  init(rule: Rule, in leaked: LeakedGraph) {
    self.rule = rule
    self.leaked = leaked
    chooser = PathChooser(leaked)
  }

  /// Adds a group, if it has a loop.
  mutating func add(
    loopIn group: Int, confidence: Confidence, following isFollowed: (_ edge: Int) -> Bool
  ) {
    chooser.allow(edgesOf: group, where: isFollowed)
    guard let loop = chooser.loop(in: group) else { return }
    var leak = Leak(
      rule: rule, confidence: confidence, example: loop[0].source, loop: loop,
      pathToUser: chooser.pathToUser(from: group), groups: [group])
    if !leaked.leadsToUser[group], leaked.leadsToDependency[group] {
      leak.pathsToClosures = chooser.pathsToClosures(from: leaked.node(leak.example))
    }
    let kinds = chooser.kindsOfLink(in: group)
    guard add(leak, withOtherLinks: Set(kinds.keys)), !kinds.isEmpty else { return }
    leaks[leaks.count - 1].otherLoops = chooser.loops(
      through: Array(kinds.values), in: group)
  }

  /// Adds a group for the sake of one member, which is retained though nothing points to it.
  mutating func add(lost member: Node, of group: Int) {
    let path = chooser.pathToUser(fromObject: member)
    _ = add(
      Leak(
        rule: rule, confidence: .probable, example: leaked.heapNode(member), loop: [],
        pathToUser: path, groups: [group]))
  }

  /// Returns whether it is the first of its kind.
  private mutating func add(_ leak: Leak, withOtherLinks otherLinks: Set<LinkKind> = []) -> Bool {
    let key = Key(
      confidence: leak.confidence, type: leaked.heap[leak.example].type,
      steps: leak.hops.map { LinkKind(of: $0, in: leaked.heap) }, otherLinks: otherLinks)
    if let position = positions[key] {
      leaks[position].groups += leak.groups
      return false
    }
    positions[key] = leaks.count
    leaks.append(leak)
    return true
  }
}
