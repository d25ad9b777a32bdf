/// A copy of a model as plain values, which can leave the model's actor to be written.
struct Snapshot: Sendable {
  /// A reference is a position in `nodes`.
  typealias Value = PropertyList.Value

  struct Node: Sendable {
    /// `nil` for an object that is only weakly referenced, and so is not saved.
    var shape: Shape?
    /// Positions in `members`. Keys alternate with their values.
    var members = 0..<0
  }

  var nodes: [Node] = []
  var members: [Value] = []
  var root = Value.null

  /// The saved node that a member refers to.
  func node(at position: Int) -> Int? {
    guard case .reference(let number) = members[position], nodes[number].shape != nil else {
      return nil
    }
    return number
  }

  /// Puts the way to a node in front of the error's path.
  func locating(_ error: ArchiveError, in holder: Int) -> ArchiveError {
    guard case .reference(let root) = root else { return error }
    let path = PathStep.path(from: [(.none, root)], to: holder) { number in
      nodes[number].members.compactMap { position in
        guard case .reference(let target) = members[position] else { return nil }
        return (step(to: position, in: nodes[number]), target)
      }
    }
    return error.inside(path)
  }

  /// Refuses a graph that no load could build again.
  func checkCycles() throws(ArchiveError) {
    var walk = DependencyWalk(nodes: nodes.indices)
    func need(of node: Int, at position: Int) -> Int? {
      guard let target = self.node(at: position), let fields = nodes[node].shape?.fields else {
        return nil
      }
      let offset = position - nodes[node].members.lowerBound
      return offset < fields.count && fields[offset].isConnected ? nil : target
    }
    for start in nodes.indices {
      guard
        let cycle = try walk.visit(
          start, needs: { nodes[$0].members }, target: need, finish: { _ in })
      else { continue }
      let names = cycle.compactMap { nodes[$0].shape }.filter { $0.kind == .object }
      throw locating(.inexpressibleCycle(through: names.map { $0.classNames[0] }), in: cycle[0])
    }
  }

  private func step(to position: Int, in node: Node) -> PathStep {
    let offset = position - node.members.lowerBound
    return switch node.shape?.kind {
    case .object: .key(node.shape?.fields[offset].key ?? "")
    case .dictionary, .record: offset % 2 == 0 ? .key("keys") : members[position - 1].stepAsKey
    default: .position(offset)
    }
  }
}

extension Snapshot.Value {
  var stepAsKey: PathStep {
    switch self {
    case .string(let name): .member(named: name)
    case .integer(let number): .entry(String(number))
    default: .key("values")
    }
  }
}
