import MortalHeap
import MortalReport

/// Objects of one type, tracked on one line, that outlived their time.
package struct Survivor: Sendable {
  private struct Kind: Hashable {
    let site: String
    let type: ObjectIdentifier
  }

  /// How many objects of one kind are explained, and how many different chains are shown for them.
  private static let (samples, chainsShown) = (16, 3)

  let objects: [TrackedObject]
  /// Whether it was given no chance to die, since the work that holds it could get no thread.
  package private(set) var isUndecided = false

  private var explanations: [Explanation] = []

  package var site: Site { objects[0].site }
  var typeName: String { "\(objects[0].type)" }

  package var message: String {
    let first = objects[0]
    let root = sequence(first: first, next: \.owner).reduce(first) { $1 }
    let subject =
      ((objects.count > 1 ? "\(objects.count.grouped) × " : "") + typeName
      + (root === first ? "" : ", which \(root.type) owned,")).asPlainText
    let (was, it) = objects.count > 1 ? ("were", "them") : ("was", "it")
    let keeper = explanations[0].cause.map { ": \(Self.name(of: $0)) keeps \(it)" } ?? ""
    var lines = ["\(subject) \(was) not freed within \(first.wait.spelled)" + keeper]
    lines += explanations.prefix(Self.chainsShown).map(\.lines).joined(separator: ["   and also:"])
    if root !== first, [nil, .global].contains(explanations[0].cause) {
      lines.append("   If it is shared on purpose, name it in whatItOwns(except:).")
    }
    return lines.joined(separator: "\n")
  }

  /// Has the heap explain the objects that are alive, and calls `reply` with those that still are.
  static func explain(
    _ alive: [TrackedObject], hasBacklog: Bool = false,
    reply: @escaping @Sendable ([Survivor]) -> Void
  ) {
    // A part that survives with its owner says nothing more.
    let listed = Set(alive.map(ObjectIdentifier.init))
    let topmost = alive.filter {
      !sequence(first: $0, next: \.owner).dropFirst().contains { listed.contains(.init($0)) }
    }
    var seen = Set<TrackedObject.ID>()
    let groups = grouped(topmost.filter { $0.isAlive && seen.insert($0.id).inserted })
    guard !groups.isEmpty else { return reply([]) }
    let asked = groups.flatMap { $0.prefix(samples) }.map(\.id)
    Lookout.explain(asked) { answers in
      let answers = Dictionary(uniqueKeysWithValues: zip(asked, answers))
      reply(groups.compactMap { Survivor($0, answers: answers, hasBacklog: hasBacklog) })
    }
  }

  /// An object that is alive after the look had its address throughout, so its answer is its own.
  private init?(
    _ group: [TrackedObject], answers: [TrackedObject.ID: Explanation], hasBacklog: Bool
  ) {
    let isExcused = { (object: TrackedObject) in
      object.owner != nil && answers[object.id]?.isShared == true
    }
    guard !group.prefix(Self.samples).allSatisfy(isExcused) else { return nil }
    objects = group.filter { $0.isAlive && !isExcused($0) }
    guard !objects.isEmpty else { return nil }
    for answer in objects.compactMap({ answers[$0.id] }) where !explanations.contains(answer) {
      explanations.append(answer)
    }
    if explanations.isEmpty {
      explanations = [
        Explanation(missingBecause: "the objects that were looked at have since gone")
      ]
    }
    isUndecided = hasBacklog && explanations.allSatisfy { $0.cause == .queuedWork }
  }

  private static func grouped(_ objects: [TrackedObject]) -> [[TrackedObject]] {
    var (groups, positions) = ([[TrackedObject]](), [Kind: Int]())
    for object in objects {
      let kind = Kind(site: object.site.description, type: ObjectIdentifier(object.type))
      if positions[kind] == nil { (positions[kind], groups) = (groups.count, groups + [[]]) }
      groups[positions[kind] ?? 0].append(object)
    }
    return groups
  }

  private static func name(of cause: Survival.Cause) -> String {
    switch cause {
    case .cycle: "a cycle"
    case .global: "a global"
    case .task: "a task"
    case .timer: "a timer"
    case .dispatchSource: "Dispatch"
    case .observer: "an observer"
    case .thread: "code that is running"
    case .queuedWork: "work that has yet to run"
    case .test: "the test itself"
    case .lost: "a reference that nothing will release"
    }
  }
}
