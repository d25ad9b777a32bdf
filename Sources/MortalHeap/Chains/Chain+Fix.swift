import MortalProcess

extension Chain {
  /// How to break the loop at its last link.
  var fix: String {
    var properties: [String] = []
    for link in equallyLikelyProperties where !properties.contains(link.property) {
      properties.append(link.property)
    }
    if properties.count > 1 {
      return
        "of \(properties.joined(separator: " and ")), make the one that points back at its owner weak"
    }
    let store = links.dropLast().last { $0.link.closure == nil && $0.link.isUsers }?.link
    guard let link = links.last?.link, link.closure != nil, link.isUsers, link.target != nil,
      let store, !store.assignable.isEmpty, !store.assignable.contains("$")
    else { return weakeningFix }
    return weakeningFix + ", or clear \(store.assignable.dropFirst()) when the work ends"
      + cure(for: store)
  }

  /// The part of Mortal's library that would make this kind of loop end by itself, if one does.
  private func cure(for store: WrittenLink) -> String {
    let holders = links.map(\.link.holderName)
    if holders.contains(where: { $0.hasPrefix(Toolchain.ownLibrary + ".") }) { return "" }
    if holders.contains("Dispatch.DispatchWorkItem") || holders.contains("Dispatch.DispatchSource")
    {
      return "; for a timer, Mortal's WeakTimer needs neither"
    }
    let name = store.names.lowercased()
    if name.contains("cancel") { return "; a callback on Mortal's CancelToken needs neither" }
    let isResult = ["complet", "result", "success", "finish"].contains { name.contains($0) }
    return isResult ? "; a callback on Mortal's Future needs neither" : ""
  }

  /// How to make the last link stop holding what it holds.
  var weakeningFix: String {
    guard let link = links.last?.link else { return "" }
    guard let closure = link.closure, link.isUsers else { return Self.fix(forProperty: link) }

    let place = closure.location.map { " at \(Path.name(of: $0.file)):\($0.line)" } ?? ""
    let subject = link.target.map { "the \($0.shortName)" } ?? "the closure that it holds"
    if closure.isBoundMethod {
      let capture = link.variable.map { "[weak \($0)]" } ?? "\(subject) weakly"
      return "call \(closure.boundMethod ?? "the method") from a closure that captures \(capture)"
        + place
    }
    if case .localFunction(let name) = closure.function?.kind {
      return "make \(name)\(place) a closure that captures \(subject) weakly"
    }
    guard link.target != nil else {
      return "set \(link.variable ?? "the captured closure") to nil when the work ends, "
        + "or stop the closure\(place) from capturing it"
    }
    guard let variable = link.variable else {
      return "capture \(subject) weakly" + place
    }
    return link.path.isEmpty && link.carriers <= 1
      ? "capture [weak \(variable)]" + place
      : "capture \(subject) weakly instead of through \(variable)" + place
  }

  private static func fix(forProperty link: WrittenLink) -> String {
    guard !link.assignable.isEmpty else {
      return "clear the reference that \(link.shortHolderName) holds when the work ends"
    }
    let subject = link.target.map { "the \($0.shortName)" } ?? "the closure"
    // An object of the toolchain's has no other owner, so a weak reference to it would be nil.
    guard link.isUsers, link.target?.isUserClass == true, link.place.slot != .other else {
      guard link.place.assignablePath.hasSuffix(Place.subscriptMark) else {
        return "clear \(link.property) when the work ends"
          + (link.target?.isUserClass == true ? ", or have it hold \(subject) weakly" : "")
      }
      let cure =
        link.target?.isUserClass == true
        ? ", or keep it in Mortal's DelegateList, which is weak" : ""
      return "remove \(subject) from \(link.property) when the work ends" + cure
    }
    let name = link.path.split(separator: ".").last ?? ""
    let declaration =
      link.path.dropFirst() == name
      ? link.property
      : "the \(name) inside \(link.shortHolderName)\(link.path.dropLast(name.count + 1))"
    let condition =
      link.place.slot == .existentialProperty
      ? ", which needs a protocol that inherits AnyObject" : ""
    return "make \(declaration) weak\(condition), or set it to nil when the work ends"
  }
}

extension WrittenLink {
  /// The property that the user's code could assign to, as in `.state.handlers`.
  fileprivate var assignable: Substring {
    let path = place.assignablePath
    return path.hasSuffix(Place.subscriptMark)
      ? path.dropLast(Place.subscriptMark.count) : path[...]
  }

  /// What to do about objects that pile up in a property.
  var removalFix: String { removalFix(of: target) }

  func removalFix(of target: NodeType?) -> String {
    let subject = target.map { "each \($0.shortName)" } ?? "each element"
    return place.assignablePath.hasSuffix(Place.subscriptMark)
      ? "remove \(subject) from \(property) when its work ends, or limit the size of that"
      : "clear or shrink \(property) when the work ends"
  }

  var property: String { shortHolderName + assignable }
}
