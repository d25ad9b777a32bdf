/// Notes what one function does with outlets, and which nibs it loads.
struct OutletTracker {
  let log: OutletLog
  let builder: GraphBuilder

  private var frame: Frame { builder.frame }

  /// Notes a use of a value, if it was read from an outlet or is a literal that has outlets in it.
  func note(_ kind: @autoclosure () -> OutletUse.Kind, of value: Value) {
    builder.forEachPart(of: value) { part in
      guard let outlet = part.property, outlet.isOutlet else { return }
      log.uses[outlet, default: []].append(OutletUse(kind: kind(), point: frame.point))
    }
  }

  /// Notes that the current instruction reads an outlet.
  func noteRead(of value: Value) {
    switch frame.nextOperation {
    case .unwrap(isChecked: true): note(.checked, of: value)
    case .unwrap(isChecked: false): note(.chained, of: value)
    default: note(.read, of: value)
    }
  }

  // MARK: Stores

  /// Notes what `base.name = value` does with outlets on either side.
  func noteStore(of value: Value, as name: Name, in base: Value) {
    note(.stored, of: value)
    if NibCalls.actionProperties.contains(name) { noteRewiring() }
    let swiftName = ObjectiveCNames.frameworkProperties[name] ?? name
    guard swiftName == NibCalls.isActive, base.type.entity?.inherits(NibCalls.constraint) == true
    else { return }
    switch value.constant {
    case nil: note(.toggled, of: base)
    case .true: note(.attached, of: base)
    case .false, .nothing: note(.detached, of: base)
    }
  }

  private func noteRewiring() {
    if let owner = frame.function.owner { log.typesThatRewireActions.insert(owner) }
  }

  /// Notes a store to a property that a type inherits from a framework.
  func noteInheritedStore(to name: Name, of type: TypeEntity) {
    if name == NibCalls.view { log.typesWithAssignedView.insert(type) }
  }

  /// Notes a store that may be to any property of this name.
  func noteUnresolvedStore(to name: Name) { log.unresolvedStores.insert(name) }

  // MARK: Calls

  func noteCall(_ call: Call, on target: Value) {
    let name = call.name
    if name == NibCalls.removeFromSuperview { note(.detached, of: target) }
    if name == NibCalls.removeTarget { noteRewiring() }
    for argument in call.arguments { note(Self.useOfArguments(by: name), of: argument.value) }

    if NibCalls.manualReleases.contains(name) { log.manualReleases.append(frame.point) }
    if isLegacyLoad(call, on: target) {
      var nib = Name.none
      if case .text(let text) = call.firstValue.meaning { nib = text }
      log.legacyLoads.append(LegacyNibLoad(call: name, nib: nib, point: frame.point))
    }
    if NibCalls.modernLoads.contains(name), let owner = frame.function.owner, dropsObjects(call) {
      log.ownersThatDropObjects.insert(owner)
    }
  }

  private func isLegacyLoad(_ call: Call, on target: Value) -> Bool {
    guard NibCalls.legacyLoads[call.name]?.contains(call.arguments.map(\.label)) == true else {
      return false
    }
    // UIKit's `bundle.loadNibNamed(_:owner:)` has the labels of AppKit's old class method.
    return !NibCalls.modernLoads.contains(call.name) || target.isMetatype
  }

  private static func useOfArguments(by call: Name) -> OutletUse.Kind {
    if NibCalls.attachingCalls.contains(call) { return .attached }
    return NibCalls.detachingCalls.contains(call) ? .detached : .passed
  }

  /// Whether a call loads a nib with `self` as its owner, and nothing takes the top-level objects.
  private func dropsObjects(_ load: Call) -> Bool {
    guard load.arguments.contains(where: { builder.isReceiver($0.value) }) else { return false }
    // AppKit hands the objects over in an argument, and UIKit returns them.
    if let objects = load.value(labelled: NibCalls.topLevelObjects) { return objects.isNothing }
    switch frame.nextOperation {
    case .store, .write, .declare, .cast, .insert, .element: return false
    case .member(_, of: .value), .call(_, _, of: .value): return false
    case .return:
      // A body's only expression counts as returned, even if the function returns nothing.
      return !frame.function.fact.result.isKnown && frame.function.kind != .initialValue
    default: return true
    }
  }
}
