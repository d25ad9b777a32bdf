import MortalGraph

/// Drawing conclusions from a finished graph.
extension Interpreter {
  /// How many links a chain, how many names a path and how many effects a summary may have.
  private static let (chainLimit, pathLimit, effectLimit) = (24, 4, 64)

  func finish() -> Summary {
    slot = Slot(body.count - 1)
    let result = merge(results)
    if !summary.resultType.isKnown, !result.isMetatype, function.fact.kind == .initialValue {
      summary.resultType = result.type
    }
    summary.resultFlow = result.flow
    storeInitialValue(result)
    cutRelinkedEdges()
    if hasMutated, case let edges = graph.edgesOnCycles(), !edges.isEmpty {
      analysis.tangles.append(
        .init(function: function, graph: graph, edges: edges, result: result.object))
    }
    let paths = graph.objects.indices.map { graph.path(to: Node($0)) }
    if let object = result.object, graph[object].type.entity?.isValue != true {
      summary.resultPath = paths[Int(object)]
    }
    var holders: Set<Node> = []
    for edge in graph.edges where !edge.isRead && holders.insert(edge.source).inserted {
      if let path = paths[Int(edge.source)] { summarize(edge.source, at: path, paths: paths) }
    }
    if let object = result.object, summary.resultPath == nil {
      summarizeResult(object, paths: paths)
    }
    findHolds(result: result.object, paths: paths)
    return summary
  }

  private func cutRelinkedEdges() {
    guard !summary.relinked.isEmpty else { return }
    // A collection stays where it is, and only its old elements are in doubt.
    var collections: Set<Node> = []
    for (index, edge) in graph.edges.enumerated() where edge.isRead {
      if let link = analysis.steps[edge.steps].first?.property, summary.relinked.contains(link) {
        if analysis.type(of: link).isCollection {
          collections.insert(edge.target)
        } else {
          graph.cut(edge: index)
        }
      } else if collections.contains(edge.source) {
        graph.cut(edge: index)
      }
    }
  }

  private func storeInitialValue(_ value: Value) {
    guard function.fact.kind == .initialValue, value.object != nil,
      let members = function.owner.map({ $0.members[function.name] })
        ?? project.globals[function.name],
      let property = members.properties.first(where: { $0.getter === function })
    else { return }
    property.type = property.type ?? summary.resultType
    let owner = Value(object: receiver, type: ValueType(entity: function.owner))
    store(value, in: property, of: owner, isInferred: false)
  }

  /// Adds an effect for each object of the caller's that `holder` has come to keep.
  private func summarize(_ holder: Node, at path: Summary.Path, paths: [Summary.Path?]) {
    guard path.fields.count <= Self.pathLimit else { return }
    func isNew(_ edge: OwnershipGraph.Edge) -> Bool { !edge.isRead || edge.source != holder }
    graph.search(from: holder, following: isNew) { node, edges in
      guard let held = paths[Int(node)] else { return true }
      // What the system does to the receiver is this function's own finding.
      let isSettled = held.root == path.root || path.root == .system && held.root == .receiver
      if case .global = held.root { return false }
      if !isSettled { addEffect(path, keeps: held, by: edges()) }
      return false
    }
  }

  private func summarizeResult(_ object: Node, paths: [Summary.Path?]) {
    let result = Summary.Path(root: .result)
    if let original = paths[Int(object)] {
      return addEffect(result, keeps: original, by: [])
    }
    summarize(object, at: result, paths: paths)
    // The caller may go on to give the result something that keeps its holder.
    for edge in graph.edges where edge.target == object && edge.isStrong {
      if let holder = paths[Int(edge.source)] { addEffect(holder, keeps: result, by: [edge]) }
    }
  }

  private func addEffect(
    _ holder: Summary.Path, keeps held: Summary.Path, by edges: [OwnershipGraph.Edge]
  ) {
    let steps = analysis.steps(of: edges)
    guard graph.canCoexist(edges), steps.count <= Self.chainLimit,
      held.fields.count <= Self.pathLimit,
      summary.effects.count < Self.effectLimit
    else { return }
    summary.effects.append(
      .init(
        holder: holder, held: held, steps: analysis.record(steps),
        isStrong: edges.last?.isStrong ?? true, condition: edges.condition))
  }

  /// Notes each way in which something that lasts refers to an object that is meant to die.
  private func findHolds(result: Node?, paths: [Summary.Path?]) {
    let hasUnowned = graph.edges.contains { !$0.isStrong }
    if let receiver, let owner = function.owner, !owner.isValue {
      for edge in graph.edges where edge.source == system {
        noteHold(of: receiver, type: owner, by: .system, from: edge.target, after: [edge])
      }
      for (index, path) in paths.enumerated() where hasUnowned && path?.fields.isEmpty == true {
        guard case .global(let property) = path?.root else { continue }
        noteHold(of: receiver, type: owner, by: .global(property), from: Node(index), after: [])
      }
    }
    if hasUnowned { findOrphans(result: result, paths: paths) }
  }

  private func noteHold(
    of target: Node, type: TypeEntity, by holder: Analysis.Hold.Holder, from start: Node,
    after first: [OwnershipGraph.Edge]
  ) {
    var found = start == target && !first.isEmpty ? [first] : []
    graph.search(from: start) { node, edges in
      guard start != target else { return false }
      if node == target { found.append(first + edges()) }
      return node != target
    }
    guard let edges = found.first(where: { $0.last?.isStrong == true }) ?? found.first else {
      return
    }
    let hold = Analysis.Hold(
      holder: holder, steps: analysis.steps(of: edges), isStrong: edges.last?.isStrong == true,
      held: type)
    analysis.holds.append(hold)
  }

  /// Finds objects that die with the function, while an unowned reference to them lives on.
  private func findOrphans(result: Node?, paths: [Summary.Path?]) {
    var survivors = Set(paths.indices.filter { paths[$0] != nil }.map(Node.init))
    if let result { survivors.insert(result) }
    for start in survivors {
      graph.search(from: start, following: \.isStrong) { node, _ in survivors.insert(node).inserted
      }
    }
    for edge in graph.edges where !edge.isStrong && survivors.contains(edge.source) {
      let target = graph[edge.target]
      guard target.construction != nil, !target.escapes, !survivors.contains(edge.target),
        !graph.edges.contains(where: { $0.target == edge.target && $0.isStrong }),
        function.fact.kind != .topLevelCode, let type = target.type.entity
      else { continue }
      analysis.holds.append(
        .init(holder: .survivor, steps: analysis.steps(of: [edge]), isStrong: false, held: type))
    }
  }
}
