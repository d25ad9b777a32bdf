/// The places where code lets go of something, itself or through a function that it calls.
extension Interpreter {
  func noteReleases(in name: Name, _ arguments: ArraySlice<Argument>, on target: Value) {
    let first = self[arguments.first?.value]
    if Frameworks.releasingCalls.contains(name) {
      let isOfArgument = Frameworks.releasesOfArgument.contains(name) && !arguments.isEmpty
      // `removeObserver(self)` is for selectors, and leaves a block where it is.
      if !isOfArgument || first.object == nil || first.object != receiver {
        noteRelease(name, of: isOfArgument ? first : target)
      }
    }
    if target.type.isCollection, target.property != nil, project.addedMethods[name] != nil,
      Language.removingPrefixes.contains(where: project.spelling(of: name, in: file).hasPrefix)
    {
      noteRelease("remove", of: target)
    }
    // As in `tokens.forEach(center.removeObserver)`.
    if Language.iterators.contains(name), Frameworks.releasesOfArgument.contains(first.name) {
      noteRelease(first.name, of: target)
    }
    if name == "send" && arguments.first?.label == "completion" || Streams.endings.contains(name) {
      noteRelease(Usage.completing, of: target)
    }
    if name == "take", arguments.isEmpty { noteRelease(Usage.clearing, of: target) }
    if Language.exchanges.contains(name) {
      for argument in arguments { noteRelease(Usage.clearing, of: self[argument.value]) }
    }
    // As in `Task { … }.store(in: &bag)`.
    if let index = target.registration.map(Int.init), let bag = first.property,
      analysis.registrations[index].service == .task
    {
      analysis.registrations[index].handles.append(bag)
      analysis.registrations[index].bags.append(bag)
    }
  }

  func noteRelease(_ verb: Name, of value: Value, at moment: Moment? = nil) {
    if value.type.isCollection || !Language.removals.contains(verb) { passOn(verb, of: value) }
    analysis.usage.releases.append(
      Usage.Release(
        verb: verb, moment: moment ?? now, property: value.property, name: value.name,
        type: value.type.entity))
  }

  /// Only the callers know what a parameter is, or the receiver of a method added to a framework.
  func passOn(_ verb: Name, of value: Value) {
    guard let root = root(of: value), root != .receiver || function.owner?.kind == .external
    else { return }
    summary.releases.insert(.init(verb: verb, root: root))
  }

  /// A value's method that assigns something empty to `self` clears the property that it is in.
  func noteReset(to value: Value) {
    guard function.fact.kind == .method, value.object.map(graph.holdsAnything) != true else {
      return
    }
    summary.releases.insert(.init(verb: Usage.clearing, root: .receiver))
  }

  /// A setter clears its property if it is given `nil`, and so does a function that passes that on.
  func noteSetting(_ property: Property, to value: Value) {
    guard case .parameter(let index) = root(of: value), function.fact.kind != .initializer else {
      return
    }
    summary.settings.insert(.init(property: property, parameter: index))
  }

  func noteReleases(by callee: Summary, on base: Value, given arguments: [Passed]) {
    for release in callee.releases {
      if release.root == .receiver { noteRelease(release.verb, of: base) }
      for (index, value) in arguments where release.root == .parameter(index) {
        noteRelease(release.verb, of: value)
      }
    }
    for setting in callee.settings {
      for (index, value) in arguments where index == setting.parameter {
        if value.constant == .nothing {
          noteRelease(Usage.clearing, of: blank(setting.property), at: now.next)
        }
        noteSetting(setting.property, to: value)
      }
    }
  }

  /// Notes that a property of the receiver, or of one of its parts, is given something new.
  func noteReplacing(_ property: Property, of base: Value, with value: Value) {
    analysis.usage.storeCounts[property, default: 0] += 1
    let isNew =
      value.object.map { graph.path(to: $0) == nil } ?? analysis.type(of: property).isFunction
    guard isNew, let path = base.object.flatMap(graph.path), path.root == .receiver else { return }
    analysis.usage.replacements[property, default: []].append(
      .init(moment: now, path: path.fields))
  }

  private func root(of value: Value) -> OwnershipGraph.Root? {
    guard case .root(let root) = value.object.map({ graph[$0].origin }) else { return nil }
    if case .global = root { return nil }
    return root
  }
}
