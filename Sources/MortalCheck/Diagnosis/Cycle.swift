import MortalReport

/// A loop of strong references that nothing breaks.
struct Cycle {
  /// The last step is the one to change.
  let steps: [Step]
  /// The releases that would break it, but that never get to run.
  let unreachableReleases: [Release]
  let doubt: String?

  var blamed: Step { steps[steps.count - 1] }

  /// The rule that a framework row on the loop asks for, in place of the usual rules.
  var rule: Rule? { steps.lazy.compactMap { $0.frameworkRow?.rule }.first }

  /// Whether a closure is to blame. `assign(to:on:)` makes a closure that the source does not show.
  var blamesClosure: Bool { blamed.isClosure || blamed.isSubscription }

  /// A cycle is proved if the project's own Swift declares every link.
  var confidence: Confidence {
    let isDeclared = steps.allSatisfy { step in
      switch step.kind {
      case .property(let property): !step.isInferred && !property.file.isObjectiveC
      case .element, .payload, .capture, .boundMethod, .variable: true
      default: false
      }
    }
    return isDeclared ? .proved : .probable
  }
}

/// Finds the cycles in the functions' graphs, and judges each.
struct CycleFinder {
  /// Through how many of one function's edges a cycle is looked for.
  private static let edgeLimit = 2000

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

  private let analysis: Analysis
  private let releases: ReleaseFinder
  private let lifetimes: Lifetimes
  /// The stores that make a link of some cycle.
  private let linkingSites: Set<FilePosition>

  init(analysis: Analysis, releases: ReleaseFinder, lifetimes: Lifetimes) {
    self.analysis = analysis
    self.releases = releases
    self.lifetimes = lifetimes
    let steps = analysis.cyclicSubgraphs.flatMap(\.edges.steps)
    linkingSites = Set(steps.filter { !$0.isRead }.map(\.point.site))
  }

  /// One cycle for each closure or back reference: the surest, and then the shortest.
  func cycles() -> [Cycle] {
    var cycles: [Cycle] = []
    var indices: [Cause: Int] = [:]
    for cycle in analysis.cyclicSubgraphs.flatMap(cycles(in:)) {
      let cause = Cause(of: cycle)
      if let index = indices[cause] {
        if Self.isBetter(cycle, than: cycles[index]) { cycles[index] = cycle }
      } else {
        indices[cause] = cycles.count
        cycles.append(cycle)
      }
    }
    return cycles
  }

  private static func isBetter(_ cycle: Cycle, than rival: Cycle) -> Bool {
    let isSure = cycle.doubt == nil
    if isSure != (rival.doubt == nil) { return isSure }
    return cycle.steps.count < rival.steps.count
  }

  /// The shortest cycle through each edge that the function makes.
  private func cycles(in subgraph: CyclicSubgraph) -> [Cycle] {
    let graph = subgraph.graph.subgraph(of: lastingEdges(of: subgraph))
    let owners = likelyOwners(in: subgraph)
    let made = graph.edges.filter { !$0.isRead && !$0.steps.isEmpty }
    return made.prefix(Self.edgeLimit).compactMap { edge in
      guard let wayBack = graph.shortestPath(from: edge.target, to: edge.source) else { return nil }
      let loop = wayBack + [edge]
      guard graph.canCoexist(loop) else { return nil }
      return judge(loop.steps, in: subgraph.function, likelyOwners: owners)
    }
  }

  /// The edges that the code around the cycles never releases.
  private func lastingEdges(of subgraph: CyclicSubgraph) -> [OwnershipGraph.Edge] {
    let steps = subgraph.edges.steps
    let scope = releases.scope(of: steps, retaining: steps.compactMap(\.holder))
    return subgraph.edges.filter { edge in
      // What a global leads to lasts in any case, so a cycle there leaks nothing.
      guard subgraph.graph.path(to: edge.source)?.global == nil else { return false }
      return !releases.candidates(for: edge.steps, in: scope).contains {
        scope.involves($0) && releases.canRun($0, in: scope)
      }
    }
  }

  /// The function's own type, and then what it returns and what that leads to, nearest first.
  private func likelyOwners(in subgraph: CyclicSubgraph) -> [TypeEntity] {
    var owners = [subgraph.function.owner]
    if let result = subgraph.result {
      owners.append(subgraph.graph[result].type.entity)
      subgraph.graph.search(from: result) { node, _ in
        owners.append(subgraph.graph[node].type.entity)
        return true
      }
    }
    return owners.compactMap(\.self)
  }

  // MARK: Judging a loop

  /// Returns `nil` if the loop is no fault.
  private func judge(_ loop: [Step], in function: Function, likelyOwners: [TypeEntity]) -> Cycle? {
    guard loop.contains(where: hasReferenceHolder),
      let blamed = blamedIndex(in: loop, likelyOwners: likelyOwners)
    else { return nil }
    let steps = loop.rotated(toEndAt: blamed)
    let holders = steps.compactMap(\.holder)
    let owner = holders.first { !$0.isValue }
    if let owner, lifetimes.span(of: owner) == .immortal { return nil }

    let scope = releases.scope(of: steps, retaining: holders)
    let candidates = releases.candidates(for: steps, in: scope)
    let breaks = candidates.filter { releases.canRun($0, in: scope) }
    // Code that has nothing to do with the cycle most likely clears another instance of the part.
    // So it only casts doubt, unless it clears the owner's own property.
    if breaks.contains(where: { scope.involves($0) || $0.property === steps[0].property }) {
      return nil
    }

    // A closure shows who the owner is. Of two objects that hold each other, either may be.
    let possibleOwners = loop[blamed].isClosure ? [owner].compactMap(\.self) : holders
    let doubt: String?
    if function.file.isTest {
      doubt = Doubt.onlyInTests
    } else if let lasting = possibleOwners.first(where: { lifetimes.span(of: $0) != .mortal }) {
      doubt = Doubt.mayBeImmortal(analysis.project.spelling(of: lasting))
    } else if let release = breaks.first {
      doubt = "\(release.point.shortText) may break it"
    } else {
      doubt = doubtAboutLinks(steps, in: scope)
    }
    return Cycle(steps: steps, unreachableReleases: candidates, doubt: doubt)
  }

  /// Values alone cannot form a cycle, since each holds a copy of the next.
  private func hasReferenceHolder(_ step: Step) -> Bool {
    switch step.kind {
    case .variable, .framework, .viewHierarchy, .frameworkField: true
    default: step.holder?.isValue == false
    }
  }

  private func doubtAboutLinks(_ steps: [Step], in scope: ReleaseFinder.Scope) -> String? {
    for step in steps {
      if case .subscription(_, .unknown, _) = step.kind {
        return "a subscription lets go of its closures if its publisher finishes"
      }
      if let doubt = step.frameworkRow?.doubt { return doubt }
    }
    let replacement = releases.replacements(in: steps, scope: scope).first(where: mayBreakCycle)
    return replacement.map { "\($0.shortText) may replace one of its links" }
  }

  /// A store during an object's set-up comes before the cycle, and another cycle is no cure.
  private func mayBreakCycle(_ replacement: ProgramPoint) -> Bool {
    if linkingSites.contains(replacement.site) { return false }
    if replacement.isDeferred { return true }
    return replacement.function.kind != .initialValue && !lifetimes.runsOnce(replacement.function)
  }

  // MARK: Blame

  /// The step to change, or `nil` if the project's code declares none of them.
  ///
  /// The answer does not depend on where the loop was entered, so that a cycle is reported once.
  private func blamedIndex(in loop: [Step], likelyOwners: [TypeEntity]) -> Int? {
    let blames = loop.indices.map { index in
      blame(of: loop[index], before: loop[(index + 1) % loop.count], likelyOwners: likelyOwners)
    }
    let blamed = loop.indices.max {
      (blames[$0], loop[$0].point.position) < (blames[$1], loop[$1].point.position)
    }
    guard let blamed, blames[blamed].kind != .foreign else { return nil }
    return blamed
  }

  private func blame(of step: Step, before next: Step, likelyOwners: [TypeEntity]) -> Blame {
    var blame = blameByKind(of: step, before: next)
    let rank = next.holder.flatMap(likelyOwners.firstIndex)
    let nearness = rank.map { likelyOwners.count - $0 } ?? 0
    // An owner gets its parts first, and they get their references back to it afterwards.
    let isMadeLate = !step.isRead && step.point.function.kind != .initializer
    // Nearness counts first, and lateness only breaks a tie.
    blame.evidenceOfOwner = 2 * nearness + (isMadeLate ? 1 : 0)
    return blame
  }

  private func blameByKind(of step: Step, before next: Step) -> Blame {
    if step.isClosure { return Blame(next.isClosure ? .captureOfClosure : .captureOfUsersObject) }
    if step.isSubscription || step.frameworkRow?.rule != nil { return Blame(.registration) }
    guard let property = step.property else { return Blame(.foreign) }
    let name = analysis.project.spelling(of: property)
    let isCollection = analysis.type(of: property).isCollection
    return isCollection ? .element(ofCollectionNamed: name) : .property(named: name)
  }
}
