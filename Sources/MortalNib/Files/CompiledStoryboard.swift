import MortalArchive

/// Joins the nibs of a `.storyboardc` folder into the one document that they were compiled from.
///
/// A scene is a nib for its controller and another for the controller's view. The placeholders by
/// which they refer to each other are replaced with the objects themselves.
struct CompiledStoryboard {
  private var builder: NibBuilder
  /// The nibs of the folder, by name.
  private let nibs: [String: CompiledNib]
  /// The nibs that have been copied in, or reported as missing. None is copied twice.
  private var settled: Set<String> = []
  /// The name of each scene's nib.
  private var sceneNames: [String] = []
  /// The position of each object, by the name of its nib and its id there.
  private var positions: [String: Int] = [:]
  /// Each view that is still to be read, with the nib of its controller.
  private var views: [(link: CompiledNib.ViewLink, from: String, scene: Int)] = []
  /// The segues whose destination is a scene's identifier, which may not have been read yet.
  private var segues: [(connection: Nib.Connection, reference: Nib.Object)] = []

  static func read(_ folder: NibFile, index: StoryboardIndex) throws(NibError) -> Nib {
    let empty = NibBuilder(format: .compiledStoryboard, platform: index.platform)
    let nibs = try nibs(in: folder)
    var whole = Self(builder: empty, nibs: nibs)
    for (identifier, name) in index.scenes {
      whole.addScene(
        name, Nib.Scene(identifier: identifier, isInitial: identifier == index.entryPoint))
    }
    // The index does not list a Mac application's scene among the controllers.
    for name in nibs.keys.sorted() where !whole.settled.contains(name) {
      whole.addScene(name, Nib.Scene())
    }
    var nib = try whole.finish()

    // Two scenes may hold a copy of one controller each, and share its view. The whole storyboard
    // has that view once, but either scene alone needs it.
    nib.readScene = { [scenes = nib.scenes, names = whole.sceneNames] number in
      var single = Self(builder: empty, nibs: nibs)
      single.addScene(names[number], scenes[number])
      return try? single.finish()
    }
    return nib
  }

  private static func nibs(in folder: NibFile) throws(NibError) -> [String: CompiledNib] {
    var nibs: [String: CompiledNib] = [:]
    // `A.nib` sorts first, and so is chosen over `A~ipad.nib`.
    for (fileName, file) in try folder.members().sorted(by: { $0.key < $1.key })
    where fileName.hasSuffix(".nib") && !fileName.hasPrefix(".") {
      let stem = fileName.dropLast(".nib".count)
      let variant = ["~ipad", "~iphone"].first(where: stem.hasSuffix) ?? ""
      let name = String(stem.dropLast(variant.count))
      guard nibs[name] == nil else { continue }
      var compiled = try file.singleNib()
      compiled.nib.warnings = compiled.nib.warnings.map { $0.located(in: file.path) }
      nibs[name] = compiled
    }
    return nibs
  }

  private mutating func addScene(_ name: String, _ scene: Nib.Scene) {
    guard let compiled = take(name) else { return warnIfMissing(name) }
    let number = builder.nib.scenes.count
    let nib = compiled.nib
    builder.nib.scenes.append(scene)
    sceneNames.append(name)
    merge(compiled, name: name, scene: number) { _ in nil }
    let controller =
      nib.scenes.first?.controller.map { nib.objects[$0] } ?? nib.topLevelObjects.first
    builder.nib.scenes[number].controller = controller.flatMap { positions["\(name)/\($0.id)"] }

    while let (link, from, scene) = views.popLast() {
      guard let view = take(link.nibName) else {
        // The compiler names a scene's view as in `abc-12-xyz-view-def-34-uvw`. Any other name is
        // that of a xib outside the storyboard.
        if link.nibName.split(separator: "-").contains("view") { warnIfMissing(link.nibName) }
        continue
      }
      let first = builder.nib.objects.count
      let controller = positions["\(from)/\(link.controller)"]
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
      object.id = "\(name)/\(object.id)"
      object.scene = scene
      object.parent = object.parent.flatMap { moved[$0] }
      moved[old] = builder.add(object)
      positions[object.id] = moved[old]
    }
    for connection in nib.connections {
      guard let source = moved[connection.source] else { continue }
      var copy = connection
      var reference = nib.objects[connection.destination]
      copy.source = source
      copy.destinations = connection.destinations.compactMap { moved[$0] }
      if reference.role == .sceneReference {
        reference.id = "\(name)/\(reference.id)"
        reference.scene = scene
        reference.parent = nil
        segues.append((copy, reference))
      } else if !copy.destinations.isEmpty {
        builder.nib.connections.append(copy)
      }
    }
    views += compiled.viewLinks.map { ($0, name, scene) }
    builder.nib.embedded += nib.embedded
    builder.nib.warnings += nib.warnings
    if nib.platform == .tvOS { builder.nib.platform = .tvOS }
  }

  /// Leads each segue to its scene, now that all are in.
  private mutating func finish() throws(NibError) -> Nib {
    let named = builder.nib.scenes.map { ($0.identifier, $0.controller) }
    let controllers = Dictionary(named) { first, _ in first }.compactMapValues { $0 }
    for (connection, reference) in segues {
      var segue = connection
      segue.destinations = [controllers[reference.identifier ?? ""] ?? builder.add(reference)]
      builder.nib.connections.append(segue)
    }
    return try builder.finish()
  }

  private mutating func take(_ name: String) -> CompiledNib? {
    nibs[name].flatMap { settled.insert(name).inserted ? $0 : nil }
  }

  private mutating func warnIfMissing(_ name: String) {
    guard settled.insert(name).inserted else { return }
    builder.warn(.missingObject, "the folder has no '\(name).nib', so part of a scene is missing")
  }
}

/// The `Info.plist` of a compiled storyboard, which says what nib each scene is in.
struct StoryboardIndex {
  let platform: Nib.Platform
  /// Sorted by identifier.
  let scenes: [(identifier: String, nibName: String)]
  let entryPoint: String?

  init?(_ bytes: [UInt8]) {
    guard let list = try? PlainPropertyList(bytes: bytes) else { return nil }
    for (prefix, platform) in [("UI", Nib.Platform.iOS), ("NS", .macOS)] {
      guard let names = list.strings(for: prefix + "ViewControllerIdentifiersToNibNames") else {
        continue
      }
      self.platform = platform
      // A longer name is no file's, and would only be repeated in warnings.
      scenes = names.filter { $0.key.utf8.count + $0.value.utf8.count <= NibBuilder.longestName }
        .sorted { $0.key < $1.key }.map { ($0.key, $0.value) }
      entryPoint = list.string(for: prefix + "StoryboardDesignatedEntryPointIdentifier")
      return
    }
    return nil
  }
}
