import MortalHeapGraph
import MortalReport

/// The changes that would make one link let go.
extension FoldedLink {
  /// How to make it stop holding what it holds.
  var weakening: [Fix.Change] {
    guard let closure, isUsers else { return weakeningOfProperty }
    return weakening(of: closure)
  }

  /// The same for a capture of the user's, and nothing for any other link.
  var weakeningOfCapture: [Fix.Change] { closure != nil && isUsers ? weakening : [] }

  /// What to do about objects that pile up in its property.
  func removal(of target: NodeType?) -> Fix {
    guard field.isAssignableElement else {
      return Fix(.init(.clear, property, advice: "clear or shrink \(property) when the work ends"))
    }
    let subject = "each \(target?.shortName ?? "element")"
    return Fix(
      .init(
        .removeElement, property, advice: "remove \(subject) from \(property) when its work ends"),
      .init(.restructure, property, advice: "limit the size of that"))
  }

  private func weakening(of closure: CodeDescription) -> [Fix.Change] {
    func change(_ action: Fix.Action, _ advice: String) -> Fix.Change {
      Fix.Change(action, variable, at: closure.location, advice: advice)
    }
    let place = closure.location.map { " at \($0.shortText)" } ?? ""
    let subject = target.map { "the \($0.shortName)" } ?? "the closure that it holds"
    if closure.isBoundMethod {
      let method = closure.boundMethod ?? "the method"
      let capture = variable.map { "[weak \($0)]" } ?? "\(subject) weakly"
      return [
        change(.restructure, "call \(method) from a closure that captures \(capture)\(place)")
      ]
    }
    if case .localFunction(let name) = closure.function?.kind {
      return [
        change(.restructure, "make \(name)\(place) a closure that captures \(subject) weakly")
      ]
    }
    // A closure cannot be captured weakly.
    guard target != nil else {
      return [
        change(.clear, "set \(variable ?? "the captured closure") to nil when the work ends"),
        change(.restructure, "stop the closure\(place) from capturing it"),
      ]
    }
    guard let variable else { return [change(.captureWeakly, "capture \(subject) weakly\(place)")] }
    guard isDirect else {
      return [
        change(.restructure, "capture \(subject) weakly instead of through \(variable)\(place)")
      ]
    }
    return [change(.captureWeakly, "capture [weak \(variable)]\(place)")]
  }

  private var weakeningOfProperty: [Fix.Change] {
    guard !field.assignableProperty.isEmpty else {
      return [
        .init(
          .clear, advice: "clear the reference that \(shortHolderName) holds when the work ends")
      ]
    }
    func change(_ action: Fix.Action, _ advice: String) -> Fix.Change {
      Fix.Change(action, property, advice: advice)
    }

    // An object of the toolchain's has no other owner, so a weak reference to it would be nil.
    if isUsers, leadsToUserObject, field.slot != .other {
      let condition =
        field.slot == .existentialProperty ? ", which needs a protocol that inherits AnyObject" : ""
      return [
        change(.declareWeak, "make \(declaration) weak\(condition)"),
        change(.clear, "set it to nil when the work ends"),
      ]
    }
    let subject = target.map { "the \($0.shortName)" } ?? "the closure"
    let changes =
      field.isAssignableElement
      ? [
        change(.removeElement, "remove \(subject) from \(property) when the work ends"),
        change(.restructure, "keep it in Mortal's DelegateList, which is weak"),
      ]
      : [
        change(.clear, "clear \(property) when the work ends"),
        change(.restructure, "have it hold \(subject) weakly"),
      ]
    return leadsToUserObject ? changes : [changes[0]]
  }

  /// The declaration that `weak` would go on, as in `Post.parent` or `the owner inside Post.state`.
  private var declaration: String {
    let name = field.text.split(separator: ".").last ?? ""
    let outer = field.text.dropLast(name.count + 1)
    return outer.isEmpty ? property : "the \(name) inside \(shortHolderName)\(outer)"
  }
}
