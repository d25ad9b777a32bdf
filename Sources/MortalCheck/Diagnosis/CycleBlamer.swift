import MortalReport

/// Chooses the step to change in each loop that one function makes.
struct CycleBlamer {
  private let analysis: Analysis
  /// The type of `self`, and then what the function returns and what that leads to, nearest first.
  private let likelyOwners: [TypeEntity]

  init(in subgraph: CyclicSubgraph, analysis: Analysis) {
    self.analysis = analysis
    // A static method is only filed under its type, which need not own anything that it makes.
    var owners = subgraph.function.isStatic ? [] : [subgraph.function.owner]
    if let result = subgraph.result {
      owners.append(subgraph.graph[result].type.entity)
      subgraph.graph.search(from: result) { node, _ in
        owners.append(subgraph.graph[node].type.entity)
        return true
      }
    }
    likelyOwners = owners.compactMap(\.self)
  }

  /// The step to change, or `nil` if the project's code declares none of them.
  ///
  /// The answer does not depend on where the loop was entered, so that a cycle is reported once.
  func blamedIndex(in loop: [Step]) -> Int? {
    let blames = loop.indices.map { blame(of: loop[$0], before: loop[($0 + 1) % loop.count]) }
    let blamed = loop.indices.max {
      (blames[$0], loop[$0].point.position) < (blames[$1], loop[$1].point.position)
    }
    guard let blamed, blames[blamed].kind != .foreign else { return nil }
    return blamed
  }

  private func blame(of step: Step, before next: Step) -> Blame {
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
    if step.frameworkField?.refersBack == true, !step.isRead { return Blame(.property) }
    guard let property = step.property else { return Blame(.foreign) }
    let name = analysis.project.spelling(of: property)
    if analysis.type(of: property).isCollection { return .element(ofCollectionNamed: name) }
    // A part that its owner has made would die at once if that reference were weak.
    let isPart = analysis.usage.releases.partProperties.contains(property)
    return isPart ? Blame(.element) : .property(named: name)
  }
}
