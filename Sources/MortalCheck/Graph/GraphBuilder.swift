import MortalGraph

/// Adds the objects and the edges of one function's graph, each at the current instruction.
final class GraphBuilder {
  private struct Field: Hashable {
    let base: Node
    let name: Name
  }

  /// How many objects a variable may stand for after the branches that assign it.
  private static let alternativeLimit = 16

  let frame: Frame
  var graph = OwnershipGraph()

  /// The object `self`.
  private(set) var receiver: Node?
  /// The holder of all timers, observers, tasks and sessions, if the function uses any.
  private(set) var system: Node?
  /// Whether an object was given a reference after it was made. Nothing else can close a cycle.
  private(set) var hasMutated = false

  private var globals: [Property: Node] = [:]
  /// The value that each field was last read as, or given.
  private var fieldValues: [Field: Value] = [:]
  /// The index of each field's latest edge.
  private var fieldEdges: [Field: Int] = [:]
  /// The parts of each collection literal.
  private var literals: [Node: [Value]] = [:]
  /// For each Swift collection, the edges by which something was given its value.
  private var collectionHolders: [Node: [Int]] = [:]
  /// For each object that stands for one of several new objects, those objects.
  private var alternatives: [Node: [Node]] = [:]
  /// The conditions of the open branches, the innermost last.
  private var conditions: [Condition] = []

  init(_ frame: Frame) { self.frame = frame }

  // MARK: Objects

  func fresh(_ type: ValueType = ValueType()) -> Value {
    Value(object: graph.addObject(.fresh, type: type), type: type)
  }

  func addReceiver(_ type: ValueType) -> Value {
    receiver = graph.addObject(.root(.receiver), type: type)
    return Value(object: receiver, type: type)
  }

  func isReceiver(_ value: Value) -> Bool { receiver != nil && value.object == receiver }

  func systemObject() -> Node {
    let object = system ?? graph.addObject(.root(.system))
    system = object
    return object
  }

  func object(of global: Property, type: ValueType) -> Node {
    let object = globals[global] ?? graph.addObject(.root(.global(global)), type: type)
    globals[global] = object
    return object
  }

  /// The node of a value that is about to be given a reference.
  ///
  /// A value that came from an unread field gets its node now.
  func holder(_ value: Value) -> Node? {
    guard value.object == nil, let field = value.unreadField else { return value.object }
    if let known = knownValue(ofField: field.name, of: field.base)?.object { return known }
    let object = graph.addObject(.field(field.name, of: field.base))
    let step = step(.frameworkField(field.name, .unlisted), in: graph[field.base].type.nominal)
    noteExisting(field.base, holds: object, by: step)
    remember(Value(object: object), asField: field.name, of: field.base)
    return object
  }

  /// Whether the function has made a value or got it from a call, and the value holds something.
  func isNewHolder(_ value: Value) -> Bool {
    guard let object = value.object, case .fresh = graph[object].origin else { return false }
    return graph.hasEdges(from: object)
  }

  /// Notes that a value goes to code that is not followed.
  func noteEscape(of value: Value) {
    noteHandles(in: value, storedIn: nil)
    guard let object = value.object else { return }
    graph[object].escapes = true
    graph[object].construction?.isHandedOn = true
  }

  /// The name of the framework's property that a value was read from, if it was.
  func frameworkField(holding value: Value) -> Name? {
    guard value.property == nil, let object = value.object,
      case .field(let name, _) = graph[object].origin, name != AccessPath.element
    else { return nil }
    return name
  }

  /// Notes where a timer, a token or a task has gone. It may be part of a collection literal.
  func noteHandles(in value: Value, storedIn property: Property?) {
    forEachPart(of: value) { $0.registration?.noteHandle(storedIn: property) }
  }

  // MARK: Branches

  var condition: Condition { conditions.last ?? Condition() }

  func beginAssumption(parameter: Int, is value: Bool) {
    conditions.append(condition.and(parameter, is: value))
  }

  func endAssumption() { conditions.removeLast() }

  // MARK: Edges

  func step(_ kind: Step.Kind, in holder: TypeEntity? = nil) -> Step {
    Step(kind: kind, holder: holder, point: frame.point)
  }

  /// Gives a reference to an object that is just being made, and returns the edge's index.
  @discardableResult
  func link(_ source: Node, to target: Node, by step: Step?, isStrong: Bool = true) -> Int {
    if step?.isClosure != true, step?.isVariable != true {
      graph[target].construction?.isHandedOn = true
    }
    return add(
      OwnershipGraph.Edge(
        source: source, target: target, steps: step.map { [$0] } ?? [], slot: frame.slot,
        isStrong: isStrong, condition: condition))
  }

  /// Gives a reference to an object that exists already, and returns the edge's index.
  @discardableResult
  func mutate(_ source: Node, toHold target: Node, by step: Step, isStrong: Bool = true) -> Int {
    hasMutated = true
    return link(source, to: target, by: step, isStrong: isStrong)
  }

  /// Adds the references that code outside the project makes from one value to some others.
  func retain(_ values: [Value], in holder: Value, by kind: Step.Kind, key: Name? = nil) {
    for value in values {
      guard let object = value.object, let source = self.holder(holder) else { continue }
      // Of the views in `[title, button]`, only one that holds something can be on a cycle.
      let part = literalParts(of: value)?.first { $0.object.map(graph.hasEdges) == true }
      let held = part ?? value
      var step = step(kind, in: holder.type.nominal)
      step.key = key
      step.heldType = held.type.nominal
      step.heldProperty = held.property
      step.heldField = frameworkField(holding: held)
      mutate(source, toHold: object, by: step)
    }
  }

  /// Adds a reference that a callee makes.
  func mutate(
    _ source: Node, toHold target: Node, by steps: [Step], isStrong: Bool, when condition: Condition
  ) {
    hasMutated = true
    add(
      OwnershipGraph.Edge(
        source: source, target: target, steps: steps, slot: frame.slot, isStrong: isStrong,
        condition: condition))
  }

  /// Adds a reference that was there before the function ran, and returns the edge's index.
  @discardableResult
  func noteExisting(_ source: Node, holds target: Node, by step: Step) -> Int {
    var step = step
    step.isRead = true
    return add(
      OwnershipGraph.Edge(
        source: source, target: target, steps: [step], slot: frame.slot, isRead: true))
  }

  @discardableResult
  private func add(_ edge: OwnershipGraph.Edge) -> Int {
    let index = graph.add(edge)
    if !edge.isRead, graph[edge.target].type.isCollection {
      collectionHolders[edge.target, default: []].append(index)
    }
    guard !alternatives.isEmpty, let sources = alternatives[edge.source] else { return index }
    // What is done to one of several objects may be done to each.
    for source in sources {
      var copy = edge
      copy.source = source
      graph.add(copy)
    }
    return index
  }

  // MARK: Fields

  /// The value that the function has already read from a field, or stored in it.
  func knownValue(ofField name: Name, of base: Node) -> Value? {
    fieldValues[Field(base: base, name: name)]
  }

  /// - Parameter edge: The edge that a later store to the field takes the place of.
  func remember(_ value: Value, asField name: Name, of base: Node, edge: Int? = nil) {
    let field = Field(base: base, name: name)
    fieldValues[field] = value
    if let edge { fieldEdges[field] = edge }
  }

  /// Cuts a field's old edge, if the current store is sure to follow the code that made that edge.
  func overwriteField(_ name: Name, of base: Node) {
    let field = Field(base: base, name: name)
    guard let old = fieldEdges[field],
      frame.instruction(at: graph.edges[old].slot)?.block == frame.point.block
    else { return }
    graph.cut(edge: old)
    fieldEdges[field] = nil
    fieldValues[field] = nil
  }

  // MARK: Collections

  func collection(of parts: [Value]) -> Value {
    var type = parts.first?.type ?? ValueType()
    if parts.contains(where: { $0.type.entity !== type.entity }) { type = ValueType() }
    type.isCollection = true
    let collection = graph.addObject(.fresh, type: type)
    literals[collection] = parts
    for object in parts.compactMap(\.object) { link(collection, to: object, by: step(.element)) }
    return Value(object: collection, type: type)
  }

  /// The parts of a collection literal, or `nil` for any other value.
  func literalParts(of value: Value) -> [Value]? { value.object.flatMap { literals[$0] } }

  /// Visits the parts of a collection literal, or else the value itself.
  func forEachPart(of value: Value, _ visit: (Value) -> Void) {
    guard let parts = literalParts(of: value) else { return visit(value) }
    parts.forEach(visit)
  }

  /// Each read gives an object of its own, since two reads need not give the same element.
  func element(of collection: Value) -> Value {
    let type = collection.type.element
    var element = Value(type: type, property: collection.property, name: collection.name)
    guard collection.type.isCollection, let base = collection.object, !type.isPlain else {
      return element
    }
    let object = graph.addObject(.field(AccessPath.element, of: base), type: type)
    noteExisting(base, holds: object, by: step(.element))
    element.object = object
    return element
  }

  /// Prepares a change to a Swift collection, which is a value: whatever was given the collection
  /// earlier keeps the elements that it had then.
  func separateCopies(of collection: Value) {
    guard !frame.function.file.isObjectiveC, let node = collection.object,
      let holders = collectionHolders.removeValue(forKey: node)
    else { return }
    func isStorage(_ edge: Int) -> Bool {
      guard let step = graph.edges[edge].steps.last else { return false }
      guard let property = collection.property else { return step.isVariable }
      return step.property?.name == property.name
    }
    let copies = holders.filter { graph.edges[$0].target == node && !isStorage($0) }
    guard !copies.isEmpty else { return }

    let snapshot = graph.addObject(.fresh, type: collection.type)
    for var edge in graph.edgeIndices(from: node).map({ graph.edges[$0] }) {
      edge.source = snapshot
      graph.add(edge)
    }
    for edge in copies { graph.redirect(edge: edge, to: snapshot) }
  }

  // MARK: Copies and choices

  /// The value of a variable after a branch that may have replaced it.
  ///
  /// Objects that were there before the function ran are not joined, since the function's callers
  /// could not tell which of them is meant.
  func join(_ old: Value, _ new: Value) -> Value {
    guard let oldObject = old.object else { return new }
    guard let newObject = new.object else { return old }
    guard oldObject != newObject else { return new }
    let isValue = new.type.isFunction || new.type.isCollection || new.type.entity?.isValue == true
    let objects = [oldObject, newObject].flatMap { alternatives[$0] ?? [$0] }
    let areNew = objects.allSatisfy { graph.path(to: $0) == nil }
    guard isValue || areNew && objects.count <= Self.alternativeLimit else { return new }

    let joined = merge([new, old])
    if !isValue, let choice = joined.object { alternatives[choice] = objects }
    return joined
  }

  /// A copy of a struct or a collection holds what the original holds. Changing it leaves the
  /// original alone. Any other value is returned as it is.
  func copy(_ value: Value) -> Value {
    guard value.type.isCollection || value.type.entity?.isValue == true else { return value }
    let copy = graph.addObject(.fresh, type: value.type)
    if let original = value.object { link(copy, to: original, by: nil) }
    return Value(object: copy, type: value.type, registration: value.registration)
  }

  func either(_ first: Value, _ second: Value) -> Value {
    var value = merge([first, second])
    value.mayBeNil = first.isNothing || first.mayBeNil || second.isNothing || second.mayBeNil
    return value
  }

  /// A value that is one of several. If they are different objects, it holds them all.
  func merge(_ choices: [Value]) -> Value {
    if choices.count == 1 { return choices[0] }
    guard var merged = choices.first(where: { $0.object != nil }) else {
      return choices.first { $0.constant == nil } ?? Value()
    }
    let objects = choices.compactMap(\.object)
    guard objects.contains(where: { $0 != merged.object }) else { return merged }

    let choice = graph.addObject(.fresh, type: merged.type)
    for object in objects {
      add(
        OwnershipGraph.Edge(
          source: choice, target: object, steps: [], slot: frame.slot, condition: condition))
    }
    merged.object = choice
    merged.property = nil
    return merged
  }
}
