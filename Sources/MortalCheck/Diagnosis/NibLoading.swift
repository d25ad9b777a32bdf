import MortalNib

/// The targets that the project's files are in.
struct TargetMembership {
  let facts: BuildFacts
  let workingDirectory: AbsolutePath

  func absolute(_ path: String) -> AbsolutePath { AbsolutePath(path, from: workingDirectory) }

  func targets(containing path: String) -> Set<[Int]> {
    facts.projects.isEmpty ? [] : facts.targets(containing: absolute(path))
  }
}

/// Tells whether anything loads a nib, or a scene of a storyboard.
///
/// That can be told only if all of an app is at hand, which an Xcode project or an application
/// delegate shows. Any other nib is taken to be loaded.
final class NibLoading {
  private let nibs: [ProjectNib]
  private let analysis: Analysis
  private let membership: TargetMembership
  /// For each storyboard's path, the scenes that can be reached.
  private var reachableScenes: [String: Set<Int>] = [:]

  /// Every string by which code, a setting or a storyboard may ask for a nib or a scene.
  private lazy var texts: Set<Name> = {
    var texts = membership.facts.texts
    for project in membership.facts.projects { texts.formUnion(project.texts) }
    for file in analysis.project.files where !file.isTest { texts.formUnion(file.facts.texts) }
    for object in nibs.lazy.flatMap(\.nib.objects) {
      texts.formUnion(object.referencedNames.map { Name($0) })
    }
    return texts
  }()

  /// For each class, the paths of the nibs that make an instance of it.
  private lazy var nibsByClass: [TypeEntity: Set<String>] = {
    var paths: [TypeEntity: Set<String>] = [:]
    for nib in nibs {
      for object in nib.nib.objects where object.role == .object {
        for type in nib.classes[object.index] { paths[type, default: []].insert(nib.path) }
      }
    }
    return paths
  }()

  /// The folders of Swift packages, whose files no Xcode project lists.
  private lazy var packages = analysis.project.files.map { membership.absolute($0.path) }
    .filter { $0.components.last == "Package.swift" }.map(\.parent)

  private lazy var hasApplicationDelegate = analysis.project.hasApplicationDelegate

  init(nibs: [ProjectNib], analysis: Analysis, targets: TargetMembership) {
    self.nibs = nibs
    self.analysis = analysis
    membership = targets
  }

  /// Why an object of a nib may never be loaded.
  func doubt(about object: Int, in nib: ProjectNib) -> Doubt? {
    let path = membership.absolute(nib.path)
    let folders = membership.facts.projects.map(\.folder).filter(path.isInside)
    guard !folders.isEmpty else { return doubt(withoutProject: nib) }

    let isInPackage = packages.contains { path.isInside($0) && !folders.contains($0) }
    if !isInPackage, membership.targets(containing: nib.path).isEmpty {
      return "\(nib.name) is in no target"
    }
    if !isAskedFor(nib) { return "no code was found that loads \(nib.name)" }
    if let scene = nib[object].scene, !scenes(reachableIn: nib).contains(scene) {
      return "no segue leads to this scene, and no code was found that loads it"
    }
    let containers = sequence(first: nib[object]) { $0.parent.map { nib[$0] } }
    if let cell = containers.first(where: \.isPrototype), !isAskedFor(cell, in: nib) {
      return "no code was found that dequeues this prototype cell"
    }
    return nil
  }

  /// Many apps generate their Xcode project. Its settings may name a storyboard or the main nib, so
  /// only the other nibs are judged.
  private func doubt(withoutProject nib: ProjectNib) -> Doubt? {
    guard nib.nib.scenes.isEmpty, !nib.resourceName.hasPrefix("Main"), hasApplicationDelegate,
      !isAskedFor(nib)
    else { return nil }
    return "no code was found that loads \(nib.name)"
  }

  private func isAskedFor(_ nib: ProjectNib) -> Bool {
    let name = String(nib.resourceName.prefix { $0 != "~" })
    // The main nib's owner is the application, which is no class of the project.
    if let owner = nib.ownerType, !isUsed(owner, outside: nib) { return false }
    return isAskedFor(name, outside: nib) || isAskedFor(name + "Controller", outside: nib)
  }

  /// Whether a name is written as a string, or is that of a class in use, as
  /// `String(describing:)` gives it.
  private func isAskedFor(_ name: String, outside nib: ProjectNib) -> Bool {
    texts.contains(Name(name)) || texts.contains(Name(name.lowercasedFirst))
      || analysis.project.classes(named: Name(name)).contains { isUsed($0, outside: nib) }
  }

  private func isAskedFor(_ object: Nib.Object, in nib: ProjectNib) -> Bool {
    guard let identifier = object.identifier else { return false }
    // The identifier may be put together from the name of the class.
    return isAskedFor(identifier, outside: nib)
      || nib.classes[object.index].contains { isUsed($0, outside: nib) }
  }

  private func isUsed(_ type: TypeEntity, outside nib: ProjectNib) -> Bool {
    analysis.project.isMentionedElsewhere(type) || texts.contains(type.name)
      || analysis.usage.constructions[type] != nil || !type.descendants.isEmpty
      || type.declaration?.fact.traits.isDisjoint(with: [.public, .main]) == false
      || nibsByClass[type, default: []].contains { $0 != nib.path }
  }

  /// A control performs its segue by itself. A controller's segue waits for code that names it.
  private func mayBePerformed(_ segue: Nib.Connection, in nib: ProjectNib) -> Bool {
    let controller = nib[segue.source].scene.flatMap { nib.nib.scenes[$0].controller }
    guard segue.source == controller, !segue.isContainment else { return true }
    return isAskedFor(segue.label, outside: nib)
  }

  private func scenes(reachableIn nib: ProjectNib) -> Set<Int> {
    if let known = reachableScenes[nib.path] { return known }
    let performed = nib.nib.connections.filter { $0.kind == .segue && mayBePerformed($0, in: nib) }
    let segues = Dictionary(grouping: performed) { nib[$0.source].scene }
    var pending = nib.nib.scenes.indices.filter { index in
      let scene = nib.nib.scenes[index]
      guard let controller = scene.controller.map({ nib[$0] }) else { return true }
      // The Mac loads the application's scene, and watchOS those of its notifications.
      let isLoadedBySystem =
        controller.stockClass == "NSApplication" || nib.nib.platform == .watchOS
      return scene.isInitial || isLoadedBySystem || isAskedFor(controller, in: nib)
    }
    var reached = Set(pending)
    while let scene = pending.popLast() {
      let next = segues[scene, default: []].compactMap { nib[$0.destination].scene }
      pending += next.filter { reached.insert($0).inserted }
    }
    reachableScenes[nib.path] = reached
    return reached
  }
}
