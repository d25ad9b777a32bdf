import MortalProcess

extension Chain {
  /// How to break the loop at its last link.
  var fix: String {
    let store = links.dropLast().last { $0.link.closure == nil && !$0.link.names.isEmpty }
    guard let link = links.last?.link, link.closure != nil, link.isUsers, link.target != nil,
      let store
    else { return weakeningFix }
    return weakeningFix + ", or clear \(store.link.names) when the work ends"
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
    guard !link.names.isEmpty else {
      return "clear the reference that \(link.shortHolderName) holds when the work ends"
    }
    let path = link.path.hasSuffix(EdgeLabel.element) ? link.path.dropLast(3) : link.path[...]
    let property = link.shortHolderName + path
    switch link.slot {
    case .property where link.isUsers && link.target != nil:
      return "make \(property) weak, or set it to nil when the work ends"
    case .existentialProperty where link.isUsers:
      return "make \(property) weak, which needs a protocol that inherits AnyObject, "
        + "or set it to nil when the work ends"
    default:
      let subject = link.target.map { "the \($0.shortName)" } ?? "the closure"
      return link.path.hasSuffix(EdgeLabel.element)
        ? "remove \(subject) from \(property) when the work ends, or store it in a weak wrapper"
        : "clear \(property) when the work ends, or have it hold \(subject) weakly"
    }
  }
}
