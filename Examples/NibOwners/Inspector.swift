import Foundation
import MortalNib

final class Inspector: NibObject {
  var panel: Panel?

  override var members: [NibMember] { [outlet("panel", \.panel), action("close:", close)] }

  func close() { print("closed") }
}

final class InspectorController: NibController {
  weak var panel: Panel?

  override var members: [NibMember] {
    super.members + [outlet("panel", \.panel), action("close:") { print("closed") }]
  }
}

/// The two ways of loading that the guide shows.
func inspect(_ url: URL) throws {
  let nib = try Nib(contentsOf: url)
  var loader = NibLoader(policy: .legacyMac)
  loader.register(Panel.init)

  let inspector = Inspector()
  for object in try loader.load(nib, owner: inspector) { object.releaseExtraRetain() }
  try inspector.panel?.children[0].sendActions()  // closed

  let controller = InspectorController(nib: nib, loader: loader)
  try controller.loadIfNeeded()
  try controller.panel?.children[0].sendActions()  // closed

  withExtendedLifetime((inspector, controller)) {}
}
