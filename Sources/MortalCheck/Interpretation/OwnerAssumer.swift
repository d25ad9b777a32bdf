import MortalGraph

/// Adds the references to and from `self` that a function does not show, but that its types make likely.
///
/// A controller that gives a closure to a view nearly always has that view on its screen, even if
/// the view came from a nib or from a call that was not followed. A cycle through an assumed
/// reference is only suspect.
struct OwnerAssumer: InterpreterPart {
  let context: FunctionContext

  /// - Parameter result: The object that the function returns.
  func addReferences(result: Node?) {
    guard builder.hasMutated, let receiver = builder.receiver, let owner = function.owner,
      owner.kind == .class
    else { return }
    for object in strangers(holding: receiver) {
      guard let step = step(from: owner, to: object, isResult: object == result) else { continue }
      builder.noteExisting(receiver, holds: object, by: step)
    }
    for delegate in weakDelegates(of: receiver, type: owner) {
      let step = builder.step(.ownership, in: builder.graph[delegate].type.nominal)
      builder.noteExisting(delegate, holds: receiver, by: step)
    }
  }

  /// The objects that the function has read from the receiver's weak references to its owner.
  ///
  /// Such a reference is weak because it would close a cycle. A closure that captures the object
  /// closes the same cycle.
  private func weakDelegates(of receiver: Node, type: TypeEntity) -> [Node] {
    builder.graph.objects.indices.map { Node($0) }.filter { node in
      guard case .field(let name, receiver) = builder.graph[node].origin else { return false }
      return type.property(name)?.strength == .weak
        && Language.refersToOwner(project.spelling(of: name))
    }
  }

  /// The objects that hold the receiver, and that the receiver is not known to hold.
  private func strangers(holding receiver: Node) -> [Node] {
    let graph = builder.graph
    var holders = graph.holders(of: receiver).filter { graph[$0].type.nominal != nil }
    guard !holders.isEmpty else { return [] }
    var owned: Set<Node> = [receiver]
    graph.search(from: receiver, following: \.isStrong) { node, _ in owned.insert(node).inserted }
    holders.removeAll { owned.contains($0) || graph.path(to: $0)?.global != nil }
    return holders
  }

  private func step(from owner: TypeEntity, to object: Node, isResult: Bool) -> Step? {
    guard let type = builder.graph[object].type.nominal else { return nil }
    if owner.ownsViews, type.inherits(anyOf: FrameworkClasses.likelyViewParts),
      mayBeOnScreen(object, of: owner, isResult: isResult)
    {
      var step = builder.step(.viewHierarchy, in: owner)
      step.heldType = type
      // A list keeps the cell or the header that its delegate returns.
      step.isAssumed = !(isResult && context.frameworks.startsWithList)
      return step
    }
    // The nodes of a list or a tree all have one type, so that type says nothing about who owns whom.
    guard comesFromElsewhere(object), !type.isRelated(to: owner),
      let property = analysis.property(of: owner, thatCanKeep: type)
    else { return nil }
    var step = builder.step(.property(property), in: owner)
    step.isAssumed = true
    return step
  }

  /// Whether an object was passed in or returned by a call, so that its other holders are unknown.
  private func comesFromElsewhere(_ object: Node) -> Bool {
    let graph = builder.graph
    if let path = graph.path(to: object) { return path.root != .receiver }
    // An edge with no steps leads from a choice between objects to one of those objects.
    let isChoice = graph.edgeIndices(from: object).contains { graph.edges[$0].steps.isEmpty }
    return graph[object].construction == nil && !isChoice
  }

  private func mayBeOnScreen(_ view: Node, of owner: TypeEntity, isResult: Bool) -> Bool {
    let object = builder.graph[view]
    switch object.origin {
    case .fresh:
      return isResult || object.escapes || object.construction?.isThroughFactory != false
    case .field(_, let base):
      // A controller's weak property has one of its views. A view's may have its superview.
      return base == builder.receiver && !owner.isView
    case .root:
      return false
    }
  }
}
