/// Decides whether a loop of references is a fault, and what there is to doubt about it.
final class CycleJudge {
  private let analysis: Analysis
  private let releases: ReleaseFinder
  private let lifetimes: Lifetimes
  private let setUpCode: SetUpCode
  private let unusedCode: UnusedCode
  private let counting: ReferenceCounting
  /// The stores that make a link of some cycle.
  private let linkingSites: Set<FilePosition>
  /// For each property that has been asked about, the stores that may break a cycle through it.
  private var breakingReplacements: [Property: [Replacement]] = [:]

  init(
    analysis: Analysis, releases: ReleaseFinder, lifetimes: Lifetimes, setUpCode: SetUpCode,
    unusedCode: UnusedCode, counting: ReferenceCounting
  ) {
    self.analysis = analysis
    self.releases = releases
    self.lifetimes = lifetimes
    self.setUpCode = setUpCode
    self.unusedCode = unusedCode
    self.counting = counting
    let steps = analysis.cyclicSubgraphs.flatMap(\.edges.steps)
    linkingSites = Set(steps.filter { !$0.isRead }.map(\.point.site))
  }

  func blamer(in subgraph: CyclicSubgraph) -> CycleBlamer {
    CycleBlamer(in: subgraph, analysis: analysis)
  }

  /// Returns `nil` if the loop is no fault.
  func cycle(from loop: [Step], in function: Function, blamer: CycleBlamer) -> Cycle? {
    guard loop.contains(where: hasReferenceHolder), loop.allSatisfy(counting.retains),
      !isPartOfGlobal(loop, in: function), let blamed = blamer.blamedIndex(in: loop)
    else { return nil }
    let steps = loop.rotated(toEndAt: blamed)
    let holders = steps.compactMap(\.holder)
    let owner = holders.first { !$0.isValue }
    if let owner, lifetimes.span(of: owner) == .immortal { return nil }

    let scope = releases.scope(of: steps, retaining: holders)
    let candidates = releases.candidates(for: steps, in: scope)
    // Code that has nothing to do with the cycle most likely clears another instance of the part.
    // So it only casts doubt, unless it clears the owner's own property.
    let related = candidates.filter { scope.involves($0) || $0.property === steps[0].property }
    let cure = releases.bestCure(among: related, in: scope)
    if cure?.cure == .full { return nil }

    // A closure shows who the owner is. Of two objects that hold each other, either may be.
    let possibleOwners = loop[blamed].isClosure ? [owner].compactMap(\.self) : holders
    let doubt: Doubt?
    if function.file.isTest {
      doubt = .onlyInTests
    } else if let unused = unusedCode.doubt(about: function) {
      doubt = unused
    } else if let lasting = possibleOwners.first(where: { lifetimes.span(of: $0) != .mortal }) {
      doubt = .mayBeImmortal(analysis.project.spelling(of: lasting))
    } else if let cure {
      doubt = .about(cure.cure, by: cure.release)
    } else if let stranger = releases.bestCure(among: candidates, in: scope) {
      doubt = "\(stranger.release.point.shortText) may break the cycle"
    } else if let lasting = lastingClass(settingUp: loop, in: function) {
      doubt = .runsOnce(for: analysis.project.spelling(of: lasting))
    } else {
      doubt =
        steps.lazy.compactMap(\.doubt).first ?? doubtAboutReplacements(in: steps, scope: scope)
    }
    let unreachable = cure == nil ? candidates : []
    return Cycle(steps: steps, unreachableReleases: unreachable, doubt: doubt)
  }

  /// Values alone cannot form a cycle, since each holds a copy of the next.
  private func hasReferenceHolder(_ step: Step) -> Bool {
    switch step.kind {
    case .variable, .framework, .viewHierarchy, .frameworkField, .wrapper: true
    case .property(let property) where property.fact.traits.contains(.state): true
    default: step.holder?.isValue == false
    }
  }

  /// Whether the loop is made once, for the value of a global, which lasts anyway.
  private func isPartOfGlobal(_ loop: [Step], in function: Function) -> Bool {
    setUpCode.computesGlobal(function) && !loop.contains(where: \.point.isDeferred)
  }

  /// The long-lived class whose set-up is all that makes a loop.
  private func lastingClass(settingUp loop: [Step], in function: Function) -> TypeEntity? {
    let points = loop.filter { !$0.isRead && $0.point.function === function }.map(\.point)
    let classes = points.map(lifetimes.lastingClass)
    return classes.contains(nil) ? nil : classes.first ?? nil
  }

  /// The doubt that comes from a member of a loop putting something new in a link after it.
  private func doubtAboutReplacements(in loop: [Step], scope: ReleaseFinder.Scope) -> Doubt? {
    for (index, step) in loop.enumerated() {
      let replacement = step.property.map(replacements)?.first {
        releases.canReplace(lastOf: loop[...index], by: $0, in: scope)
      }
      if let replacement {
        return "\(replacement.point.shortText) may break the cycle by storing a new value"
      }
    }
    return nil
  }

  private func replacements(of property: Property) -> [Replacement] {
    if let known = breakingReplacements[property] { return known }
    let log = analysis.usage.releases
    let all = log.storeCounts[property, default: 0] > 1 ? log.replacements[property] ?? [] : []
    let breaking = all.filter { mayBreakCycle($0.point) }
    breakingReplacements[property] = breaking
    return breaking
  }

  /// A store during an object's set-up comes before the cycle, and another cycle is no cure.
  private func mayBreakCycle(_ replacement: ProgramPoint) -> Bool {
    if linkingSites.contains(replacement.site) { return false }
    if replacement.isDeferred { return true }
    return replacement.function.kind != .initialValue && !setUpCode.runsOnce(replacement.function)
  }
}
