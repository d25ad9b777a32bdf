/// What a call tells the rules, beyond who keeps what.
extension Interpreter {
  /// Notes what any call, whoever declares it, may release or take out of a view.
  func noteUses(in name: Name, _ arguments: ArraySlice<Argument>, on base: Instruction.Base) {
    var target = Value()
    if case .value(let slot) = base { target = self[slot] }
    if case .implicit = base {
      target.type.entity = function.owner
      if function.owner?.kind == .external { target.object = receiver }
    }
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
