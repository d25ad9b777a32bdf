/// Visits nodes so that each is finished after all that it needs, with a stack on the heap.
struct DependencyWalk {
  private enum State: UInt8 { case new, open, finished }

  private var states: [State]
  private var path: [(node: Int, rest: Range<Int>)] = []

  init(count: Int) { states = Array(repeating: .new, count: count) }

  /// Finishes `start` and what it needs, or else returns the nodes of a cycle among them.
  mutating func visit(
    _ start: Int, needs: (Int) -> Range<Int>, target: (_ node: Int, _ position: Int) -> Int?,
    finish: (Int) throws(ArchiveError) -> Void
  ) throws(ArchiveError) -> [Int]? {
    guard states[start] == .new else { return nil }
    states[start] = .open
    path.append((start, needs(start)))
    while let (node, _) = path.last {
      guard let position = path[path.count - 1].rest.popFirst() else {
        path.removeLast()
        states[node] = .finished
        try finish(node)
        continue
      }
      guard let next = target(node, position), states[next] != .finished else { continue }
      if states[next] == .open { return path.map(\.node).drop { $0 != next }.map { $0 } }
      states[next] = .open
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
        + "Make one of the properties a var that is optional or has a default")
  }
}
