import MortalGraph

/// Does to a function's graph what the summaries of its callees say that they do.
struct SummaryApplier: InterpreterPart {
  /// What the roots of a callee's access paths are at one call.
  private struct Roots {
    let receiver: Value
    let arguments: [BoundArgument]
    var result = Value()
  }

  let context: FunctionContext

  // MARK: Calls

  func apply(_ target: CallResolver.Target, _ call: Call, on base: Value) -> Value {
    let callee = target.callee
    var receiver = base
    if target.isInferred || target.isAmbiguous { receiver.isInferred = true }
    guard !target.isAmbiguous else { return applyWhatAllAgreeOn(target, call, on: receiver) }

    if !callee.hasInstructions {
      for argument in call.arguments { builder.noteEscape(of: argument.value) }
    }
    let arguments = Self.bind(call, to: target)
    if callee.kind == .enumCase { return makeEnum(callee, payload: arguments) }
    if builder.isReceiver(base) { noteOwnCall(to: callee) }
    return apply(callee, to: receiver, arguments: arguments)
  }

  @discardableResult
  func apply(_ callee: Function, to receiver: Value, arguments: [BoundArgument] = []) -> Value {
    apply(analysis.summary(of: callee), of: callee, to: receiver, arguments: arguments)
  }

  /// Makes the references that a property's observer makes with the new value.
  func applyEffects(of observer: Function, to receiver: Value, given value: BoundArgument) {
    let roots = Roots(receiver: receiver, arguments: [value])
    for effect in analysis.summary(of: observer).effects {
      apply(effect, of: observer, roots: roots)
    }
  }

  /// Counts a call that is not followed, if it is given something that could close a cycle.
  func countIfItMatters(_ call: Call) {
    let matters = call.arguments.contains {
      $0.value.type.isFunction || builder.isReceiver($0.value)
    }
    if matters { context.usage.calls.countUnfollowedCall() }
  }

  private static func bind(_ call: Call, to target: CallResolver.Target) -> [BoundArgument] {
    zip(target.parameterIndices, call.arguments).map {
      BoundArgument(parameter: $0, value: $1.value)
    }
  }

  private func noteOwnCall(to method: Function) {
    guard !frame.point.block.isConditional else { return }
    if locals.isInClosure {
      locals.updateClosure { $0.sureCalls.append(method) }
    } else {
      context.usage.work.sureCalls[function, default: []].append(method)
    }
  }

  private func makeEnum(_ enumCase: Function, payload: [BoundArgument]) -> Value {
    let type = ValueType(entity: enumCase.owner)
    let source = builder.graph.addObject(.fresh, type: type)
    for part in payload {
      guard let object = converter.coerce(part, of: enumCase).object else { continue }
      builder.link(source, to: object, by: builder.step(.payload(enumCase), in: enumCase.owner))
    }
    return Value(object: source, type: type)
  }

  // MARK: Several possible callees

  /// A reference is made only if every overload or adopter makes it. A release by any one counts.
  private func applyWhatAllAgreeOn(_ target: CallResolver.Target, _ call: Call, on receiver: Value)
    -> Value
  {
    let first = analysis.summary(of: target.callee)
    var shared = Summary(
      effects: first.effects, resultType: first.resultType, constructions: first.constructions,
      releaseEffects: first.releaseEffects)
    var disagrees = false
    for rival in target.rivals {
      let other = analysis.summary(of: rival.callee)
      shared.effects.removeAll { effect in
        !other.effects.contains { Self.agree(effect, of: target, with: $0, of: rival) }
      }
      if shared.effects.count < max(first.effects.count, other.effects.count) { disagrees = true }
      if other.resultType.entity !== shared.resultType.entity { shared.resultType = ValueType() }
      shared.constructions += other.constructions
      context.releases.noteCall(
        withEffects: other.releaseEffects, on: receiver, arguments: Self.bind(call, to: rival),
        typeOf: analysis.type)
    }
    if disagrees { countIfItMatters(call) }
    if target.isInferred {
      context.frameworks.noteArguments(ofUnlistedCall: call, on: receiver)
    } else {
      for argument in call.arguments { builder.noteEscape(of: argument.value) }
    }
    return apply(shared, of: target.callee, to: receiver, arguments: Self.bind(call, to: target))
  }

  /// Whether two callees both make the same one of the call's values hold the same other value.
  private static func agree(
    _ effect: Summary.Effect, of target: CallResolver.Target, with other: Summary.Effect,
    of rival: CallResolver.Target
  ) -> Bool {
    func isSame(_ root: AccessPath.Root, _ otherRoot: AccessPath.Root) -> Bool {
      guard case .parameter(let index) = root, case .parameter(let otherIndex) = otherRoot else {
        return root == otherRoot
      }
      return target.parameterIndices.firstIndex(of: index)
        == rival.parameterIndices.firstIndex(of: otherIndex)
    }
    return effect.isStrong == other.isStrong && effect.held.fields == other.held.fields
      && isSame(effect.holder.root, other.holder.root) && isSame(effect.held.root, other.held.root)
  }

  // MARK: Summaries

  private func apply(
    _ summary: Summary, of callee: Function, to receiver: Value, arguments: [BoundArgument]
  ) -> Value {
    var roots = Roots(receiver: receiver, arguments: arguments.map { pass($0, to: callee) })
    context.releases.noteCall(
      withEffects: summary.releaseEffects, on: receiver, arguments: roots.arguments,
      typeOf: analysis.type)
    if !summary.relinked.isEmpty { context.relinked.formUnion(summary.relinked) }

    roots.result = result(of: summary, of: callee, roots: roots)
    for effect in summary.effects { apply(effect, of: callee, roots: roots) }
    if let loop = summary.loop, builder.isReceiver(receiver) {
      locals.noteLoop(loop, holdingReceiverIn: .receiver)
    }
    // As when the project adds a generic `dequeueReusableCell(_:)` to `UITableView`.
    if FrameworkClasses.dequeuingCalls.contains(callee.name) {
      context.frameworks.addCell(roots.result, to: receiver)
    }
    return roots.result
  }

  private func pass(_ argument: BoundArgument, to callee: Function) -> BoundArgument {
    builder.noteHandles(in: argument.value, storedIn: nil)
    if callee.kind != .initializer, let object = argument.value.object {
      builder.graph[object].escapes = true
    }
    // Resolving the parameter's type is slow, and an ordinary value does not depend on it.
    if case .instance = argument.value.meaning, builder.literalParts(of: argument.value) == nil {
      return argument
    }
    return BoundArgument(
      parameter: argument.parameter, value: converter.coerce(argument, of: callee))
  }

  private func result(of summary: Summary, of callee: Function, roots: Roots) -> Value {
    // An Objective-C initialiser returns `self`, whatever type it declares.
    if callee.kind == .initializer { return roots.receiver }
    var result = Value(type: summary.resultType)
    if callee.fact.result.name == .selfType, let type = roots.receiver.type.nominal {
      result.type.entity = type
    }
    if let path = summary.resultPath, let existing = values(at: path, roots: roots).first,
      existing.object != nil
    {
      let declared = result.type
      result = existing
      if !existing.type.isKnown || declared.entity?.kind == .class { result.type = declared }
    } else {
      // A generic function that is given a type nearly always returns an instance of that type.
      if !result.type.isKnown, let named = roots.arguments.first(where: \.value.isMetatype) {
        result.type = named.value.type
      }
      if !result.type.isPlain { result.object = newResult(of: summary, type: result.type) }
    }
    result.duration = summary.resultDuration
    return result
  }

  private func newResult(of summary: Summary, type: ValueType) -> Node {
    let object = builder.graph.addObject(.fresh, type: type)
    guard !summary.constructions.isEmpty else { return object }
    let call = Construction(point: frame.point, isThroughFactory: true)
    for construction in summary.constructions { construction.factoryCalls.append(call) }
    builder.graph[object].construction = call
    return object
  }

  /// What a callee's access path leads to here. A variadic parameter can lead to several values.
  private func values(at path: AccessPath, roots: Roots) -> [Value] {
    let starts: [Value]
    switch path.root {
    case .receiver: starts = [roots.receiver]
    case .result: starts = [roots.result]
    case .system: starts = [Value(object: builder.systemObject())]
    case .parameter(let index):
      starts = roots.arguments.filter { $0.parameter == index }.map(\.value)
    case .global(let property):
      let type = analysis.type(of: property)
      starts = [Value(object: builder.object(of: property, type: type), type: type)]
    }
    return starts.map { start in path.fields.reduce(start) { reader.field($1, of: $0) } }
  }

  private func apply(_ effect: Summary.Effect, of callee: Function, roots: Roots) {
    let held = values(at: effect.held, roots: roots).compactMap(\.object)
    guard !held.isEmpty, let holder = values(at: effect.holder, roots: roots).first,
      let source = holder.object,
      let condition = translate(effect.condition, of: callee, arguments: roots.arguments)
    else { return }

    // As in `task.store(in: bag)`, where the project adds that method to `Task`.
    if roots.receiver.registration != nil, effect.held.root == .receiver {
      let property = effect.steps.compactMap(\.property).last ?? holder.property
      builder.noteHandles(in: roots.receiver, storedIn: property)
    }
    var steps = effect.steps
    if roots.receiver.isInferred, !steps.isEmpty { steps[0].isInferred = true }
    if holder.type.isCollection { builder.separateCopies(of: holder) }
    for target in held {
      // An object that hands itself out does not get an owner by that.
      if effect.held.root != .receiver { noteHolding(of: target, by: effect) }
      builder.mutate(source, toHold: target, by: steps, isStrong: effect.isStrong, when: condition)
    }
  }

  private func noteHolding(of object: Node, by effect: Summary.Effect) {
    guard effect.isStrong, let construction = builder.graph[object].construction else { return }
    construction.isHandedOn = true
    if let property = effect.steps.last?.property {
      context.releases.noteIndirectStore(of: object, in: property)
    }
  }

  /// A callee's condition in terms of this function's flags, or `nil` if the call rules it out.
  private func translate(_ condition: Condition, of callee: Function, arguments: [BoundArgument])
    -> Condition?
  {
    var translated = builder.condition
    for (index, wanted) in condition.terms {
      guard let argument = arguments.first(where: { $0.parameter == index }) else {
        if callee.parameter(index).defaultFlag == !wanted { return nil }
        continue
      }
      switch argument.value.meaning {
      case .flag(let ownParameter): translated = translated.and(ownParameter, is: wanted)
      case .constant(.true) where !wanted, .constant(.false) where wanted: return nil
      default: break
      }
    }
    return translated
  }
}
