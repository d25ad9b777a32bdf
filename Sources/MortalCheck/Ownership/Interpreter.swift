import MortalGraph

/// What an instruction gives.
struct Value {
  enum Meaning {
    case instance
    case metatype
    case constant(Instruction.Constant)
    case text(Name)
    /// The `Bool` parameter at this position.
    case flag(Int)
    /// A call such as `.init(…)`, which waits in this slot until its type is known.
    case inferredCall(Slot)
    /// A name that is a method's, unless it turns out that no function is wanted.
    case method
  }

  var object: Node?
  var type = ValueType()
  var meaning = Meaning.instance
  /// The property that it was read from, or that holds the collection that it was read from.
  var property: Property?
  /// The name of that property, or of the variable.
  var name = Name.none
  var flow = Flow.unknown
  /// Whether its type is a protocol, and it is taken to be the one type that adopts that.
  var isInferred = false
  /// Whether storing it is a way to let go: it is an empty closure, or what a filter has left.
  var letsGo = false
  /// Whether it is one of two values, of which the other is `nil`.
  var mayBeNil = false
  /// A position in ``Interpreter/pipelines``.
  var pipeline: Int32?
  /// If it can stop a timer or the like, a position in ``Analysis/registrations``.
  var registration: Int32?

  var isMetatype: Bool { if case .metatype = meaning { true } else { false } }
  var constant: Instruction.Constant? {
    if case .constant(let value) = meaning { value } else { nil }
  }
}

/// Runs one function on symbols, and builds its ownership graph.
///
/// Every branch and every closure is run once, in the order in which it is written.
final class Interpreter {
  struct Variable {
    let name: Name
    let strength: Strength
    let isMutable: Bool
    /// How many closures lie around its declaration.
    let depth: Int
    /// What closures share it through, if it is a `var`.
    var box: Node?
    var history: [Node] = []
  }

  struct Closure {
    let object: Node
    let name: Name
    let slot: Slot
    let start: Moment
    let isInline: Bool
    /// The variables that it has captured, each with its step.
    var captured: [Slot: Int] = [:]
    var results: [Value] = []
    var loop: Registration.Loop?
    /// The strong variable in which it holds the receiver all through that loop.
    var binding: Step?
  }

  struct Field: Hashable {
    let base: Node
    let name: Name
  }

  let analysis: Analysis
  let project: Project
  let function: Function
  let file: SourceFile
  let body: ArraySlice<Instruction>

  var graph = OwnershipGraph()
  var values: [Value] = []
  var variables: [Slot: Variable] = [:]
  var fields: [Field: Value] = [:]
  /// The position of each field's latest edge.
  var fieldEdges: [Field: Int] = [:]
  /// What the open branches take the function's flags to be, the innermost last.
  var conditions: [Condition] = []
  /// The closures that are open, the innermost last.
  var closures: [Closure] = []
  var finishedClosures: [Node: Closure] = [:]
  /// The closures that the operators of each stream have been given.
  var pipelines: [[Node]] = []
  /// The parts of collections that are written out.
  var literals: [Node: [Value]] = [:]
  var results: [Value] = []
  var summary: Summary
  var receiver: Node?
  var system: Node?
  var globals: [Property: Node] = [:]
  /// Whether an object that was there already has been made to keep another.
  var hasMutated = false
  /// The instruction that is being run.
  var slot: Slot = 0

  init(_ function: Function, resultType: ValueType, analysis: Analysis) {
    (self.analysis, project) = (analysis, analysis.project)
    (self.function, file) = (function, function.file)
    body = file.facts.instructions[function.fact.body.range]
    summary = Summary(resultType: resultType)
  }

  func instruction(_ slot: Slot) -> Instruction? {
    Int(slot) < body.count ? body[body.startIndex + Int(slot)] : nil
  }

  subscript(slot: Slot?) -> Value { slot.map { values[Int($0)] } ?? Value() }

  var now: Moment {
    let instruction = body[body.startIndex + Int(slot)]
    return Moment(
      function: function, position: instruction.position, stretch: instruction.stretch,
      isDeferred: closures.contains { !$0.isInline })
  }

  var condition: Condition { conditions.last ?? Condition() }

  func run() -> Summary {
    values.reserveCapacity(body.count)
    for (index, instruction) in body.enumerated() {
      slot = Slot(index)
      values.append(evaluate(instruction.operation))
    }
    return finish()
  }

  private func evaluate(_ operation: Instruction.Operation) -> Value {
    switch operation {
    case .receiver: return makeReceiver()
    case .parameter(let index): return makeParameter(Int(index))
    case .constant(let constant): return Value(meaning: .constant(constant))
    case .text(let text): return Value(meaning: .text(text))
    case .declare(let name, let value, let strength, let isMutable):
      return declare(name, as: self[value], strength: strength, isMutable: isMutable)
    case .capture(let name, let value, let strength):
      noteListedCapture(name, of: self[value], strength: strength)
      return declare(name, as: self[value], strength: strength, isMutable: false)
    case .read(let variable): return read(variable)
    case .write(let variable, let value): write(self[value], to: variable)
    case .member(let name, let base): return member(name, of: base)
    case .store(let name, let base, let value): store(self[value], as: name, in: base)
    case .call(let name, let arguments, let base):
      return call(name, file.facts.arguments[arguments.range], on: base)
    case .invoke(let closure): return result(of: self[closure])
    case .element(let collection): return element(of: self[collection])
    case .insert(let value, let collection): insert(self[value], into: self[collection])
    case .collection(let parts):
      return collection(of: file.facts.arguments[parts.range].map { self[$0.value] })
    case .either(let first, let second): return either(self[first], self[second])
    case .cast(let value, let type):
      let reference = file.facts.typeReferences[Int(type)]
      return cast(self[value], to: project.resolve(reference, in: function.owner, file: file))
    case .beginClosure(let name, let isInline): beginClosure(name, isInline: isInline)
    case .endClosure: return endClosure()
    case .return(let value): noteResult(self[value])
    case .endlessLoop(let alive, let sequence, let thrower):
      noteLoop(alive: file.facts.arguments[alive.range], over: sequence, thrower: thrower)
    case .excludes(let branch, let end):
      graph.exclusions.append((branch.range, branch.range.upperBound..<Int(end)))
    case .assume(let parameter, let value):
      conditions.append(condition.and(Int(parameter), is: value))
    case .endAssumption: conditions.removeLast()
    case .unwrap: break
    }
    return Value()
  }

  private func makeReceiver() -> Value {
    let type = ValueType(entity: function.owner)
    if function.isStatic { return Value(type: type, meaning: .metatype) }
    receiver = graph.add(.init(.root(.receiver), type: type))
    return Value(object: receiver, type: type)
  }

  private func makeParameter(_ index: Int) -> Value {
    let parameter = function.parameters[function.parameters.startIndex + index]
    var type = project.resolve(parameter.type, in: function.owner, file: file)
    if parameter.isVariadic { type.isCollection = true }
    if type.nominal?.name == "Bool" { return Value(type: type, meaning: .flag(index)) }
    if isPlain(type) { return Value(type: type) }
    let object = graph.add(.init(.root(.parameter(index)), type: type))
    if index == 0, let receiver, isList(type.nominal), ownsViews(function.owner) {
      link(receiver, to: object, by: step(.viewHierarchy, in: function.owner), isRead: true)
    }
    return Value(
      object: object, type: type, flow: type.entity?.name == "AsyncStream" ? .stored : .unknown)
  }

  func isPlain(_ type: ValueType) -> Bool {
    type.entity.map { $0.kind == .external && Language.plainValues.contains($0.name) } ?? false
  }

  func isList(_ type: TypeEntity?) -> Bool {
    type.map { FrameworkClasses.lists.contains(where: $0.inherits) } ?? false
  }

  func isView(_ type: TypeEntity?) -> Bool {
    type.map { FrameworkClasses.views.contains(where: $0.inherits) } ?? false
  }

  func ownsViews(_ type: TypeEntity?) -> Bool {
    isView(type) || type.map { FrameworkClasses.controllers.contains(where: $0.inherits) } ?? false
  }

  func fresh(_ type: ValueType = ValueType()) -> Value {
    Value(object: graph.add(.init(.fresh, type: type)), type: type)
  }

  func step(_ kind: Step.Kind, in holder: TypeEntity? = nil) -> Step {
    Step(kind: kind, holder: holder, moment: now)
  }

  func link(
    _ source: Node, to target: Node, by step: Step?, isStrong: Bool = true, isRead: Bool = false
  ) {
    var step = step
    step?.isRead = isRead
    let steps = step.map { analysis.record(CollectionOfOne($0)) } ?? 0..<0
    var edge = OwnershipGraph.Edge(
      source, target, steps: steps, slot: slot, isStrong: isStrong, isRead: isRead)
    if !isRead { edge.condition = condition }
    graph.add(edge)
  }
}
