import Foundation
import MortalNib
import MortalReport

/// A nib of the project, joined with the classes that it names.
struct ProjectNib {
  let path: String
  /// As in `Screen.xib`.
  let name: String
  let nib: Nib
  /// For each object, the project's classes that its custom class may mean. Several are rare.
  let classes: [[TypeEntity]]

  init(_ nib: Nib, path: String, in project: Project, targets: TargetMembership) {
    self.nib = nib
    self.path = path
    name = URL(filePath: path).lastPathComponent
    let folders = SourceFile.folders(of: path)
    classes = nib.objects.map { object in
      guard let name = object.customClass, object.role != .firstResponder else { return [] }
      let namesakes = project.classes(named: Name(name))
      guard namesakes.count > 1 else { return namesakes }
      let ownTargets = targets.targets(containing: path)
      let inSameTarget = namesakes.filter {
        !ownTargets.isDisjoint(with: targets.targets(containing: $0.parts[0].file.path))
      }
      return inSameTarget.isEmpty
        ? project.classes(named: Name(name), nearestTo: folders) : inSameTarget
    }
  }

  /// The name by which code loads it, as in `Screen`.
  var resourceName: String { String(name.prefix { $0 != "." }) }
  var isForMac: Bool { nib.platform == .macOS }
  var policy: NibPolicy { isForMac ? .modernMac : .iOS }
  var outlets: [Nib.Connection] { nib.connections.filter(\.kind.isOutlet) }

  subscript(object: Int) -> Nib.Object { nib.objects[object] }

  /// The class of an object, if the project has just one that it can mean.
  func type(of object: Int) -> TypeEntity? { classes[object].count == 1 ? classes[object][0] : nil }

  /// The class of File's Owner.
  var ownerType: TypeEntity? { nib.owner.flatMap { type(of: $0.index) } }

  /// The classes of the objects that the application makes at launch, and retains.
  var immortalClasses: [Name] {
    let retained = nib.verdicts(under: policy).filter { $0.keepers.contains(where: isApplication) }
    return retained.flatMap { classes[$0.object].map(\.name) }
  }

  /// The class of the controller that an object lasts as long as: that of its scene, or else File's
  /// Owner. A cell has none, since cells come and go.
  func controller(owning object: Nib.Object) -> TypeEntity? {
    let containers = sequence(first: object) { $0.parent.map { self[$0] } }
    if containers.contains(where: { $0.isPrototype || $0.stockClass.contains("Cell") }) {
      return nil
    }
    guard let scene = object.scene else { return ownerType }
    guard let controller = nib.scenes[scene].controller, controller != object.index else {
      return nil
    }
    return type(of: controller)
  }

  /// The classes of the first controller and of the controllers that it contains, such as its tabs,
  /// if this is the storyboard that an app starts with.
  var launchControllers: [TypeEntity] {
    guard NibCalls.isMainStoryboard(resourceName) else { return [] }
    let containments = Dictionary(grouping: nib.connections.filter(\.isContainment)) {
      self[$0.source].scene
    }
    var pending = nib.scenes.indices.filter { nib.scenes[$0].isInitial }
    var scenes = Set(pending)
    while let scene = pending.popLast() {
      let contained = containments[scene, default: []].compactMap { self[$0.destination].scene }
      pending += contained.filter { scenes.insert($0).inserted }
    }
    return scenes.compactMap { nib.scenes[$0].controller }.flatMap { classes[$0] }
  }

  private func isApplication(_ keeper: Verdict.Keeper) -> Bool {
    guard case .sceneController(let index) = keeper else { return keeper == .application }
    return self[index].stockClass == "NSApplication"
  }

  /// The property or the instance variable that loading sets for an outlet.
  func property(forOutlet label: String, of type: TypeEntity) -> Property? {
    for name in Self.propertyNames(forOutlet: label) + policy.variableNames(forOutlet: label) + [
      "_" + label
    ] {
      if let property = type.property(Name(name)) { return property }
    }
    // As in `@objc(label) var title`.
    return type.lineage.flatMap(\.storedProperties).first { $0.fact.runtimeName == Name(label) }
  }

  /// Loading calls the setter, whose name has a capital there, so the first letter's case is free.
  static func propertyNames(forOutlet label: String) -> [String] {
    [label, label.lowercasedFirst, label.capitalizedFirst]
  }

  /// A compiled nib has no lines, so everything in it is on the first.
  func location(line: Int?) -> SourceLocation {
    SourceLocation(file: path, line: line ?? 1, column: 1)
  }

  /// A link whose holder is the nib itself.
  func link(via label: String, phrase: String, line: Int?) -> ChainLink {
    ChainLink(holder: name, via: label, phrase: phrase, at: location(line: line))
  }

  func link(_ connection: Nib.Connection, phrase: String) -> ChainLink {
    link(via: connection.label, phrase: phrase, line: connection.line)
  }
}

extension Nib.Connection {
  /// Whether it is a segue by which one controller contains another, with no code to perform it.
  var isContainment: Bool { kind == .segue && (detail == "relationship" || detail == "embed") }
}
