import MortalGraph

/// The part of a function's graph in which objects hold each other.
struct CyclicSubgraph {
  let function: Function
  /// The function's whole graph.
  let graph: OwnershipGraph
  /// The strong edges that lie on some cycle.
  let edges: [OwnershipGraph.Edge]
  let result: Node?
}

/// A chain of references from a holder that lasts to an object of the project.
struct ReferencePath {
  enum Holder {
    /// A timer, an observer, a task or a session.
    case system
    case global(Property)
    /// An object that outlives the function, while the held object dies when the function returns.
    case survivor
    /// An object with an Objective-C `assign` property, which is never set to `nil` by itself.
    case unsafeProperty
  }

  /// The function in whose graph the path lies.
  let function: Function
  let holder: Holder
  let steps: [Step]
  /// If it is not strong, its last step is unowned.
  let isStrong: Bool
  let held: TypeEntity
  /// If the held object is not `self` but something that works for `self`, the type of `self`.
  var master: TypeEntity?
  /// Whether the work also holds an argument, of which only the function's callers know more.
  var holdsArgument = false

  var registration: Registration? { steps.first?.registration }
}

/// An object puts itself in a strong property of another object.
struct Handover {
  /// The type of the object that hands itself over.
  let type: TypeEntity
  let property: Property
}

/// The finished graph of one function, and the conclusions that can be drawn from it.
struct FunctionGraph {
  private typealias Edge = OwnershipGraph.Edge

  /// The most steps that one effect may have.
  static let stepLimit = 24
  /// The most fields that an effect's access paths may have.
  static let fieldLimit = 6
  /// The most effects that one summary may have.
  static let effectLimit = 256

  /// The effects of a function, and whether a limit has dropped any.
  struct Effects {
    var all: [Summary.Effect] = []
    var isTruncated = false
  }

  private let function: Function
  private let graph: OwnershipGraph
  private let receiver: Node?
  private let system: Node?
  private let result: Node?
  private let mayHaveCycles: Bool
  /// For each object, the way by which a caller can reach it.
  private let paths: [AccessPath?]

  init(builtBy builder: GraphBuilder, result: Node?) {
    self.result = result
    function = builder.frame.function
    graph = builder.graph
    receiver = builder.receiver
    system = builder.system
    mayHaveCycles = builder.hasMutated
    paths = builder.graph.objects.indices.map { builder.graph.path(to: Node($0)) }
  }

  private func path(to node: Node) -> AccessPath? { paths[Int(node)] }

  // MARK: Cycles

  func cyclicSubgraph() -> CyclicSubgraph? {
    guard mayHaveCycles else { return nil }
    let edges = graph.edgesOnCycles()
    guard !edges.isEmpty else { return nil }
    return CyclicSubgraph(function: function, graph: graph, edges: edges, result: result)
  }

  /// Each strong property of another object that the function puts its receiver in.
  func handovers() -> [Handover] {
    guard mayHaveCycles, let type = function.owner, type.kind == .class else { return [] }
    return graph.edges.compactMap { edge in
      guard edge.target == receiver, edge.source != receiver, edge.isStrong, !edge.isRead,
        let property = edge.steps.last?.property
      else { return nil }
      return Handover(type: type, property: property)
    }
  }

  // MARK: Effects on callers

  /// The result, if the caller can reach it anyway. A struct is returned as a copy, which is new.
  var resultPath: AccessPath? {
    guard let result, graph[result].type.entity?.isValue != true else { return nil }
    return path(to: result)
  }

  /// The references that the function makes between objects that its callers can reach.
  func effects() -> Effects {
    var effects = Effects()
    var holders: Set<Node> = []
    for edge in graph.edges where !edge.isRead {
      guard let path = path(to: edge.source), holders.insert(edge.source).inserted else { continue }
      addEffects(of: edge.source, at: path, to: &effects)
    }
    if let result, resultPath == nil { addEffects(ofNewResult: result, to: &effects) }
    return effects
  }

  /// Adds an effect for each of the caller's objects that `holder` has come to hold.
  private func addEffects(of holder: Node, at holderPath: AccessPath, to effects: inout Effects) {
    func isNew(_ edge: Edge) -> Bool { !edge.isRead || edge.source != holder }
    graph.search(from: holder, following: isNew) { node, edges in
      guard let heldPath = path(to: node) else { return true }
      if concernsCallers(holderPath, holding: heldPath) {
        addEffect(holderPath, holds: heldPath, by: edges(), to: &effects)
      }
      return false
    }
  }

  /// A global lasts anyway. A reference within one root, or from the system to the receiver, is
  /// judged in this function.
  private func concernsCallers(_ holder: AccessPath, holding held: AccessPath) -> Bool {
    if held.global != nil || held.root == holder.root { return false }
    return !(holder.root == .system && held.root == .receiver)
  }

  private func addEffects(ofNewResult result: Node, to effects: inout Effects) {
    let resultPath = AccessPath(root: .result)
    if let original = path(to: result) {
      return addEffect(resultPath, holds: original, by: [], to: &effects)
    }
    addEffects(of: result, at: resultPath, to: &effects)
    // The caller may go on to give the result a reference to one of the result's holders.
    for edge in graph.edges where edge.target == result && edge.isStrong {
      guard let holder = path(to: edge.source) else { continue }
      addEffect(holder, holds: resultPath, by: [edge], to: &effects)
    }
  }

  private func addEffect(
    _ holder: AccessPath, holds held: AccessPath, by edges: [Edge], to effects: inout Effects
  ) {
    let steps = edges.steps
    guard effects.all.count < Self.effectLimit, steps.count <= Self.stepLimit,
      max(holder.fields.count, held.fields.count) <= Self.fieldLimit
    else {
      effects.isTruncated = true
      return
    }
    guard graph.canCoexist(edges) else { return }
    effects.all.append(
      Summary.Effect(
        holder: holder, held: held, steps: steps, isStrong: edges.last?.isStrong ?? true,
        condition: edges.condition))
  }

  // MARK: References from holders that last

  /// Each way in which something that lasts refers to an object that is meant to die.
  func referencePaths() -> [ReferencePath] {
    var found: [ReferencePath?] = []
    for edge in graph.edges where edge.source == system {
      let path = pathToReceiver(from: edge.target, after: [edge], holder: .system)
      found.append(path)
      if path?.isStrong != true { found.append(pathToHelper(through: edge)) }
    }
    guard mayHaveCycles else { return found.compactMap(\.self) }
    for (index, object) in graph.objects.enumerated() {
      guard case .root(.global(let property)) = object.origin else { continue }
      found.append(pathToReceiver(from: Node(index), after: [], holder: .global(property)))
    }
    guard graph.edges.contains(where: { !$0.isStrong }) else { return found.compactMap(\.self) }
    return found.compactMap(\.self) + danglingReferences() + unsafeProperties()
  }

  /// The path from a session or an observer to an object that the receiver has or makes.
  private func pathToHelper(through registration: Edge) -> ReferencePath? {
    let service = registration.steps.first?.registration?.service
    guard service == .session || service == .observer, let master = function.owner else {
      return nil
    }
    var found: ReferencePath?
    var holdsArgument = false
    func visit(_ node: Node, edges: () -> [Edge]) -> Bool {
      let root = path(to: node)?.root
      if case .parameter = root { holdsArgument = true }
      guard found == nil, root == .receiver || graph[node].construction != nil,
        let type = graph[node].type.nominal, type.kind == .class
      else { return true }
      let steps = ([registration] + edges()).steps
      found = ReferencePath(
        function: function, holder: .system, steps: steps, isStrong: true, held: type,
        master: master)
      return true
    }
    guard registration.isStrong, visit(registration.target, edges: { [] }) else { return nil }
    graph.search(from: registration.target, following: \.isStrong, visit: visit)
    found?.holdsArgument = holdsArgument
    // An observer that is given a callback belongs to the caller, which has the whole story.
    return holdsArgument && service == .observer ? nil : found
  }

  /// The Objective-C `assign` properties of other objects that the receiver is put in.
  private func unsafeProperties() -> [ReferencePath] {
    guard let type = function.owner, type.kind == .class else { return [] }
    return graph.edges.compactMap { edge in
      guard !edge.isStrong, edge.target == receiver, edge.source != receiver,
        edge.steps.last?.property?.file.isObjectiveC == true
      else { return nil }
      return ReferencePath(
        function: function, holder: .unsafeProperty, steps: edge.steps, isStrong: false, held: type)
    }
  }

  /// The shortest strong path to the receiver, or else the shortest that ends in an unowned edge.
  private func pathToReceiver(from start: Node, after prefix: [Edge], holder: ReferencePath.Holder)
    -> ReferencePath?
  {
    guard let receiver, let type = function.owner, !type.isValue else { return nil }
    var candidates: [[Edge]] = []
    if start == receiver {
      candidates = [prefix]
    } else {
      graph.search(from: start) { node, edges in
        if node == receiver { candidates.append(prefix + edges()) }
        return node != receiver
      }
    }
    let strong = candidates.first { $0.last?.isStrong == true }
    guard let edges = strong ?? candidates.first else { return nil }
    return ReferencePath(
      function: function, holder: holder, steps: edges.steps, isStrong: strong != nil, held: type)
  }

  /// The unowned references that outlive the function, to objects that die when it returns.
  private func danglingReferences() -> [ReferencePath] {
    // The variables of top-level code never go out of scope.
    guard function.kind != .topLevelCode else { return [] }
    let survivors = survivors()
    return graph.edges.compactMap { edge in
      guard !edge.isStrong, survivors.contains(edge.source), !survivors.contains(edge.target) else {
        return nil
      }
      let target = graph[edge.target]
      guard target.construction?.isThroughFactory == false, !target.escapes,
        let type = target.type.entity, type.kind == .class,
        !graph.edges.contains(where: { $0.target == edge.target && $0.isStrong })
      else { return nil }
      return ReferencePath(
        function: function, holder: .survivor, steps: edge.steps, isStrong: false, held: type)
    }
  }

  /// The objects that the caller can reach, and all that they retain.
  private func survivors() -> Set<Node> {
    var roots = paths.indices.filter { paths[$0] != nil }.map { Node($0) }
    if let result { roots.append(result) }
    var survivors = Set(roots)
    for root in roots {
      graph.search(from: root, following: \.isStrong) { node, _ in
        survivors.insert(node).inserted
      }
    }
    return survivors
  }
}
