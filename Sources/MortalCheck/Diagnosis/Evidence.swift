import MortalNib

/// A project's files as values. Nothing after the front ends touches the disk.
struct ProjectContents: Sendable {
  struct NibFile: Sendable {
    let path: String
    let nib: Nib
  }

  var sources: [ParsedSource] = []
  var nibs: [NibFile] = []
  /// The paths of the source files that could not be read at all.
  var unreadSources: [String] = []
  /// The paths of the nibs that could not be read.
  var unreadNibs: [String] = []
}

/// The innocent explanations that several rules give. Each makes a finding only suspect.
enum Doubt {
  static let onlyInTests = "only a test does this"
  static let handleEscapes = "its handle is passed on, and other code may stop it"

  static func mayBeImmortal(_ owner: String) -> String { "\(owner) may be meant to last for ever" }
}

/// Everything that the rules may look at.
final class Evidence {
  let project: Project
  let analysis: Analysis
  let nibs: [ProjectNib]
  let releases: ReleaseFinder
  let lifetimes: Lifetimes
  let cycles: [Cycle]
  /// Set if a source file could not be read, so that a class may have unseen members.
  let doubtAboutMembers: String?
  /// Set if a nib could not be read, so that an outlet may be connected although none is seen.
  let doubtAboutConnections: String?

  /// Whether over a quarter of the Objective-C implementations count references by hand. The
  /// project is then taken to be built without ARC.
  private let countsReferencesByHand: Bool

  /// - Parameter immortal: The classes that the configuration says are meant to last for ever.
  init(
    _ contents: ProjectContents, frameworks: FrameworkTable = FrameworkTable(),
    immortal: [String] = []
  ) {
    let project = Project(contents.sources)
    self.project = project
    nibs = contents.nibs.map { ProjectNib($0.nib, path: $0.path, in: project) }
    analysis = Analysis(of: project, frameworks: frameworks)
    releases = ReleaseFinder(analysis: analysis)
    lifetimes = Lifetimes(analysis: analysis, nibs: nibs, immortal: Set(immortal.map { Name($0) }))
    cycles = CycleFinder(analysis: analysis, releases: releases, lifetimes: lifetimes).cycles()

    doubtAboutMembers = contents.unreadSources.first.map {
      "\($0), which could not be read, may declare it"
    }
    doubtAboutConnections =
      contents.unreadNibs.isEmpty ? nil : "a nib that could not be read may connect it"

    let implementations = project.files.filter { $0.isObjectiveC && !$0.facts.instructions.isEmpty }
    let manual = implementations.count(where: \.facts.header.countsReferencesByHand)
    countsReferencesByHand = manual * 4 > implementations.count
  }

  var outlets: OutletLog { analysis.usage.outlets }
  var chains: ChainWriter { ChainWriter(project: project) }

  // MARK: Classes in nibs

  /// The framework's class that a class descends from, if every class in between was read whole.
  func frameworkBase(of type: TypeEntity) -> TypeEntity? {
    let parts = type.lineage.flatMap(\.parts)
    guard parts.allSatisfy({ $0.file.facts.header.damage == nil }) else { return nil }
    var current = type
    // The lineage's length bounds the walk, in case classes inherit from each other.
    for _ in type.lineage {
      guard let part = current.declaration, let superclass = part.inherited.first,
        let parent = project.resolve(superclass, in: current.parent, file: part.file).nominal
      else { break }
      if parent.kind == .external { return parent.inherits(FrameworkClasses.root) ? parent : nil }
      current = parent
    }
    return nil
  }

  /// Whether a framework's own outlet retains its object, or `nil` if no framework declares it.
  func frameworkRetains(_ outlet: Nib.Connection, in nib: ProjectNib) -> Bool? {
    if let retains = nib.nib.retains(outlet) { return retains }
    let bases = nib.classes[outlet.source].compactMap(frameworkBase).map(project.spelling(of:))
    return FrameworkOutlets.retains(outlet.label, ofClasses: bases)
  }

  /// Whether neither a class nor the project at large shows signs of counting references by hand.
  func usesAutomaticCounting(_ type: TypeEntity) -> Bool {
    !countsReferencesByHand && !type.parts.contains { $0.file.facts.header.countsReferencesByHand }
  }
}
