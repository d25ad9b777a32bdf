import MortalGraph

/// Adds to a function's graph what the frameworks' calls retain, going by the tables.
struct FrameworkModel {
  let resolver: CallResolver
  let builder: GraphBuilder
  let locals: Locals
  let streams: StreamModel
  let work: WorkTracker

  var guesses: UnreadCodeModel {
    UnreadCodeModel(project: resolver.project, builder: builder, locals: locals)
  }

  /// Models a call of a function that the project does not declare, and returns its result.
  ///
  /// - Parameter instance: The new object, if the call is an initialiser.
  func result(of call: Call, on base: Value, initializing instance: Value? = nil) -> Value {
    let row = resolver.frameworkRow(
      call.name, call.arguments, on: base.type.nominal,
      nextCall: builder.frame.methodCalledOnResult)
    for argument in call.arguments where row?.holder.isSystem != false {
      work.noteHandOver(of: argument.value)
    }
    if let row { return apply(row, to: call, on: base, result: instance ?? builder.fresh()) }

    noteArguments(ofUnlistedCall: call, on: base)
    guard var instance else { return result(ofUnlistedCall: call, on: base) }
    guesses.initialize(instance, by: call)
    instance.duration = StreamModel.duration(of: call.name)
    return instance
  }

  /// Adds what a framework is known to keep between a method's receiver and a parameter.
  func relate(parameter: Value, at index: Int) {
    guard let receiver = builder.receiver, let object = parameter.object,
      let type = parameter.type.nominal, let owner = builder.frame.function.owner
    else { return }
    // In a controller's `tableView(_:cellForRowAt:)`, the table is one of the controller's views.
    // So is the cell in its `tableView(_:willDisplay:forRowAt:)`.
    let isOwnView =
      index == 0 ? type.isList : type.inherits(anyOf: FrameworkClasses.cells) && startsWithList
    if isOwnView, owner.ownsViews {
      builder.noteExisting(receiver, holds: object, by: builder.step(.viewHierarchy, in: owner))
    }
    let context = FrameworkCalls.handlerContext
    if type.name == context.call, owner.inherits(anyOf: FrameworkClasses.channelHandlers) {
      builder.noteExisting(object, holds: receiver, by: builder.step(.framework(context), in: type))
    }
  }

  /// Whether the function's first parameter is a list view, as in the methods of its delegate.
  var startsWithList: Bool {
    let function = builder.frame.function
    guard !function.parameters.isEmpty else { return false }
    return resolver.project.resolve(function.parameter(0).type, in: function).nominal?.isList
      == true
  }

  /// A table or a collection view retains the cells that it hands out.
  func addCell(_ cell: Value, to list: Value) {
    guard let source = list.object, let object = cell.object else { return }
    builder.link(source, to: object, by: builder.step(.viewHierarchy, in: list.type.nominal))
  }

  /// A value as an object that holds its operators' closures, if its type shows it to be a stream.
  ///
  /// Until then, `map { … }` might have been an array's, which keeps no closure.
  func stream(_ value: Value, as type: ValueType) -> Value? {
    guard value.pipeline != nil, value.object == nil, let name = type.nominal?.name,
      Streams.publisherTypes.contains(name)
    else { return nil }
    var stream = value
    stream.type = type
    stream.object = builder.fresh(type).object
    let closures = streams.operatorClosures(of: value).map { Value(object: $0) }
    builder.retain(closures, in: stream, by: .framework(FrameworkCalls.streamOperators))
    return stream
  }

  // MARK: Calls with no row

  func noteArguments(ofUnlistedCall call: Call, on base: Value) {
    for argument in call.arguments {
      builder.noteEscape(of: argument.value)
      guard FrameworkCalls.completionLabels.contains(argument.label) else { continue }
      // A view or a controller lasts at least as long as its own animation or transition.
      let isAnimation =
        base.type.nominal?.ownsViews == true || FrameworkClasses.transitions.contains(call.name)
      if !isAnimation {
        register([argument.value], by: FrameworkCalls.completion, with: .laterCall)
      }
    }
  }

  private func result(ofUnlistedCall call: Call, on base: Value) -> Value {
    if let type = FrameworkClasses.results[call.name] {
      return builder.fresh(ValueType(entity: resolver.project.frameworkType(type)))
    }
    if base.name == FrameworkClasses.nestedConfiguration,
      FrameworkClasses.buttonStyles.contains(call.name)
    {
      let type = resolver.project.frameworkType(FrameworkClasses.buttonConfiguration)
      return builder.fresh(ValueType(entity: type))
    }
    if FrameworkClasses.dequeuingCalls.contains(call.name) {
      let cell = builder.fresh()
      addCell(cell, to: base)
      return cell
    }

    if let view = base.object, let type = swiftUIView(in: base.type) {
      return modify(view, by: call, giving: type)
    }

    var result = streams.result(of: call, on: base)
    let closure = call.firstValue
    if call.name == Language.observationTracking { trackObservation(call) }
    if Language.taskGroups.contains(call.name),
      let group = call.arguments.last?.value.object.flatMap(locals.finishedClosure)?.undrainedGroup
    {
      work.log.undrainedGroups.append(group)
    }
    // A call such as `map` or `withLock` may return what its closure returns.
    if closure.type.isFunction {
      result.registration = locals.result(ofCalling: closure).registration
    }
    if let holder = guesses.result(of: call, on: base) { result.object = holder }
    // In Objective-C, a message with no arguments most likely reads a property.
    if call.arguments.isEmpty, builder.frame.function.file.isObjectiveC {
      result.unreadField = base.unreadField(named: call.name)
    }
    if base.type.isCollection, Language.transformers.contains(call.name) {
      let transformed = transform(base, into: locals.result(ofCalling: closure))
      result.object = transformed.object
      result.type = transformed.type
    }
    return result
  }

  /// The collection that `map` or one of its kind gives, if its closure returns `element`.
  private func transform(_ collection: Value, into element: Value) -> Value {
    // As in `compactMap { $0 }`.
    if let object = element.object,
      case .field(AccessPath.element, of: collection.object) = builder.graph[object].origin
    {
      return builder.copy(collection)
    }
    return builder.collection(of: [element])
  }

  /// SwiftUI's `View`, if a type is that protocol or a struct that adopts it.
  private func swiftUIView(in type: ValueType) -> TypeEntity? {
    guard let entity = type.nominal, entity.kind != .class else { return nil }
    return entity.lineage.first { $0.kind == .external && $0.name == FrameworkClasses.swiftUIView }
  }

  /// A modifier gives a view that holds the original view, and for some modifiers their arguments.
  private func modify(_ view: Node, by call: Call, giving type: TypeEntity) -> Value {
    let modified = builder.fresh(ValueType(entity: type))
    if let object = modified.object { builder.link(object, to: view, by: nil) }
    if FrameworkCalls.keepingModifiers.contains(call.name) {
      builder.retain(
        call.arguments.map(\.value), in: modified, by: .framework(FrameworkCalls.viewModifier))
    }
    return modified
  }

  private func trackObservation(_ call: Call) {
    guard call.arguments.count == 2,
      let reader = call.firstValue.object.flatMap(locals.finishedClosure)
    else { return }
    for observed in reader.observed {
      builder.retain(
        [call.arguments[1].value], in: observed, by: .framework(FrameworkCalls.observation))
    }
  }

  // MARK: Rows

  private func apply(_ row: FrameworkRow, to call: Call, on base: Value, result: Value) -> Value {
    let keptArguments = call.arguments.filter {
      row.keeps(label: $0.label, isTrailing: $0.isTrailing)
    }
    let kept = keptArguments.map(\.value)
    var result = result
    switch row.holder {
    case .receiver:
      let key = call.value(labelled: FrameworkCalls.handlerNameLabel)?.key
      builder.retain(kept, in: base, by: .framework(row), key: key)
      if row.quirks.contains(.returnsReceiver) { return base }
    case .result:
      builder.retain(kept, in: result, by: .framework(row))
    case .argument:
      for bag in kept {
        builder.noteHandles(in: base, storedIn: bag.property)
        builder.retain([base], in: bag, by: .element)
      }
    case .subscription:
      // A subscription lets go of its closures when its stream ends.
      guard base.duration != .finite else { break }
      let operators = streams.operatorClosures(of: base).map { Value(object: $0) }
      let kind = Step.Kind.subscription(row, base.duration, source: base.property)
      builder.retain(kept + operators, in: result, by: kind)
      if row.quirks.contains(.lastsUntilDisposed), builder.frame.dropsResult {
        leaveUndisposed(result, of: base, holding: kept + operators, by: row)
      }
      // `assign(to: &$text)` hands the subscription to the property's wrapper.
      if kept.isEmpty, call.firstValue.duration == .endless {
        builder.retain([result], in: call.firstValue, by: .element)
      }
    case .system(let listedService):
      guard let service = Self.service(of: call, listedAs: listedService) else { break }
      result.registration = register(kept, by: row, with: service)
      if row.quirks.contains(.tokenKeepsClosure) {
        builder.retain(kept, in: result, by: .framework(FrameworkCalls.observerToken))
      }
    }
    return result
  }

  /// A subscription that nothing can dispose of lasts as long as the source of its stream.
  private func leaveUndisposed(
    _ subscription: Value, of stream: Value, holding closures: [Value], by row: FrameworkRow
  ) {
    if streams.isOfNotifications(stream) {
      register(closures, by: row, with: .observer)
      return
    }
    var source = stream
    // The stream `button.rx.tap` lasts as long as `button`, whatever `rx` is.
    if stream.object == nil, stream.duration != .unknown, let owner = stream.unreadField?.base {
      source = Value(object: owner, type: builder.graph[owner].type)
    }
    builder.retain(
      [subscription], in: source, by: .framework(FrameworkCalls.undisposedSubscription))
  }

  /// A timer that does not repeat is only a later call. Returns `nil` if that is not known.
  private static func service(of call: Call, listedAs service: FrameworkRow.Service)
    -> FrameworkRow.Service?
  {
    guard let repeats = call.value(labelled: FrameworkCalls.repeatsLabel) else { return service }
    guard let constant = repeats.constant else { return nil }
    return constant == .true ? service : .laterCall
  }

  /// Makes the system hold some values.
  @discardableResult
  private func register(_ values: [Value], by row: FrameworkRow, with service: FrameworkRow.Service)
    -> Registration?
  {
    let objects = values.compactMap(\.object)
    guard !objects.isEmpty else { return nil }
    let closure = objects.compactMap(locals.finishedClosure).first
    let isTaskThatEnds = service == .task && closure?.loop == nil
    let registration = Registration(
      row: row, service: isTaskThatEnds ? .laterCall : service, point: builder.frame.point,
      loop: closure?.loop)
    registration.calledMethods = closure?.sureCalls ?? []
    if service == .task, closure?.loop?.waitsForStream == true {
      work.log.listeners.append(registration)
    }

    let system = builder.systemObject()
    let step = builder.step(.registration(registration))
    for object in objects { builder.link(system, to: object, by: step) }

    // A task that captures `[weak self]` still holds it, if `guard let self` precedes its loop.
    if service == .task, let variable = closure?.receiverInLoop, let receiver = builder.receiver {
      let task = builder.graph.addObject(.fresh)
      builder.link(system, to: task, by: step)
      builder.link(task, to: receiver, by: variable)
    }
    return registration
  }
}
