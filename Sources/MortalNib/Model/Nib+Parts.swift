extension Nib {
  /// The scene that the storyboard starts with, as a nib of its own.
  public var initialScene: Nib? { scenes.firstIndex(where: \.isInitial).map(part) }

  /// The scene with a storyboard identifier, as a nib of its own.
  public func scene(_ identifier: String) -> Nib? {
    scenes.firstIndex { $0.identifier == identifier }.map(part)
  }

  /// The prototype cell with a reuse identifier, as a nib of its own.
  ///
  /// In a storyboard's source, the scene's controller becomes the cell's owner. Any other object
  /// that the cell is connected to becomes an external object, identified by its id.
  public func prototype(_ identifier: String) -> Nib? {
    if let compiled = embedded.first(where: { $0.identifier == identifier }) { return compiled.nib }
    guard let cell = objects.first(where: { $0.isPrototype && $0.identifier == identifier }) else {
      return nil
    }
    // What a cell contains ends at the first object whose parent comes before the cell.
    let contents = objects[(cell.index + 1)...].prefix { ($0.parent ?? -1) >= cell.index }
    var part = part(
      of: [cell] + contents, owner: cell.scene.flatMap { scenes[$0].controller }
    ).nib
    part.objects[0].isPrototype = false
    return part
  }

  private func part(scene number: Int) -> Nib {
    if var scene = readScene?(number) {
      scene.platform = platform
      scene.file = file
      return scene
    }
    var (part, positions) = part(of: objects.filter { $0.scene == number }, owner: nil)
    for (old, new) in positions where objects[old].scene == number { part.objects[new].scene = 0 }
    part.scenes = [scenes[number]]
    part.scenes[0].controller = scenes[number].controller.flatMap { positions[$0] }
    part.embedded = embedded
    return part
  }

  /// A nib of `members` and their connections, with placeholders for what else those lead to.
  private func part(of members: [Object], owner: Int?) -> (nib: Nib, positions: [Int: Int]) {
    var part = Nib(format: format, platform: platform, file: file)
    var positions: [Int: Int] = [:]
    func add(_ original: Object) -> Int {
      var object = original
      object.index = part.objects.count
      object.scene = nil
      object.parent = object.parent.flatMap { positions[$0] }
      positions[original.index] = object.index
      part.objects.append(object)
      return object.index
    }
    func placeholder(for index: Int, in connection: Connection) -> Object {
      var object = objects[index]
      object.parent = nil
      object.isPrototype = false
      object.attributes = []
      guard object.role == .object else { return object }
      if index == owner {
        object.role = .owner
      } else if connection.kind == .segue {
        object.role = .sceneReference
      } else {
        object.role = .external
        object.identifier = object.id
      }
      return object
    }

    for member in members { _ = add(member) }
    for connection in connections where (positions[connection.source] ?? .max) < members.count {
      let moved = connection.renumbered {
        positions[$0] ?? add(placeholder(for: $0, in: connection))
      }
      part.connections.append(moved)
    }
    return (part, positions)
  }
}
