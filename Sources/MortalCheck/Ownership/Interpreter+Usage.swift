/// What a call tells the rules, beyond who keeps what.
extension Interpreter {
  /// Notes what any call, whoever declares it, may release or take out of a view.
  func noteUses(in name: Name, _ arguments: ArraySlice<Argument>, on base: Instruction.Base) {
    var target = Value()
    if case .value(let slot) = base { target = self[slot] }
    if case .implicit = base { target.type.entity = function.owner }
    let first = self[arguments.first?.value]
    noteReleases(in: name, arguments, on: target)
    if name == "removeFromSuperview" { noteOutletUse(.takenOut, of: target) }
    for argument in arguments {
      noteOutletUse(NibCalls.effects[name] ?? .handedOver, of: self[argument.value])
    }
    if NibCalls.releases.contains(name) { analysis.usage.manualReleases.append(now) }
    if let labels = NibCalls.legacyLoads[name],
      labels.contains(where: { $0.elementsEqual(arguments.lazy.map(\.label)) })
    {
      var nib = Name.none
      if case .text(let text) = first.meaning { nib = text }
      analysis.usage.legacyNibLoads.append(.init(call: name, nib: nib, moment: now))
    }
    if NibCalls.modernLoads.contains(name), let owner = function.owner, dropsObjects(arguments) {
      analysis.usage.carelessOwners.insert(owner)
    }
  }

  private func noteReleases(in name: Name, _ arguments: ArraySlice<Argument>, on target: Value) {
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

  /// Whether this call loads a nib for the receiver, and nothing takes the top-level objects.
  private func dropsObjects(_ arguments: ArraySlice<Argument>) -> Bool {
    guard let receiver, arguments.contains(where: { self[$0.value].object == receiver }) else {
      return false
    }
    if let objects = arguments.first(where: { $0.label == "topLevelObjects" }) {
      return self[objects.value].constant == .nothing
    }
    switch instruction(slot + 1)?.operation {
    case .store, .write, .declare, .cast, .insert, .element, .member(_, of: .value),
      .call(_, _, of: .value):
      return false
    case .return: return !function.fact.result.isKnown && function.fact.kind != .initialValue
    default: return true
    }
  }
}
