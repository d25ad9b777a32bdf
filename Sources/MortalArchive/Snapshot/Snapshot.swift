/// A copy of a model as plain values, which can leave the model's actor to be written.
struct Snapshot: Sendable {
  /// A reference is a position in `nodes`.
  typealias Value = PropertyList.Value

  struct Node: Sendable {
    /// `nil` for an object that is not saved. A reference to such a node is written as nil.
    var shape: Shape?
    /// Positions in `members`. Keys alternate with their values.
    var members = 0..<0
  }

  /// The position in `members` of the root, which belongs to no node.
  static let rootPosition = 0

  var nodes: [Node] = []
  var members: [Value] = [.null]
  /// Whether ``checkCycles()`` has passed.
  private var isChecked = false

  var root: Value {
    get { members[Self.rootPosition] }
    set { members[Self.rootPosition] = newValue }
  }

  /// The keys of an object or a struct, each with the position of its value.
  func entries(of node: Int) -> [(key: String, position: Int)] {
    let positions = nodes[node].members
    guard let shape = nodes[node].shape else { return [] }
    guard shape.stride == 2 else { return zip(shape.fields, positions).map { ($0.key, $1) } }
    return stride(from: positions.lowerBound, to: positions.upperBound, by: 2).compactMap {
      if case .string(let key) = members[$0] { (key, $0 + 1) } else { nil }
    }
  }

  /// The saved node that a member refers to.
  func node(at position: Int) -> Int? {
    guard case .reference(let number) = members[position], nodes[number].shape != nil else {
      return nil
    }
    return number
  }

  /// Appends members for a node, and returns their positions.
  mutating func add(members new: some Sequence<Value>) -> Range<Int> {
    let first = members.count
    members += new
    return first..<members.count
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

  /// Puts the way to a member in front of the error's path.
  func locating(_ error: ArchiveError, at position: Int) -> ArchiveError {
    guard let holder = nodes.firstIndex(where: { $0.members.contains(position) }) else {
      return error
    }
    return locating(error.inside(step(to: position, in: nodes[holder])), in: holder)
  }

  /// Refuses a graph that no load could build again. Only the first call checks.
  mutating func checkCycles() throws(ArchiveError) {
    if !isChecked { try refuseCycles() }
    isChecked = true
  }

  private func refuseCycles() throws(ArchiveError) {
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
      let objects = cycle.compactMap { nodes[$0].shape }.filter { $0.kind == .object }
      throw locating(.inexpressibleCycle(through: objects.map(\.className)), in: cycle[0])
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
