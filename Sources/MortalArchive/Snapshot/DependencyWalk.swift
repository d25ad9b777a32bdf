/// A depth-first search in postorder. It visits nodes so that each is finished after all that it
/// needs, with a stack on the heap.
struct DependencyWalk {
  private enum State: UInt8 { case new, open, finished }

  private let first: Int
  private let passesOverCycles: Bool
  private var states: [State] = []
  private var path: [(node: Int, rest: Range<Int>)] = []

  /// The nodes before `nodes` count as finished.
  init(nodes: Range<Int>, passesOverCycles: Bool = false) {
    first = nodes.lowerBound
    self.passesOverCycles = passesOverCycles
    states = Array(repeating: .new, count: nodes.count)
  }

  /// Finishes `start` and what it needs, or else returns the nodes of a cycle among them.
  mutating func visit(
    _ start: Int, needs: (Int) -> Range<Int>, target: (_ node: Int, _ position: Int) -> Int?,
    finish: (Int) throws(ArchiveError) -> Void
  ) throws(ArchiveError) -> [Int]? {
    guard start >= first, states[start - first] == .new else { return nil }
    states[start - first] = .open
    path.append((start, needs(start)))
    while let (node, _) = path.last {
      guard let position = path[path.count - 1].rest.popFirst() else {
        path.removeLast()
        states[node - first] = .finished
        try finish(node)
        continue
      }
      guard let next = target(node, position), next >= first, states[next - first] != .finished
      else { continue }
      if states[next - first] == .open, passesOverCycles { continue }
      if states[next - first] == .open { return Array(path.map(\.node).drop { $0 != next }) }
      states[next - first] = .open
      path.append((next, needs(next)))
    }
    return nil
  }
}

extension ArchiveError {
  static func inexpressibleCycle(through classNames: [String]) -> ArchiveError {
    let names = Set(classNames.map(TypeName.simple)).sorted().joined(separator: " and ")
    guard !names.isEmpty else {
      return ArchiveError(
        .unsupported, "a cycle that values cannot express: this one contains itself")
    }
    return ArchiveError(
      .unsupported,
      "a cycle that the types cannot express: each \(names) in it needs the next one to be made first. "
        + "Make one of the properties a var of an @Archivable class, and optional or with a default"
    )
  }
}
