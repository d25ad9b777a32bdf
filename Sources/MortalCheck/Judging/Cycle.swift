import MortalReport

/// A loop of strong references that nothing breaks. The last step is the one to change.
struct Cycle {
  let steps: [Step]
  /// The rule that a framework's link asks for, if any.
  let rule: Rule?
  /// Releases that would break it, but that never get to run.
  let vainReleases: [Usage.Release]
  let doubt: String?

  var last: Step { steps[steps.count - 1] }
}

/// Finds the cycles in the functions' graphs.
struct CycleFinder {
  /// How many of one function's edges a cycle is looked for through.
  private static let edgeLimit = 2000

  private struct Key: Hashable {
    let place: Place
    let owner: TypeEntity?
  }

  let analysis: Analysis
  let releases: Releases
  let lifetimes: Lifetimes
  /// The stores that make a link of some cycle.
  private let linkingPlaces: Set<Place>

  init(analysis: Analysis, releases: Releases, lifetimes: Lifetimes) {
    (self.analysis, self.releases, self.lifetimes) = (analysis, releases, lifetimes)
    let steps = analysis.tangles.flatMap { analysis.steps(of: $0.edges) }
    linkingPlaces = Set(steps.filter { !$0.isRead }.map(\.moment.place))
  }

  /// One cycle for each closure or back reference: the surest, and then the shortest.
  func cycles() -> [Cycle] {
    var (best, order) = ([Key: Cycle](), [Key]())
    for cycle in analysis.tangles.flatMap(cycles) {
      let key = Key(
        place: cycle.last.property?.place ?? cycle.last.moment.place,
        owner: cycle.last.property == nil ? nil : cycle.steps[0].holder)
      if let rival = best[key], rank(rival) <= rank(cycle) { continue }
      if best.updateValue(cycle, forKey: key) == nil { order.append(key) }
    }
    return order.compactMap { best[$0] }
  }

  private func rank(_ cycle: Cycle) -> Int { cycle.steps.count + (cycle.doubt == nil ? 0 : 1000) }

  private func cycles(in tangle: Analysis.Tangle) -> [Cycle] {
    let all = analysis.steps(of: tangle.edges)
    let scope = Releases.Scope(all, keeping: all.compactMap(\.holder))
    var graph = OwnershipGraph()
    graph.objects = tangle.graph.objects.map { .init($0.origin, type: $0.type) }
    for edge in tangle.edges {
      // What a global leads to lasts in any case.
      if case .global = graph.path(to: edge.source)?.root { continue }
      let undoing = releases.candidates(for: analysis.steps(of: [edge]), in: scope)
      let isBroken = undoing.contains { scope.involves($0) && releases.canRun($0, in: scope) }
      if !isBroken { graph.add(edge) }
    }
    let owners = likelyOwners(in: tangle)
    let made = graph.edges.filter { !$0.isRead && !$0.steps.isEmpty }
    return made.prefix(Self.edgeLimit).compactMap { edge in
      var way: [OwnershipGraph.Edge]? = edge.source == edge.target ? [] : nil
      graph.search(from: edge.target) { node, edges in
        if node == edge.source, way == nil { way = edges() }
        return way == nil
      }
      guard let way, tangle.graph.canCoexist(way + [edge]) else { return nil }
      return judge(analysis.steps(of: way + [edge]), in: tangle.function, owners: owners)
    }
  }

  /// The function's own type, and then what it returns and what that leads to, nearest first.
  private func likelyOwners(in tangle: Analysis.Tangle) -> [TypeEntity] {
    var owners = [tangle.function.owner]
    if let result = tangle.result {
      owners.append(tangle.graph[result].type.entity)
      tangle.graph.search(from: result) { node, _ in
        owners.append(tangle.graph[node].type.entity)
        return true
      }
    }
    return owners.compactMap { $0 }
  }

  private func judge(_ loop: [Step], in function: Function, owners likelyOwners: [TypeEntity])
    -> Cycle?
  {
    guard loop.contains(where: isSharedHolder),
      let end = weakestLink(of: loop, owners: likelyOwners)
    else {
      return nil
    }
    let steps = Array(loop[(end + 1)...] + loop[...end])
    let holders = steps.compactMap(\.holder)
    let scope = Releases.Scope(steps, keeping: holders)
    let undoing = releases.candidates(for: steps, in: scope)
    let span = holders.first { !$0.isValue }.map(lifetimes.span)
    let breaks = undoing.filter { releases.canRun($0, in: scope) }
    // Code that has nothing to do with the cycle most likely clears another instance of the part.
    guard span != .immortal,
      !breaks.contains(where: { scope.involves($0) || $0.property === steps[0].property })
    else { return nil }
    var doubt =
      breaks.first.map { "\($0.moment.place.shortText) may break it" }
      ?? steps.lazy.compactMap(doubt).first
      ?? releases.replacements(in: steps, scope: scope).first(where: mayBreakCycle).map {
        "\($0.place.shortText) may replace one of its links"
      }
    // A closure says who the owner is. Of two objects that hold each other, either may be.
    let owners =
      steps[steps.count - 1].isClosure ? holders.filter { !$0.isValue }.prefix(1) : holders[...]
    if let shared = owners.first(where: { lifetimes.span(of: $0) != .mortal }) {
      doubt = "\(analysis.project.spelling(of: shared)) may be meant to last for ever"
    }
    if function.file.isTest { doubt = Evidence.doubtInTests }
    return Cycle(
      steps: steps, rule: steps.lazy.compactMap { row(of: $0)?.rule }.first, vainReleases: undoing,
      doubt: doubt)
  }

  /// What an object's set-up stores comes before the cycle, and another cycle is no cure.
  private func mayBreakCycle(_ replacement: Moment) -> Bool {
    !linkingPlaces.contains(replacement.place)
      && (replacement.isDeferred
        || replacement.function.fact.kind != .initialValue
          && !lifetimes.runsOnce(replacement.function))
  }

  /// Values alone cannot form a cycle, since each holds a copy.
  private func isSharedHolder(_ step: Step) -> Bool {
    switch step.kind {
    case .variable, .framework, .viewHierarchy, .frameworkField: true
    default: step.holder.map { !$0.isValue } ?? false
    }
  }

  /// The closure that captures the owner, or else the reference that points back at it.
  /// The answer does not depend on where the loop was entered, so that a cycle is reported once.
  private func weakestLink(of loop: [Step], owners: [TypeEntity]) -> Int? {
    func rank(_ index: Int) -> (
      kind: Int, sign: Int, leadsToOwner: Int, isLate: Int, line: Int32, column: Int32
    ) {
      let (step, next) = (loop[index], loop[(index + 1) % loop.count])
      let nearness = next.holder.flatMap(owners.firstIndex).map { owners.count - $0 } ?? 0
      let isLate = step.isRead || step.moment.function.fact.kind == .initializer ? 0 : 1
      let (kind, sign) = suspicion(of: step, before: next)
      return (kind, sign, nearness, isLate, step.moment.position.line, step.moment.position.column)
    }
    return loop.indices.max { rank($0) < rank($1) }.flatMap { rank($0).kind > 0 ? $0 : nil }
  }

  private func suspicion(of step: Step, before next: Step) -> (kind: Int, sign: Int) {
    if step.isClosure { return (4, next.isClosure ? 0 : 1) }
    if step.isSubscription || row(of: step)?.rule != nil { return (3, 0) }
    guard let property = step.property else { return (0, 0) }
    let isNamedSo = Language.backReferences.contains(property.name)
    return (analysis.type(of: property).isCollection ? 1 : 2, isNamedSo ? 1 : 0)
  }

  private func row(of step: Step) -> Keeping? {
    if case .framework(let row) = step.kind { analysis.rows[row] } else { nil }
  }

  private func doubt(_ step: Step) -> String? {
    if case .subscription(_, .unknown, _) = step.kind {
      return "a subscription lets go of its closures if its publisher finishes"
    }
    return row(of: step)?.doubt
  }
}
