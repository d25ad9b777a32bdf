import MortalNib
import MortalReport

/// A nib of the project, joined with the classes that it names.
struct ProjectNib {
  let path: String
  let nib: Nib
  /// For each object, the project's classes that its custom class may mean. Nearly always one.
  let classes: [[TypeEntity]]

  init(_ nib: Nib, path: String, in project: Project) {
    (self.nib, self.path) = (nib, path)
    let folders = Array(path.pathComponents.dropLast())
    classes = nib.objects.map { object in
      guard let name = object.customClass, object.role != .firstResponder else { return [] }
      return project.nearestTypes(named: Name(name), to: folders, from: nil).filter {
        $0.kind == .class
      }
    }
  }

  var name: String { String(path.pathComponents.last ?? "") }
  var isForMac: Bool { nib.platform == .macOS }
  var policy: NibPolicy { isForMac ? .modernMac : .iOS }
  var outlets: [Nib.Connection] { nib.connections.filter(\.kind.isOutlet) }

  /// The classes of the objects that the application makes at launch, and keeps.
  var immortalClasses: [Name] {
    nib.verdicts(under: policy).filter { verdict in
      verdict.keepers.contains { keeper in
        guard case .sceneController(let index) = keeper else { return keeper == .application }
        return nib.objects[index].stockClass == "NSApplication"
      }
    }.flatMap { classes[$0.object].map(\.name) }
  }

  func type(of object: Int) -> TypeEntity? { classes[object].count == 1 ? classes[object][0] : nil }

  /// A compiled nib has no lines, so all in it is on the first.
  func location(line: Int?) -> SourceLocation {
    SourceLocation(file: path, line: line ?? 1, column: 1)
  }

  func link(_ connection: Nib.Connection, phrase: String) -> ChainLink {
    ChainLink(
      holder: name, shortHolder: name, via: connection.label, phrase: phrase,
      location: location(line: connection.line))
  }
}

extension Evidence {
  /// The property or the instance variable that loading would set for an outlet.
  func property(forOutlet label: String, of type: TypeEntity, in nib: ProjectNib) -> Property? {
    let names = [label] + nib.policy.variableNames(forOutlet: label) + ["_" + label]
    return names.lazy.compactMap { self.project.property(Name($0), of: type) }.first
      ?? type.lineage.lazy.flatMap(\.storedProperties).first { $0.fact.runtimeName == Name(label) }
  }

  /// The framework's class that a class descends from, if all that lies between was read whole.
  func frameworkBase(of type: TypeEntity) -> TypeEntity? {
    guard type.lineage.allSatisfy({ $0.parts.allSatisfy { $0.file.facts.header.damage == nil } })
    else { return nil }
    var current = type
    for _ in type.lineage {
      guard let part = current.declaration,
        let first = part.file.facts.typeReferences[part.fact.inherited.range].first,
        let parent = project.resolve(first, in: current.parent, file: part.file).nominal
      else { break }
      if parent.kind == .external { return parent.inherits("NSObject") ? parent : nil }
      current = parent
    }
    return nil
  }

  /// Whether an outlet that a framework declares keeps its object, or `nil` if it is none such.
  func frameworkRetains(_ outlet: Nib.Connection, in nib: ProjectNib) -> Bool? {
    let bases = nib.classes[outlet.source].compactMap(frameworkBase).map(project.spelling(of:))
    return nib.nib.retains(outlet) ?? FrameworkOutlets.retains(outlet.label, ofClasses: bases)
  }

  /// Whether the Objective-C of a class, and of the project at large, shows no sign of counting
  /// references by hand.
  func usesAutomaticCounting(_ type: TypeEntity) -> Bool {
    !mostlyCountsByHand && !type.parts.contains { $0.file.facts.header.countsReferencesByHand }
  }

  func link(to type: TypeEntity, via: String, phrase: String, at place: Place?) -> ChainLink {
    let name = project.spelling(of: type)
    return ChainLink(
      holder: name, shortHolder: name, via: via, phrase: phrase, location: place?.location)
  }

  func uses(of outlet: Property, _ kinds: Usage.OutletUse.Kind...) -> [Moment] {
    analysis.usage.outletUses[outlet, default: []].filter { kinds.contains($0.kind) }.map(\.moment)
  }
}
