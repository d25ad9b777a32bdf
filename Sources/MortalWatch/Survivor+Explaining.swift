import MortalSystem

extension Survivor {
  private struct Kind: Hashable {
    let site: String
    let type: ObjectIdentifier
  }

  /// How many objects of one kind get a chain. Every object is examined for an excuse.
  private static let samples = 16

  /// Has the heap explain the objects that are alive, and calls `reply` with those that still are.
  ///
  /// An object that is alive after a look had its address throughout, so the answer is about it.
  /// - Parameter testCase: A finished test case. Objects that only it keeps are not survivors.
  static func explain(
    _ objects: [TrackedObject], without testCase: TrackedObject.ID? = nil,
    reply: @escaping @Sendable ([Survivor]) -> Void
  ) {
    let kinds = suspects(among: objects, given: HeapAnswer())
    guard !kinds.isEmpty else { return reply([]) }
    HeapLooks.ask(question(about: kinds, among: objects, without: testCase)) { first in
      // Excusing some objects can bring others to the fore, which have no chain yet.
      let kinds = suspects(among: objects, given: first)
      guard !kinds.allSatisfy({ $0.contains { first.explanations[$0.id] != nil } }) else {
        return reply(kinds.map { Survivor($0, explainedBy: first) })
      }
      HeapLooks.ask(question(about: kinds, among: objects, without: testCase)) { second in
        reply(suspects(among: objects, given: second).map { Survivor($0, explainedBy: second) })
      }
    }
  }

  private static func question(
    about kinds: [[TrackedObject]], among objects: [TrackedObject],
    without testCase: TrackedObject.ID?
  ) -> HeapQuestion {
    let alive = objects.filter(\.isAlive)
    return HeapQuestion(
      samples: Set(kinds.flatMap { $0.prefix(samples) }.map(\.id)),
      roots: Set(alive.filter { $0.ownerType == nil }.map(\.id)),
      parts: Set(alive.filter { $0.ownerType != nil }.map(\.id)),
      testCases: testCase.map { [$0] } ?? [])
  }

  /// The objects that are alive with no excuse, in groups of one type from one line.
  private static func suspects(among objects: [TrackedObject], given answer: HeapAnswer)
    -> [[TrackedObject]]
  {
    let alive = objects.filter { $0.isAlive && !answer.freed.contains($0.id) }
    var seen = Set<TrackedObject.ID>()
    var groups: [[TrackedObject]] = []
    var positions: [Kind: Int] = [:]
    for object in PartGraph.outermost(of: alive) {
      let isShared = object.ownerType != nil && answer.shared.contains(object.id)
      guard !isShared, seen.insert(object.id).inserted else { continue }
      let kind = Kind(site: object.site.description, type: ObjectIdentifier(object.type))
      if let position = positions[kind] {
        groups[position].append(object)
      } else {
        positions[kind] = groups.count
        groups.append([object])
      }
    }
    return groups
  }
}
