import MortalGraph

/// Finds the cycles in the functions' graphs: one for each closure or back reference.
struct CycleFinder {
  /// Through how many of one function's edges a cycle is looked for.
  static let edgeLimit = 20_000

  private typealias Edge = OwnershipGraph.Edge

  /// Cycles with the same cause are reported once.
  private struct Cause: Hashable {
    let site: FilePosition
    /// For a back reference, the type that it leads to.
    let owner: TypeEntity?

    init(of cycle: Cycle) {
      let property = cycle.blamed.property
      site = property?.site ?? cycle.blamed.point.site
      owner = property == nil ? nil : cycle.steps[0].holder
    }
  }

  /// For each cause, the surest and then the shortest cycle.
  private(set) var cycles: [Cycle] = []
  private(set) var partlySearchedFunctions: [Function] = []

  private let releases: ReleaseFinder
  private let judge: CycleJudge

  init(analysis: Analysis, releases: ReleaseFinder, judge: CycleJudge) {
    self.releases = releases
    self.judge = judge
    var groups: [[Cycle]] = []
    var indices: [Cause: Int] = [:]
    for subgraph in analysis.cyclicSubgraphs {
      if subgraph.edges.count(where: Self.isMade) > Self.edgeLimit {
        partlySearchedFunctions.append(subgraph.function)
      }
      for cycle in cycles(in: subgraph) {
        let index = indices[Cause(of: cycle)] ?? groups.count
        indices[Cause(of: cycle)] = index
        if index == groups.count { groups.append([]) }
        groups[index].append(cycle)
      }
    }
    let bestOfEach = groups.compactMap { group in
      var best = group.min(by: Self.isBetter)
      best?.variants = group
      return best
    }
    cycles = Self.withoutMirrors(bestOfEach)
  }

  /// Two functions may disagree about which of two objects owns the other. Then a reference that
  /// was set later is the one to change, and not the constant that leads the other way.
  private static func withoutMirrors(_ cycles: [Cycle]) -> [Cycle] {
    func blamesConstant(_ cycle: Cycle) -> Bool? {
      cycle.blamed.property?.fact.traits.contains(.constant)
    }
    func links(of cycle: Cycle) -> Set<Property?> { Set(cycle.steps.map(\.property)) }
    let ofVariables = cycles.filter { blamesConstant($0) == false && $0.doubt == nil }
    let reported = Set(ofVariables.map(links))
    return cycles.filter { blamesConstant($0) != true || !reported.contains(links(of: $0)) }
  }

  private static func isBetter(_ cycle: Cycle, than rival: Cycle) -> Bool {
    let isSure = cycle.doubt == nil
    if isSure != (rival.doubt == nil) { return isSure }
    return cycle.steps.count < rival.steps.count
  }

  private static func isMade(_ edge: Edge) -> Bool { !edge.isRead && !edge.steps.isEmpty }

  /// A doubtful loop must not hide a longer loop that is sure. So the edges that are known to
  /// exist, and are never released, are searched by themselves first.
  private func cycles(in subgraph: CyclicSubgraph) -> [Cycle] {
    let steps = subgraph.edges.steps
    let scope = releases.scope(of: steps, retaining: steps.compactMap(\.holder))
    var lasting: [Edge] = []
    var doubtful: [Edge] = []
    for edge in subgraph.edges {
      // What a global leads to lasts in any case, so a cycle there leaks nothing.
      guard subgraph.graph.path(to: edge.source)?.global == nil else { continue }
      let candidates = releases.candidates(for: edge.steps, in: scope).filter(scope.involves)
      switch releases.bestCure(among: candidates, in: scope)?.cure {
      case .full: break
      case nil where edge.steps.allSatisfy({ $0.doubt == nil }): lasting.append(edge)
      default: doubtful.append(edge)
      }
    }
    let sure = cycles(through: lasting, of: subgraph)
    return doubtful.isEmpty ? sure : sure + cycles(through: lasting + doubtful, of: subgraph)
  }

  /// The shortest cycle through each of some edges that the function makes.
  private func cycles(through edges: [Edge], of subgraph: CyclicSubgraph) -> [Cycle] {
    let graph = subgraph.graph.subgraph(of: edges)
    let blamer = judge.blamer(in: subgraph)
    let made = edges.filter(Self.isMade).prefix(Self.edgeLimit)
    var remainingUses = Dictionary(made.map { ($0.target, 1) }, uniquingKeysWith: +)
    var searches: [Node: ShortestPaths] = [:]
    return made.compactMap { edge in
      let search = searches[edge.target] ?? ShortestPaths(from: edge.target, in: graph)
      remainingUses[edge.target, default: 0] -= 1
      searches[edge.target] = remainingUses[edge.target] == 0 ? nil : search

      guard let wayBack = search.path(to: edge.source) else { return nil }
      let loop = wayBack + [edge]
      guard graph.canCoexist(loop) else { return nil }
      return judge.cycle(from: loop.steps, in: subgraph.function, blamer: blamer)
    }
  }
}
