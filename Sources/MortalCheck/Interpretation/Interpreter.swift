import MortalGraph

/// Runs one function on symbolic values, and builds its ownership graph.
///
/// Every branch and every closure is run once, in the order in which it is written. A call of one
/// of the project's functions applies that function's ``Summary``.
final class Interpreter: InterpreterPart {
  struct Outcome {
    let graph: FunctionGraph
    let summary: Summary
    /// Whether a limit has kept some effects out of the summary.
    let isTruncated: Bool
  }

  let context: FunctionContext

  private let declaredResultType: ValueType
  /// The values of the function's `return` statements.
  private var results: [Value] = []

  init(_ context: FunctionContext, resultType: ValueType) {
    self.context = context
    declaredResultType = resultType
  }

  func run() -> Outcome {
    frame.run(evaluate)
    let result = builder.merge(results)
    var resultType = declaredResultType
    if function.kind == .initialValue {
      if !resultType.isKnown, !result.isMetatype { resultType = result.type }
      writer.storeInitialValue(result, ofType: resultType)
    }
    writer.cutRelinkedEdges()
    OwnerAssumer(context: context).addReferences(result: result.object)

    let graph = FunctionGraph(builtBy: builder, result: result.object)
    let effects = graph.effects()
    let summary = Summary(
      effects: effects.all, resultType: resultType, resultDuration: result.duration,
      resultPath: graph.resultPath, constructions: returnedConstructions(),
      loop: locals.functionLoop, releaseEffects: context.releases.effects,
      relinked: context.relinked)
    return Outcome(graph: graph, summary: summary, isTruncated: effects.isTruncated)
  }

  private func returnedConstructions() -> [Construction] {
    guard function.kind != .initialValue, function.fact.result.isKnown else { return [] }
    let constructions = results.compactMap { $0.object.flatMap { builder.graph[$0].construction } }
    for construction in constructions { construction.isReturned = true }
    return constructions
  }

  // MARK: Instructions

  private func evaluate(_ operation: Instruction.Operation) -> Value {
    switch operation {
    case .receiver: return receiver()
    case .parameter(let index): return parameter(Int(index))
    case .constant(let constant): return Value(meaning: .constant(constant))
    case .text(let text): return Value(meaning: .text(text))

    case .declare(let name, let value, let strength, let isMutable):
      return locals.declare(name, as: frame[value], strength: strength, isMutable: isMutable)
    case .capture(let name, let value, let strength):
      return locals.declareCapture(name, as: frame[value], strength: strength)
    case .read(let variable): return locals.read(variable)
    case .write(let variable, let value): write(frame[value], toVariable: variable)
    case .join(let variable, let start): locals.join(variable, since: start)

    case .member(let name, let base): return reader.member(name, of: base)
    case .store(let name, let base, let value): writer.store(frame[value], as: name, in: base)
    case .call(let name, let arguments, let base):
      return calls.result(of: frame.call(name, arguments), on: base)
    case .invoke(let closure): return locals.result(ofCalling: frame[closure])

    case .element(let collection): return builder.element(of: frame[collection])
    case .wrapper(let instance): return reader.wrapper(of: frame[instance])
    case .insert(let value, let collection):
      writer.insert(frame[value], into: frame[collection], isKeyed: true)
    case .collection(let parts):
      return builder.collection(of: frame.arguments(parts).map { frame[$0.value] })
    case .either(let first, let second): return builder.either(frame[first], frame[second])
    case .cast(let value, let type):
      let reference = function.file.facts.typeReferences[Int(type)]
      return converter.cast(frame[value], to: project.resolve(reference, in: function))
    case .unwrap: break

    case .beginClosure(let name, let isInline): locals.beginClosure(name, isInline: isInline)
    case .endClosure: return locals.endClosure()
    case .return(let value): addResult(frame[value])
    case .endlessLoop(let variables, let start, let sequence, let exit):
      let alive = frame.arguments(variables).compactMap(\.value)
      locals.noteLoop(over: sequence, exit: exit, aliveVariables: alive)
      if exit != .jump { noteGroup(filledByLoopFrom: start, over: sequence) }
    case .excludes(let branch, let end):
      let alternative = branch.range.upperBound..<Int(end)
      builder.graph.exclusions.append(.init(branch: branch.range, alternative: alternative))
    case .assume(let parameter, let value):
      builder.beginAssumption(parameter: Int(parameter), is: value)
    case .endAssumption: builder.endAssumption()
    }
    return Value()
  }

  private func receiver() -> Value {
    let type = ValueType(entity: function.owner)
    guard !function.isStatic else { return .metatype(type) }
    let receiver = builder.addReceiver(type)
    if function.kind == .didSet { reader.bindNewValue(inDidSetOf: receiver) }
    return receiver
  }

  private func parameter(_ index: Int) -> Value {
    let parameter = function.parameter(index)
    var type = project.resolve(parameter.type, in: function)
    if parameter.isVariadic { type.isCollection = true }
    if type.nominal?.name == Language.bool { return Value(type: type, meaning: .flag(index)) }
    if type.isPlain { return Value(type: type) }
    if parameter.defaultType != .none { noteConstruction(ofDefault: parameter.defaultType) }

    let object = builder.graph.addObject(.root(.parameter(index)), type: type)
    let duration = StreamModel.duration(ofParameterWithType: type)
    let value = Value(object: object, type: type, duration: duration)
    context.frameworks.relate(parameter: value, at: index)
    return value
  }

  /// A default value such as `Store()` is created whenever the function is called without it.
  private func noteConstruction(ofDefault name: Name) {
    guard let type = names.type(named: name).nominal, type.kind == .class else { return }
    let construction = Construction(point: frame.point)
    construction.isHandedOn = true
    context.usage.constructions[type, default: []].append(construction)
  }

  private func write(_ value: Value, toVariable slot: Slot) {
    locals.capture(slot)
    guard let (name, isMutable) = locals.variable(slot).map({ ($0.name, $0.isMutable) }) else {
      return
    }
    let oldValue = frame[slot]
    context.releases.noteWrite(
      of: value, toVariable: name, isDeclaredVar: isMutable || isObjectiveC, oldValue: oldValue)
    guard !value.isNothing else { return }
    // Most of Objective-C's methods return `id`, so the variable has to give the type.
    let needsType = isObjectiveC && oldValue.type.isKnown && value.type.entity?.kind != .class
    let converted =
      needsType
      ? converter.cast(value, to: oldValue.type) : converter.coerce(value, to: oldValue.type)
    locals.assign(converted, to: slot)
  }

  private func addResult(_ value: Value) {
    if locals.isInClosure {
      // As in `lazy var names: Observable<String> = { … }()`.
      let isInitialValue = function.kind == .initialValue && frame.deferredClosureDepth == 0
      let stream = isInitialValue ? context.frameworks.stream(value, as: declaredResultType) : nil
      return locals.updateClosure { $0.results.append(stream ?? value) }
    }
    if function.kind != .initialValue, function.fact.result.isKnown {
      value.registration?.noteHandle(storedIn: nil)
    }
    let result = converter.coerce(value, to: declaredResultType)
    results.append(result)
  }

  private func noteGroup(filledByLoopFrom start: Slot, over sequence: Slot?) {
    let duration = sequence == nil ? .endless : frame[sequence].duration
    guard duration != .finite,
      let group = context.work.groupFilledByLoop(from: start, duration: duration)
    else { return }
    locals.updateClosure { $0.undrainedGroup = group }
  }
}
