/// An action as its control holds it, which is without retaining the target.
struct SentAction {
  let selector: String
  let event: String?
  /// For an action to the first responder, the nib's owner, if there was one.
  let target: NibVariable<NibObject>
  let isForFirstResponder: Bool
}

extension NibObject {
  /// Sends the actions that the nib connected from this object, as a click would.
  ///
  /// An action to the first responder goes to the first that has it of this object, those that
  /// contain it, and the nib's owner, and is dropped if none has. A stand-in ignores any action.
  ///
  /// - Parameter event: Leaves out the actions for other events, such as `valueChanged`.
  /// - Throws: A ``NibError`` if a target has gone, or does not declare the action.
  public final func sendActions(for event: String? = nil) throws(NibError) {
    for action in actions where event == nil || action.event == nil || action.event == event {
      if action.isForFirstResponder {
        let chain = Array(sequence(first: self, next: \.parent)) + [action.target.wrappedValue]
        _ = chain.contains { $0?.perform(action.selector, sender: self) ?? false }
      } else if let target = action.target.wrappedValue {
        guard target.perform(action.selector, sender: self) || target.isStandIn else {
          throw NibError(
            .missingAction,
            "\(target.typeName) has no action '\(action.selector)' that takes \(typeName)")
        }
      } else {
        throw NibError(.dangling, "the target of the action '\(action.selector)' has been freed")
      }
    }
  }

  /// Returns whether the class has the action.
  private func perform(_ selector: String, sender: NibObject) -> Bool {
    for member in members.reversed() where member.name == selector {
      if case .action(let run) = member.kind, run(sender) { return true }
    }
    return false
  }
}
