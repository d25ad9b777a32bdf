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

  /// What to do about objects that pile up in its property, or in a container that lies there.
  func removal(of target: NodeType?, isInContainer: Bool = false) -> Fix {
    let subject =
      "each \(target.flatMap { $0.kind == .raw ? nil : $0.shortValueName } ?? "element")"
    if isInContainer || field.isAssignableElement && !field.isConstant
      || root != nil && field.hasElement
    {
      return Fix(
        .init(
          .removeElement, property, advice: "remove \(subject) from \(property) when its work ends"),
        .init(.restructure, property, advice: "limit how many it keeps"))
    }
    // A global may be a `let`, and so is never to be cleared.
    guard root == nil else {
      return Fix(
        .init(.restructure, property, advice: "have \(property) let go of it when the work ends"))
    }
    guard field.isConstant else {
      let verb = leadsToUserObject ? "clear" : "clear or shrink"
      return Fix(.init(.clear, property, advice: "\(verb) \(property) when the work ends"))
    }
    return Fix(
      .init(.restructure, property, advice: "let go of the \(shortHolderName) when the work ends"),
      cause: "\(property) is a constant, and lasts as long as its holder")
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
    if isGenericCapture || isGuessed {
      return [change(.restructure, "have the closure\(place) hold \(subject) weakly")]
    }
    guard let variable else { return [change(.captureWeakly, "capture \(subject) weakly\(place)")] }
    // In `var item; item = DispatchWorkItem { item.cancel() }`, a weak capture would be made
    // before the assignment, and stay nil.
    if field.isEmpty, isDirect ? target?.isWorkItem == true && isSoleOwner : !leadsToUserObject {
      return [
        change(.clear, "set \(variable) to nil when the work\(place) ends or is cancelled")
      ]
    }
    if let callee = closure.localCallee, isDirect {
      return [
        change(
          .restructure,
          "capture [weak \(variable)]\(place), and pass it to \(callee), which must not capture it")
      ]
    }
    guard isDirect else {
      return [
        change(.restructure, "capture \(subject) weakly instead of through \(variable)\(place)")
      ]
    }
    // A struct cannot be captured weakly, and the variable may be one.
    if closure.mayCaptureWrapper, variable != "self" || !capturesItsOwnClass {
      return [change(.restructure, "capture \(subject) weakly\(place)")]
    }
    return [change(.captureWeakly, "capture [weak \(variable)]\(place)")]
  }

  private var weakeningOfProperty: [Fix.Change] {
    if canBeWeak { return weakeningOfDeclaration }
    let subject = target.map { "the \($0.shortName)" } ?? "the closure"
    guard !field.assignableProperty.isEmpty else {
      return [
        .init(
          .restructure,
          advice: "have the \(shortHolderName) let go of \(subject) when the work ends")
      ]
    }
    if target?.name == Idiom.handlerContext {
      guard let clearableProperty else {
        return [
          change(
            .restructure,
            "make \(property) an optional var, and set it to nil in handlerRemoved(context:)")
        ]
      }
      return [change(.clear, "set \(clearableProperty) to nil in handlerRemoved(context:)")]
    }
    guard let clearableProperty else {
      // What a constant refers to can still be emptied, if it is a container.
      let isContainer = target.map { !$0.isUserClass && $0.kind == .instance } == true
      let advice =
        isContainer
        ? "empty \(property) when the work ends"
        : "make \(property) an optional var, and set it to nil when the work ends"
      return [change(.restructure, advice)]
    }
    let changes =
      field.clearable?.isElement == true
      ? [
        change(.removeElement, "remove \(subject) from \(clearableProperty) when the work ends"),
        change(.restructure, "keep it in Mortal's DelegateList, which is weak"),
      ]
      : [
        change(.clear, "clear \(clearableProperty) when the work ends"),
        change(.restructure, "have it hold \(subject) weakly"),
      ]
    return leadsToUserObject && target?.isManagedBuffer == false ? changes : [changes[0]]
  }

  /// `weak` comes first unless the property may be the only owner that its object ever had.
  private var weakeningOfDeclaration: [Fix.Change] {
    let weak = field.isConstant ? "a weak var" : "weak"
    let condition =
      field.slot == .existentialProperty ? ", which needs a protocol that inherits AnyObject" : ""
    guard isSoleOwner, !blame.pointsAtOwner else {
      let weakening = change(.declareWeak, "make \(declaration) \(weak)\(condition)")
      guard let clearableProperty else { return [weakening] }
      return [
        weakening,
        change(
          .clear,
          "set \(clearableProperty == property ? "it" : clearableProperty) to nil when the work ends"
        ),
      ]
    }
    let clearing =
      clearableProperty.map { change(.clear, "set \($0) to nil when the work ends") }
      ?? change(
        .restructure, "make \(declaration) an optional var, and set it to nil when the work ends")
    guard !blame.pointsAtPart else { return [clearing] }
    let weakened = clearableProperty == property || clearableProperty == nil ? "it" : declaration
    return [
      clearing,
      change(
        .declareWeak,
        "make \(weakened) weak if something else owns the \(target?.shortName ?? "object")\(condition)"
      ),
    ]
  }

  /// A change to the property. Only its first name has a line, so a struct's inside it has none.
  private func change(_ action: Fix.Action, _ advice: String) -> Fix.Change {
    let isEmptying = action == .clear || action == .removeElement
    let subject = isEmptying ? clearableProperty ?? property : property
    let isOutermost = action != .declareWeak || field.names == field.firstName
    return Fix.Change(action, subject, at: isOutermost ? location : nil, advice: advice)
  }

  /// The innermost property on the way that can be emptied, as in `Store.state.handlers`.
  var clearableProperty: String? { field.clearable.map { shortHolderName + $0.property } }

  /// The declaration that `weak` would go on, as in `Post.parent` or `the owner inside Post.state`.
  private var declaration: String {
    let name = field.text.split(separator: ".").last ?? ""
    let outer = field.text.dropLast(name.count + 1)
    return outer.isEmpty ? property : "the \(name) inside \(shortHolderName)\(outer)"
  }
}
