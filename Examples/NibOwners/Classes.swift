import MortalNib

/// The nib's one top-level object.
final class Panel: NibObject {
  /// Lets the example see whether the panel is alive, without keeping it so.
  nonisolated(unsafe) static weak var latest: Panel?  // The example has one thread.

  override func awakeFromNib() { Self.latest = self }
}

final class VariableOwner: NibObject {
  @NibVariable var panel: Panel?
  override var members: [NibMember] { [variable("panel", \.$panel)] }
}

final class StrongOwner: NibObject {
  var panel: Panel?
  override var members: [NibMember] { [outlet("panel", \.panel)] }
}

final class WeakOwner: NibObject {
  weak var panel: Panel?
  override var members: [NibMember] { [outlet("panel", \.panel)] }
}

final class AssignOwner: NibObject {
  @NibVariable var panel: Panel?
  override var members: [NibMember] { [assign("panel", \.$panel)] }
}

final class PanelController: NibController {
  weak var panel: Panel?
  override var members: [NibMember] { super.members + [outlet("panel", \.panel)] }
}
