/// Joins the nibs of a `.storyboardc` folder into the one document that they were compiled from.
///
/// A scene is a nib for its controller and another for the controller's view. The placeholders by
/// which they refer to each other are replaced with the objects themselves.
struct CompiledStoryboard {
  private var builder: NibBuilder
  /// The nibs that have not been read, by name. None is read twice.
  private var unread: [String: NibFile] = [:]
  /// The nibs that have been read, or reported as missing.
  private var settled: Set<String> = []
  /// The position of each object, by the name of its nib and its id there.
  private var positions: [String: Int] = [:]
  /// Each view that is still to be read, with the nib of its controller.
  private var views: [(link: CompiledNib.ViewLink, from: String, scene: Int)] = []
  /// The segues whose destination is a scene's identifier, which may not have been read yet.
  private var segues: [(connection: Nib.Connection, reference: Nib.Object)] = []

  static func read(_ folder: NibFile, index: StoryboardIndex) throws(NibError) -> Nib {
    var storyboard = Self(
      builder: NibBuilder(format: .compiledStoryboard, platform: index.platform))
    // `A.nib` sorts first, and so is chosen over `A~ipad.nib`.
    for (name, file) in try folder.members().sorted(by: { $0.key > $1.key })
    where name.hasSuffix(".nib") && !name.hasPrefix(".") {
      let variant = ["~ipad", "~iphone"].first(where: name.dropLast(4).hasSuffix) ?? ""
      storyboard.unread[String(name.dropLast(4 + variant.count))] = file
    }
    for (identifier, name) in index.scenes {
      try storyboard.addScene(
        name, Nib.Scene(identifier: identifier, isInitial: identifier == index.entryPoint))
    }
    // The index does not list a Mac application's scene among the controllers.
    for name in storyboard.unread.keys.sorted() where storyboard.unread[name] != nil {
      try storyboard.addScene(name, Nib.Scene())
    }
    storyboard.resolveSegues()
    return try storyboard.builder.finish()
  }

  private mutating func addScene(_ name: String, _ scene: Nib.Scene) throws(NibError) {
    guard let compiled = try take(name) else { return warnIfMissing(name) }
    let (number, nib) = (builder.nib.scenes.count, compiled.nib)
    builder.nib.scenes.append(scene)
    merge(compiled, name: name, scene: number) { _ in nil }
    let controller =
      nib.scenes.first?.controller.map { nib.objects[$0] } ?? nib.topLevelObjects.first
    builder.nib.scenes[number].controller = controller.flatMap { positions["\(name)/\($0.id)"] }

    while let (link, from, scene) = views.popLast() {
      guard let view = try take(link.nibName) else {
        // Any other name is that of a xib outside the storyboard.
        if link.nibName.split(separator: "-").contains("view") { warnIfMissing(link.nibName) }
        continue
      }
      let (first, controller) = (builder.nib.objects.count, positions["\(from)/\(link.controller)"])
      let externals = link.externalObjects.compactMapValues { positions["\(from)/\($0)"] }
      merge(view, name: link.nibName, scene: scene) { placeholder in
        placeholder.role == .owner ? controller : placeholder.identifier.flatMap { externals[$0] }
      }
      for index in first..<builder.nib.objects.count where builder[index].isTopLevel {
        builder[index].parent = controller
      }
    }
  }

  /// Copies a nib in. `resolve` gives the object that a placeholder stands for, if it is known.
  private mutating func merge(
    _ compiled: CompiledNib, name: String, scene: Int, resolve: (Nib.Object) -> Int?
  ) {
    let nib = compiled.nib
    let connected = Set(nib.connections.flatMap { [$0.source] + $0.destinations })
    var moved: [Int: Int] = [:]
    for var object in nib.objects where object.role != .sceneReference {
      let old = object.index
      if object.role != .object {
        moved[old] = resolve(object)
        guard moved[old] == nil, connected.contains(old) else { continue }
        // A storyboard has no File's Owner.
        if object.role == .owner { object.role = .storyboard }
      }
      (object.id, object.scene) = ("\(name)/\(object.id)", scene)
      object.parent = object.parent.flatMap { moved[$0] }
      moved[old] = builder.add(object)
      positions[object.id] = moved[old]
    }
    for connection in nib.connections {
      guard let source = moved[connection.source] else { continue }
      var (copy, reference) = (connection, nib.objects[connection.destination])
      (copy.source, copy.destinations) = (source, connection.destinations.compactMap { moved[$0] })
      if reference.role == .sceneReference {
        (reference.id, reference.scene, reference.parent) = ("\(name)/\(reference.id)", scene, nil)
        segues.append((copy, reference))
      } else if !copy.destinations.isEmpty {
        builder.nib.connections.append(copy)
      }
    }
    views += compiled.viewLinks.map { ($0, name, scene) }
    builder.nib.embedded += nib.embedded.map {
      Nib.Embedded(identifier: $0.identifier, nib: $0.nib, scene: scene)
    }
    builder.nib.warnings += nib.warnings
    if nib.platform == .tvOS { builder.nib.platform = .tvOS }
  }

  private mutating func resolveSegues() {
    let named = builder.nib.scenes.map { ($0.identifier, $0.controller) }
    let controllers = Dictionary(named) { first, _ in first }.compactMapValues { $0 }
    for (connection, reference) in segues {
      var segue = connection
      segue.destinations = [controllers[reference.identifier ?? ""] ?? builder.add(reference)]
      builder.nib.connections.append(segue)
    }
  }

  private mutating func take(_ name: String) throws(NibError) -> CompiledNib? {
    guard let file = unread.removeValue(forKey: name) else { return nil }
    settled.insert(name)
    var compiled = try file.singleNib()
    compiled.nib.warnings = compiled.nib.warnings.map { $0.located(in: file.path) }
    return compiled
  }

  private mutating func warnIfMissing(_ name: String) {
    guard settled.insert(name).inserted else { return }
    builder.warn(.missingObject, "the folder has no '\(name).nib', so part of a scene is missing")
  }
}
