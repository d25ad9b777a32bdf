import MortalGraph

/// The releases of a function that only its callers can make sense of.
struct ReleaseEffects {
  /// The function clears, empties or stops its receiver or an argument.
  struct OfRoot: Hashable {
    let action: Release.Action
    let root: AccessPath.Root
  }

  /// The function stores an argument in a property. A caller that passes `nil` clears the property.
  struct Assignment: Hashable {
    let property: Property
    let parameter: Int
  }

  var releases: Set<OfRoot> = []
  var assignments: Set<Assignment> = []
}

/// Notes where one function lets go of something, by itself or through a function that it calls.
final class ReleaseTracker {
  private(set) var effects = ReleaseEffects()

  private let log: ReleaseLog
  private let project: Project
  private let builder: GraphBuilder

  init(log: ReleaseLog, project: Project, builder: GraphBuilder) {
    self.log = log
    self.project = project
    self.builder = builder
  }

  private var function: Function { builder.frame.function }
  private var point: ProgramPoint { builder.frame.point }

  /// Notes that the current instruction releases a value.
  func note(_ action: Release.Action, of value: Value) { note(action, of: value, at: point) }

  private func note(
    _ action: Release.Action, of value: Value, at point: ProgramPoint, key: Name? = nil
  ) {
    // `remove` on anything but a collection is most likely a method of the project's own.
    if value.type.isCollection || !action.isRemoval { passToCallers(action, of: value) }
    log.releases.append(
      Release(
        action: action, point: point, property: value.property, name: value.name,
        type: value.type.entity, isOfReceiver: builder.isReceiver(value),
        frameworkField: builder.frameworkField(holding: value), key: key))
  }

  /// Only the callers know what a parameter is, or the receiver of a framework type's extension.
  private func passToCallers(_ action: Release.Action, of value: Value) {
    guard let root = root(of: value) else { return }
    if root == .receiver, function.owner?.kind != .external { return }
    effects.releases.insert(ReleaseEffects.OfRoot(action: action, root: root))
  }

  /// The parameter or the receiver that a value is.
  private func root(of value: Value) -> AccessPath.Root? {
    guard let object = value.object, case .root(let root) = builder.graph[object].origin else {
      return nil
    }
    if case .global = root { return nil }
    return root
  }

  // MARK: Calls

  /// Notes what a call's name says that it releases, whoever declares it.
  func noteCall(_ call: Call, on target: Value) {
    let name = call.name
    let first = call.firstValue
    if name == FrameworkCalls.removeNamedHandler {
      note(.call(name), of: target, at: point, key: first.key)
    } else if FrameworkCalls.releasingCalls.contains(name) {
      if !FrameworkCalls.releasesOfArgument.contains(name) || call.arguments.isEmpty {
        // `removeAll(where:)` takes only some.
        let isFiltered = name == Language.removeAll && first.type.isFunction
        note(.call(isFiltered ? Language.remove : name), of: target)
      } else if !builder.isReceiver(first) {
        // `removeObserver(self)` is for selectors, and leaves a block observer in place.
        note(.call(name), of: first)
      }
    }
    if isAddedRemoval(name, on: target) { note(.call(Language.remove), of: target) }
    // As in `tokens.forEach(center.removeObserver)`.
    if Language.iterators.contains(name), FrameworkCalls.releasesOfArgument.contains(first.name) {
      note(.call(first.name), of: target)
    }
    if Streams.endsSubject(name, firstLabel: call.arguments.first?.label) {
      note(.complete, of: target)
    }
    if NibCalls.manualReleases.contains(name), target.property != nil { note(.clear, of: target) }
    if name == Language.takeOptional, call.arguments.isEmpty { note(.clear, of: target) }
    if Language.exchanges.contains(name) {
      for argument in call.arguments { note(.clear, of: argument.value) }
    }
    // As in `Task { … }.store(in: &bag)`.
    if let task = target.registration, task.service == .task, let bag = first.property {
      task.noteBag(bag)
    }
  }

  /// Whether a call is like `queue.dequeue()`, where the project adds that method to `Array`.
  private func isAddedRemoval(_ name: Name, on target: Value) -> Bool {
    guard target.type.isCollection, target.property != nil,
      !project.addedMethods(named: name).isEmpty
    else { return false }
    return Language.removingPrefixes.contains(where: project.spelling(of: name).hasPrefix)
  }

  /// Notes what a function of the project releases of the values that this call gives it.
  func noteCall(
    withEffects callee: ReleaseEffects, on receiver: Value, arguments: [BoundArgument],
    typeOf: (Property) -> ValueType
  ) {
    for release in callee.releases {
      if release.root == .receiver { note(release.action, of: receiver) }
      for argument in arguments where release.root == .parameter(argument.parameter) {
        note(release.action, of: argument.value)
      }
    }
    for assignment in callee.assignments {
      let property = assignment.property
      for argument in arguments where argument.parameter == assignment.parameter {
        if argument.value.isNothing {
          let cleared = Value(type: typeOf(property), property: property, name: property.name)
          note(.clear, of: cleared, at: point.insideCall)
        }
        noteAssignment(of: argument.value, to: property)
      }
    }
  }

  // MARK: Variables

  /// - Parameter oldValue: What the variable had before.
  func noteWrite(of value: Value, toVariable name: Name, isDeclaredVar: Bool, oldValue: Value) {
    // A struct's `mutating func reset() { self = Self() }` clears the property that has the struct.
    if name == .receiver, function.kind == .method {
      let holdsAnything = value.object.map(builder.graph.hasEdges) ?? false
      if !holdsAnything {
        effects.releases.insert(ReleaseEffects.OfRoot(action: .clear, root: .receiver))
      }
    }
    guard value.isNothing else { return }
    // Only an `inout` parameter can be written to without being a `var`.
    if !isDeclaredVar { passToCallers(.clear, of: oldValue) }
    log.releases.append(Release(action: .clear, point: point, name: name))
  }

  // MARK: Properties

  /// - Parameter target: The property as a value. For a store through a protocol, its `property` is
  ///   the protocol's requirement.
  func noteStore(of value: Value, in property: Property, as target: Value, of base: Value) {
    noteOwnership(of: value, in: property, of: base)
    let isLazyGetter = function.file.isObjectiveC && function.name == property.name
    // An initial value takes the place of nothing, and nor does a new object's first value.
    let canRelease = property.getter !== function && !isLazyGetter && !isBlank(base)
    if canRelease, let action = value.isNothing ? .clear : emptying(of: target, by: value) {
      note(action, of: target)
    } else if canRelease, value.mayBeNil {
      // In `timer = isOn ? Timer(…) : nil`, it is as if a branch of its own stored the `nil`.
      var branch = point
      branch.block = .detached
      note(.clear, of: target, at: branch)
    } else if !target.type.isPlain {
      if !isLazyGetter { noteReplacement(in: property, ofType: target.type, of: base, with: value) }
      noteAssignment(of: value, to: target.property ?? property)
    }
  }

  /// Notes that a property which the project does not declare is set to `nil`.
  func noteClearing(ofFrameworkField name: Name) {
    log.releases.append(Release(action: .clear, point: point, name: name, frameworkField: name))
  }

  /// Whether an object has just been made, and holds nothing yet.
  private func isBlank(_ value: Value) -> Bool {
    guard let object = value.object, builder.graph[object].construction != nil else { return false }
    return !builder.graph.hasEdges(from: object) && builder.frame.deferredClosureDepth == 0
  }

  private func noteOwnership(of value: Value, in property: Property, of base: Value) {
    guard let object = value.object, builder.graph[object].construction != nil else { return }
    noteNewObject(in: property)
    if builder.isReceiver(base) || property.getter === function {
      log.partProperties.insert(property)
    }
  }

  /// Notes that a callee stores a value of this function's in a property.
  func noteIndirectStore(of object: Node, in property: Property) {
    if builder.graph[object].construction != nil { noteNewObject(in: property) }
  }

  private func noteNewObject(in property: Property) {
    log.propertiesOfNewObjects.insert(property)
    if !function.file.isTest { log.owningProperties.insert(property) }
  }

  private func noteAssignment(of value: Value, to property: Property) {
    guard case .parameter(let index) = root(of: value), function.kind != .initializer else {
      return
    }
    effects.assignments.insert(ReleaseEffects.Assignment(property: property, parameter: index))
  }

  private func noteReplacement(
    in property: Property, ofType type: ValueType, of base: Value, with value: Value
  ) {
    log.storeCounts[property, default: 0] += 1
    let isNew = value.object.map { builder.graph.path(to: $0) == nil } ?? type.isFunction
    guard isNew, let holder = base.object, let path = builder.graph.path(to: holder),
      path.root == .receiver
    else { return }
    log.replacements[property, default: []].append(Replacement(point: point, path: path.fields))
  }

  /// How storing a value releases the old one, if it does.
  ///
  /// An enum's case with no payload, an empty closure, a new bag of subscriptions and a collection
  /// of plain values do what `nil` would. Some of the old elements do what a removal would.
  private func emptying(of target: Value, by value: Value) -> Release.Action? {
    guard let object = value.object else {
      return target.type.nominal?.kind == .enum || target.type.isCollection ? .clear : nil
    }
    guard case .fresh = builder.graph[object].origin else { return nil }
    if value.replacesLikeNil { return value.type.isCollection ? .call(Language.remove) : .clear }
    if let type = value.type.entity, Streams.bags.contains(type.name) { return .clear }
    let isRemoval = target.type.isCollection && isRemainder(object, ofProperty: target.name)
    return isRemoval ? .call(Language.remove) : nil
  }

  /// Whether a collection is a copy of a property's value, to which nothing has been added.
  private func isRemainder(_ collection: Node, ofProperty name: Name) -> Bool {
    let graph = builder.graph
    var isCopy = false
    var hasGrown = false
    func isMade(_ edge: OwnershipGraph.Edge) -> Bool { !edge.isRead }
    graph.search(from: collection, following: isMade) { node, edges in
      // An edge with steps leads to an element. An edge with none leads to the original of a copy.
      if !hasGrown, edges().last?.steps.isEmpty == false { hasGrown = true }
      guard case .field(name, _) = graph[node].origin else { return !hasGrown }
      isCopy = true
      return false
    }
    return isCopy && !hasGrown
  }
}
