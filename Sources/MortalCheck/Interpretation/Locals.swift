import MortalGraph

/// The local variables of one function, and the closures that capture them.
final class Locals {
  struct Variable {
    let name: Name
    let strength: Strength
    let isMutable: Bool
    /// How many closures lie around its declaration.
    let closureDepth: Int
    /// The object through which closures share a `var`.
    var box: Node?
    /// Every object that a `var` has had so far. A closure that captures it may see any of them.
    var objects: [Node] = []
    /// Each value that an assignment has replaced, with the slot of that assignment.
    var replaced: [(slot: Slot, value: Value)] = []
  }

  struct Closure {
    let object: Node
    /// The name of a local function, or ``Name/none``.
    let name: Name
    let firstSlot: Slot
    let start: ProgramPoint
    let isInline: Bool
    /// For each variable that it has captured, the index of that edge.
    var captureEdges: [Slot: Int] = [:]
    var results: [Value] = []
    /// The closures that are written directly in it, and that run at some other time.
    var innerClosures: [Node] = []
    /// Its first endless loop.
    var loop: EndlessLoop?
    /// The strong variable in which it holds the function's receiver all through that loop.
    var receiverInLoop: Step?
    /// The methods that it is sure to call on the function's receiver.
    var sureCalls: [Function] = []
    /// The `@Observable` objects whose properties it reads.
    var observed: [Value] = []
    /// The task group that it fills in an endless loop, if its parameter turns out to be one.
    var undrainedGroup: UndrainedGroup?

    /// Whether there is anything to know about it once it has ended.
    fileprivate var isNotable: Bool {
      !results.isEmpty || loop != nil || !sureCalls.isEmpty || !observed.isEmpty
        || undrainedGroup != nil || !innerClosures.isEmpty
    }
  }

  /// The first endless loop outside any closure.
  private(set) var functionLoop: EndlessLoop?

  private let builder: GraphBuilder
  private let frame: Frame
  private var variables: [Slot: Variable] = [:]
  /// The closures around the current instruction, the innermost last.
  private var openClosures: [Closure] = []
  /// The closures that have ended, if they are notable.
  private var finishedClosures: [Node: Closure] = [:]

  init(builder: GraphBuilder) {
    self.builder = builder
    frame = builder.frame
  }

  // MARK: Variables

  /// Declares a variable in the current slot, and returns its value.
  func declare(_ name: Name, as value: Value, strength: Strength, isMutable: Bool) -> Value {
    var value = isMutable ? builder.copy(value) : value
    if value.constant != nil { value.meaning = .instance }
    if isMutable, case .flag = value.meaning { value.meaning = .instance }
    if value.property == nil { value.name = name }

    var variable = Variable(
      name: name, strength: strength, isMutable: isMutable, closureDepth: openClosures.count)
    if isMutable, let object = value.object { variable.objects = [object] }
    variables[frame.slot] = variable
    return value
  }

  func variable(_ slot: Slot) -> Variable? { variables[slot] }

  func read(_ slot: Slot) -> Value {
    capture(slot)
    return frame[slot]
  }

  func assign(_ value: Value, to slot: Slot) {
    // The assignments so far are left out of this copy, so that adding one copies no array.
    guard let (name, isMutable, box) = variables[slot].map({ ($0.name, $0.isMutable, $0.box) })
    else { return }
    let oldType = frame[slot].type
    variables[slot]?.replaced.append((frame.slot, frame[slot]))
    var value = isMutable ? builder.copy(value) : value
    if oldType.isKnown, !value.type.isKnown { value.type = oldType }
    if value.property == nil { value.name = name }
    if value.constant != nil { value.meaning = .instance }
    frame.assign(value, toVariable: slot)

    guard isMutable, let object = value.object else { return }
    variables[slot]?.objects.append(object)
    if let box { builder.mutate(box, toHold: object, by: builder.step(.variable(name))) }
  }

  /// After a branch that began at `start`, a variable has its new value or still its old one.
  func join(_ slot: Slot, since start: Slot) {
    let inBranch = variables[slot]?.replaced.reversed().prefix { $0.slot >= start }
    guard let old = inBranch?.last?.value else { return }
    frame.assign(builder.join(old, frame[slot]), toVariable: slot)
  }

  // MARK: Captures

  /// Makes each closure between a variable's declaration and this use of it hold the variable.
  func capture(_ slot: Slot) {
    guard !openClosures.isEmpty, let variable = variables[slot],
      variable.closureDepth < openClosures.count, variable.strength != .weak
    else { return }
    let isStrong = variable.strength == .strong
    if !variable.isMutable { giveObject(toVariable: slot) }
    let target = variable.isMutable && isStrong ? box(of: variable, at: slot) : frame[slot].object
    guard let target else { return }

    let isOnlyPassedOn = isReadForWeakCapture
    for depth in variable.closureDepth..<openClosures.count {
      let name = openClosures[depth].name
      let kind = Step.Kind.capture(variable.name, closure: name, isOnlyPassedOn: isOnlyPassedOn)
      if let edge = openClosures[depth].captureEdges[slot] {
        if !isOnlyPassedOn { builder.graph.relabel(edge: edge, as: kind) }
      } else {
        let step = Step(kind: kind, point: openClosures[depth].start, isInherited: true)
        let edge = builder.link(
          openClosures[depth].object, to: target, by: step, isStrong: isStrong)
        openClosures[depth].captureEdges[slot] = edge
      }
    }
  }

  /// A value of unknown type needs an object once a closure captures it, since the value may be
  /// given that closure, as in `item.onTap = { item.close() }`.
  private func giveObject(toVariable slot: Slot) {
    var value = frame[slot]
    guard value.object == nil, !value.type.isKnown, case .instance = value.meaning,
      value.duration == .unknown
    else { return }
    value.object = builder.holder(value) ?? builder.fresh().object
    frame.assign(value, toVariable: slot)
  }

  /// Whether the current instruction reads a variable only for an inner closure's `[weak …]`.
  private var isReadForWeakCapture: Bool {
    guard case .beginClosure = frame.nextOperation,
      case .capture(_, frame.slot, .weak) = frame.instruction(at: frame.slot + 2)?.operation
    else { return false }
    return true
  }

  private func box(of variable: Variable, at slot: Slot) -> Node {
    if let box = variable.box { return box }
    let box = builder.graph.addObject(.fresh)
    for object in variable.objects {
      builder.link(box, to: object, by: builder.step(.variable(variable.name)))
    }
    variables[slot]?.box = box
    return box
  }

  /// Declares an entry of the current closure's capture list, and returns its value.
  func declareCapture(_ name: Name, as value: Value, strength: Strength) -> Value {
    if strength != .weak, let closure = openClosures.last, let object = value.object {
      let kind = Step.Kind.capture(name, closure: closure.name, isOnlyPassedOn: false)
      let step = Step(kind: kind, point: closure.start)
      builder.link(closure.object, to: object, by: step, isStrong: strength == .strong)
    }
    return declare(name, as: value, strength: strength, isMutable: false)
  }

  // MARK: Closures

  var isInClosure: Bool { !openClosures.isEmpty }

  func beginClosure(_ name: Name, isInline: Bool) {
    let object = builder.graph.addObject(.fresh, type: ValueType(isFunction: true))
    openClosures.append(
      Closure(
        object: object, name: name, firstSlot: frame.slot, start: frame.point, isInline: isInline))
    if !isInline { frame.deferredClosureDepth += 1 }
  }

  /// Ends the innermost closure, and returns it as a value.
  func endClosure() -> Value {
    guard let closure = openClosures.popLast() else { return Value() }
    if !closure.isInline {
      frame.deferredClosureDepth -= 1
      updateClosure { $0.innerClosures.append(closure.object) }
    }
    if closure.isNotable { finishedClosures[closure.object] = closure }
    // An empty closure only declares its parameters.
    let isEmpty = (closure.firstSlot + 1..<frame.slot).allSatisfy {
      if case .declare = frame.instruction(at: $0)?.operation { true } else { false }
    }
    return Value(
      object: closure.object, type: ValueType(isFunction: true), replacesLikeNil: isEmpty)
  }

  /// Notes something about the innermost closure, if there is one.
  func updateClosure(_ update: (inout Closure) -> Void) {
    if let depth = openClosures.indices.last { update(&openClosures[depth]) }
  }

  func finishedClosure(_ object: Node) -> Closure? { finishedClosures[object] }

  /// What calling a closure gives, if the closure was written in this function.
  func result(ofCalling closure: Value) -> Value {
    builder.merge(closure.object.flatMap(finishedClosure)?.results ?? [])
  }

  // MARK: Endless loops

  /// Notes a loop whose header may never end it.
  ///
  /// - Parameter aliveVariables: The variables that stay alive through the loop.
  func noteLoop(over sequence: Slot?, exit: Instruction.LoopExit?, aliveVariables: [Slot]) {
    let duration = sequence == nil ? .endless : frame[sequence].duration
    if duration == .finite { return }
    // A sequence that can throw is likely to end that way.
    if exit == .errorOfSequence, duration != .endless { return }

    let isAsyncStream = frame[sequence].type.entity?.inherits(anyOf: Streams.fedByContinuation)
    let isOverStream = sequence != nil && (duration != .unknown || isAsyncStream == true)
    let loop = EndlessLoop(
      point: frame.point, duration: duration, source: frame[sequence].property,
      mayThrow: exit == .errorOfBody, hasJump: exit == .jump,
      waitsForStream: isOverStream && exit != .jump)
    let holder = aliveVariables.first {
      builder.isReceiver(frame[$0]) && variables[$0]?.strength == .strong
    }
    noteLoop(loop, holdingReceiverIn: holder.flatMap { variables[$0]?.name })
  }

  /// - Parameter variable: The variable that holds the function's receiver all through the loop.
  func noteLoop(_ loop: EndlessLoop, holdingReceiverIn variable: Name?) {
    guard let depth = openClosures.indices.last else {
      if loop.outranks(functionLoop) { functionLoop = loop }
      return
    }
    guard loop.outranks(openClosures[depth].loop) else { return }
    openClosures[depth].loop = loop
    if let variable {
      let start = openClosures[depth].start
      openClosures[depth].receiverInLoop = Step(kind: .loopVariable(variable), point: start)
    }
  }
}
