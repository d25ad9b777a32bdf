import MortalReport
import MortalSystem

/// The files of one check, as they were read, and with the edits made to them in memory since.
struct ProjectFiles: Sendable {
  /// How many of the folders that were passed over a note names.
  private static let namedFolderLimit = 3

  /// The paths that were given, and then the projects around those that are single files.
  let roots: [String]
  private(set) var summary = SourceSummary()
  private(set) var notes: [String] = []

  /// In the order of their paths.
  private var results: [SourceReader.Result] = []
  /// For each path as findings spell it, the index of its result.
  private var indices: [String: Int] = [:]
  private var changesByIndex: [Int: FileChange] = [:]
  private var buildFacts: @Sendable () -> BuildFacts = { BuildFacts() }

  /// - Parameter readsContext: Whether to read the rest of the project that a single file is in.
  init(
    _ paths: [String], readsContext: Bool = true, configuration: Configuration, cacheFolder: String?
  ) throws(CheckError) {
    let context = readsContext ? ProjectRoot.folders(around: paths) : []
    roots = paths + context
    let finder = try SourceFinder(paths: paths, context: context, configuration: configuration)
    let cacheError = read(finder.sources, cacheFolder: cacheFolder)
    let problems = finder.problems + results.compactMap(\.problem)
    guard results.contains(where: { $0.problem == nil || $0.facts?.declaresNothing == false })
    else {
      throw Self.nothingToCheck(in: paths, problems: problems, passedOver: finder.passedOver)
    }
    if results.contains(where: { $0.nib != nil }) {
      buildFacts = Workers.start { [projects = finder.projects, lists = finder.propertyLists] in
        BuildFactsReader.facts(projects: projects, propertyLists: lists)
      }
    }

    for (index, result) in results.enumerated() { indices[normalized(result.source.path)] = index }
    summary.count(results)
    summary.problems = problems
    addNotes(on: finder, context: context)
    if let cacheError, let cacheFolder {
      notes.append(
        "cannot keep a cache in '\(cacheFolder)': \(cacheError). Give --cache another folder")
    }
  }

  var contents: ProjectContents {
    var contents = ProjectContents(results)
    contents.workingDirectory = FileSystem.workingDirectory
    contents.buildFacts = buildFacts
    return contents
  }

  /// Whether a finding, or a link of its chain, is in a file that was asked about.
  func concernsGivenFiles(_ finding: Finding) -> Bool {
    ([finding.site] + finding.chain.map(\.location)).contains { location in
      location.flatMap { indices[$0.file] }.map { !results[$0].source.isContext } ?? false
    }
  }

  // MARK: Reading

  /// Reads files in parallel, and returns the first reason why the cache could not be used.
  private mutating func read(_ sources: [Source], cacheFolder: String?) -> SystemError? {
    var cache: FactCache?
    var cacheError: SystemError?
    if let cacheFolder, !sources.isEmpty {
      do {
        cache = try FactCache(folder: cacheFolder)
      } catch {
        cacheError = error
      }
    }
    // The largest files go first, so that none is left to run alone at the end.
    let largestFirst = sources.sorted { $0.size > $1.size }
    let reader = SourceReader(cache: cache)
    let unordered = Workers.map(largestFirst) { reader.read($0) }

    let addedEntries = unordered.contains { $0.cacheEntry != nil && !$0.wasCached }
    if addedEntries { cache?.prune(keeping: Set(unordered.compactMap(\.cacheEntry))) }
    results = unordered.sorted { $0.source.path < $1.source.path }
    return cacheError ?? unordered.lazy.compactMap(\.cacheError).first
  }

  // MARK: Editing

  /// The files that have been edited, in the order of their paths.
  var changes: [FileChange] { changesByIndex.sorted { $0.key < $1.key }.map(\.value) }

  /// The findings, each with the edits for its repair, or else with the obstacle to those edits.
  func withEdits(_ found: [SourceFinding]) -> [SourceFinding] {
    let repairable = found.indices.filter { found[$0].obstacle == nil }
    let positionsByFile = Dictionary(grouping: repairable) {
      (try? found[$0].repair.get())?.location.file ?? ""
    }
    let planned = Workers.map(positionsByFile.map { ($0.key, $0.value) }) { file, positions in
      let planner = editPlanner(forFile: file)
      return positions.map { (position: $0, finding: Self.plan(found[$0], with: planner)) }
    }
    var findings = found
    for (position, finding) in planned.joined() { findings[position] = finding }
    return findings
  }

  private func editPlanner(forFile path: String) -> EditPlanner? {
    guard let index = indices[path], let bytes = editableBytes(ofFile: index) else { return nil }
    return EditPlanner(bytes: bytes, isObjectiveC: results[index].source.kind == .objectiveC)
  }

  private static func plan(_ found: SourceFinding, with planner: EditPlanner?) -> SourceFinding {
    var found = found
    do throws(Obstacle) {
      guard let planner else { throw .file }
      found.finding.edits = try planner.edits(for: found.repair.get())
    } catch {
      found.repair = .failure(error)
    }
    return found
  }

  /// The contents that a file's facts were made from, if it was asked about and was read whole.
  private func editableBytes(ofFile index: Int) -> [UInt8]? {
    if let change = changesByIndex[index] { return change.edited }
    let result = results[index]
    guard !result.source.isContext, result.problem == nil,
      let bytes = try? WholeFile.read(result.source.path), Digest(of: bytes[...]) == result.digest
    else { return nil }
    return bytes
  }

  /// Makes the edits of some findings in memory, and returns whether any file has changed.
  mutating func applyEdits(of findings: [Finding]) -> Bool {
    let fixes = findings.map(\.edits).filter { !$0.isEmpty }
    var hasChanged = false
    for (file, fixes) in Dictionary(grouping: fixes, by: { $0[0].start.file }) {
      guard let index = indices[file], let bytes = editableBytes(ofFile: index) else { continue }
      // Of two fixes that touch, the second is worked out again in the next round.
      var accepted: [[SourceEdit]] = []
      for fix in fixes {
        let isFree = !accepted.joined().contains { fix.contains(where: $0.conflicts) }
        if isFree { accepted.append(fix) }
      }
      let edited = SourceEdit.apply(accepted.flatMap(\.self), to: bytes)
      let source = results[index].source
      let result = Workers.run { SourceReader(cache: nil).read(source, bytes: edited) }
      guard result.problem == nil else { continue }

      var change =
        changesByIndex[index] ?? FileChange(path: source.path, original: bytes, edited: [])
      change.edited = edited
      change.findingCount += accepted.count
      changesByIndex[index] = change
      results[index] = result
      hasChanged = true
    }
    return hasChanged
  }

  // MARK: Notes and errors

  private mutating func addNotes(on finder: SourceFinder, context: [String]) {
    if let note = Self.note(onPassingOver: finder.passedOver) { notes.append(note) }
    for pattern in finder.unusedExclusions {
      notes.append("'exclude' has '\(pattern.text)', which matches nothing")
    }
    let contextCount = results.count(where: \.source.isContext)
    if contextCount > 0 {
      let folders = context.map { "'\($0)'" }.joined(separator: ", ")
      notes.append(
        "also read \(contextCount.counting("other file")) in \(folders), "
          + "and shows only the findings that involve the given paths")
    }
  }

  private static func note(onPassingOver folders: [String]) -> String? {
    guard !folders.isEmpty else { return nil }
    let named = folders.prefix(namedFolderLimit).joined(separator: ", ")
    let otherCount = folders.count - namedFolderLimit
    let others = otherCount > 0 ? " and \(otherCount.grouped) more" : ""
    return "skipped build products and vendored code in \(named)\(others)"
  }

  private static func nothingToCheck(
    in paths: [String], problems: [SourceSummary.Problem], passedOver: [String]
  ) -> CheckError {
    let given = paths.map { "'\($0)'" }.joined(separator: ", ")
    if let first = problems.first {
      let line = first.line.map { ":\($0)" } ?? ""
      let others = problems.count > 1 ? ", and \((problems.count - 1).counting("more file"))" : ""
      return CheckError(
        "nothing in \(given) could be read. \(first.file)\(line): \(first.reason)\(others)")
    }
    let qualifier =
      passedOver.first.map { "outside vendored code and build products such as '\($0)'" }
      ?? "that is not excluded"
    return CheckError(
      "nothing to check in \(given): there is no Swift, Objective-C, xib, storyboard or nib "
        + qualifier)
  }
}

extension ProjectContents {
  fileprivate init(_ results: [SourceReader.Result]) {
    self.init()
    for result in results {
      let source = result.source
      if let facts = result.facts {
        sources.append(
          ParsedSource(path: source.path, facts: facts, isInTestFolder: source.isInTestFolder))
      }
      if let nib = result.nib { nibs.append(NibFile(path: source.path, nib: nib)) }
      guard result.problem?.partlyRead == false else { continue }
      if source.kind == .nib {
        unreadNibs.append(source.path)
      } else {
        unreadSources.append(source.path)
      }
    }
  }
}

extension SourceSummary {
  fileprivate mutating func count(_ results: [SourceReader.Result]) {
    for result in results where result.facts != nil || result.nib != nil {
      switch result.source.kind {
      case .swift: swiftFiles += 1
      case .objectiveC: objectiveCFiles += 1
      case .nib: nibs += 1
      }
      lines += Int(result.facts?.header.lines ?? 0)
    }
  }
}
