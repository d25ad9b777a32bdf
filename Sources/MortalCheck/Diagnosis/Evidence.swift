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
  /// The folder that relative paths start from.
  var workingDirectory = AbsolutePath("/")
  /// Waits for the Xcode projects, which are read while the code is analysed.
  var buildFacts: @Sendable () -> BuildFacts = { BuildFacts() }
}

/// Everything that the rules may look at.
final class Evidence {
  let project: Project
  let analysis: Analysis
  let nibs: [ProjectNib]
  let nibLoading: NibLoading
  let counting: ReferenceCounting
  let releases: ReleaseFinder
  let unusedCode: UnusedCode
  let setUpCode: SetUpCode
  let lifetimes: Lifetimes
  let cycles: [Cycle]
  /// The functions that make more references than cycles are looked for through.
  let partlySearchedFunctions: [Function]
  /// Set if a source file could not be read, so that a class may have unseen members.
  let doubtAboutMembers: Doubt?
  /// Set if a nib could not be read, so that an outlet may be connected although none is seen.
  let doubtAboutConnections: Doubt?

  /// - Parameter immortal: The classes that the configuration says are meant to last for ever.
  init(
    _ contents: ProjectContents, frameworks: FrameworkTable = FrameworkTable(),
    immortal: [String] = []
  ) {
    let project = Project(contents.sources)
    self.project = project
    analysis = Analysis(of: project, frameworks: frameworks)
    let targets = TargetMembership(
      facts: contents.buildFacts(), workingDirectory: contents.workingDirectory)
    nibs = contents.nibs.map { ProjectNib($0.nib, path: $0.path, in: project, targets: targets) }
    nibLoading = NibLoading(nibs: nibs, analysis: analysis, targets: targets)
    counting = ReferenceCounting(of: project)
    releases = ReleaseFinder(analysis: analysis)
    unusedCode = UnusedCode(analysis: analysis, nibs: nibs)
    setUpCode = SetUpCode(analysis: analysis)
    lifetimes = Lifetimes(
      analysis: analysis, nibs: nibs, setUpCode: setUpCode, unusedCode: unusedCode,
      immortal: Set(immortal.map { Name($0) }))

    let judge = CycleJudge(
      analysis: analysis, releases: releases, lifetimes: lifetimes, setUpCode: setUpCode,
      unusedCode: unusedCode, counting: counting)
    let finder = CycleFinder(analysis: analysis, releases: releases, judge: judge)
    cycles = finder.cycles
    partlySearchedFunctions = finder.partlySearchedFunctions

    doubtAboutMembers = contents.unreadSources.first.map {
      "it may be declared in \($0), which could not be read"
    }
    doubtAboutConnections =
      contents.unreadNibs.isEmpty ? nil : "it may be connected in a nib that could not be read"
  }

  var outlets: OutletLog { analysis.usage.outlets }
  var chains: ChainWriter { ChainWriter(project: project) }
  var repairs: RepairAdvisor { RepairAdvisor(analysis: analysis, counting: counting) }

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
      if parent.kind == .external {
        // A library's class may have any outlets and actions.
        let isApples = FrameworkClasses.isApples(project.spelling(of: parent))
        return isApples && parent.inherits(FrameworkClasses.root) ? parent : nil
      }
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
}
