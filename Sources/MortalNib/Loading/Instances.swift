/// The objects of one load, at the positions that the nib gives them.
struct Instances {
  /// `nil` for a prototype, and for a placeholder that nothing was supplied for.
  var objects: [NibObject?] = []

  /// Gives each object to its parent, or to the controller of its scene.
  func assemble(_ nib: Nib) {
    for object in nib.objects where object.role == .object {
      guard let instance = objects[object.index] else { continue }
      if let parent = object.parent {
        instance.parent = objects[parent]
        objects[parent]?.children.append(instance)
      } else if let controller = nib.sceneController(keeping: object) {
        objects[controller]?.kept.append(instance)
      }
    }
  }
}

extension NibObject {
  /// Sets the runtime attributes that the class declares, and returns the faults.
  func applyAttributes() -> [NibError] {
    guard let source, !source.attributes.isEmpty else { return [] }
    let members = members.reversed()
    return source.attributes.compactMap { attribute in
      for member in members where member.name == attribute.keyPath {
        guard case .attribute(let set) = member.kind else { continue }
        if set(attribute) { return nil }
        let message =
          "\(typeName) cannot take the \(attribute.type) of the attribute '\(member.name)'"
        return NibError(.mismatch, message, line: source.line)
      }
      return nil
    }
  }
}
