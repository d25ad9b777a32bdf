import MortalReport
import MortalSystem

/// `mortal check`: finds lifetime faults in the sources and nibs under some paths.
package struct Checker: Sendable {
  /// What one run found, and what it could not look at.
  package struct Outcome: Sendable {
    package var findings: [Finding] = []
    package var summary = SourceSummary()
    package var notes: [String] = []
  }

  /// How many of the folders that were passed over a note names.
  private static let namedFolderLimit = 3

  private let configuration: Configuration
  private let cacheFolder: String?

  /// - Parameter cacheFolder: Where to store the facts of each file, if anywhere.
  package init(configuration: Configuration = Configuration(), cacheFolder: String? = nil) {
    self.configuration = configuration
    self.cacheFolder = cacheFolder
  }

  /// Finds the files under some paths, reads them, and checks them.
  package func check(_ paths: [String]) throws(CheckError) -> Outcome {
    let finder = try SourceFinder(paths: paths, configuration: configuration)
    let (results, cacheError) = read(finder.sources)
    let problems = finder.problems + results.compactMap(\.problem)
    guard results.contains(where: { $0.problem == nil || $0.facts?.declaresNothing == false })
    else {
      throw Self.nothingToCheck(in: paths, problems: problems, passedOver: finder.passedOver)
    }

    var outcome = check(ProjectContents(results))
    outcome.summary.count(results)
    outcome.summary.problems = problems
    let notes = [Self.note(onPassingOver: finder.passedOver), cacheError.map(note)]
    outcome.notes = notes.compactMap(\.self) + outcome.notes
    return outcome
  }

  /// Checks files that have been read already.
  func check(_ contents: ProjectContents) -> Outcome {
    // Following calls recurses, so this needs a large stack.
    Workers.run { applyRules(to: contents) }
  }

  // MARK: Reading

  /// Reads files in parallel, and returns them in the order of their paths.
  private func read(_ sources: [Source]) -> (
    results: [SourceReader.Result], cacheError: SystemError?
  ) {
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
    let results = Workers.map(largestFirst, SourceReader(cache: cache).read)

    let addedEntries = results.contains { $0.cacheEntry != nil && !$0.wasCached }
    if addedEntries { cache?.prune(keeping: Set(results.compactMap(\.cacheEntry))) }
    let inOrder = results.sorted { $0.source.path < $1.source.path }
    return (inOrder, cacheError ?? results.lazy.compactMap(\.cacheError).first)
  }

  // MARK: Judging

  private func applyRules(to contents: ProjectContents) -> Outcome {
    let evidence = Evidence(
      contents, frameworks: FrameworkTable(ownRows: configuration.rows),
      immortal: configuration.immortal)
    let enabled = SourceRules.all.filter { !configuration.disabled.contains($0.rule) }
    let findings = enabled.flatMap { $0.findings(in: evidence) }
    let comments = IgnoreComments(in: evidence)

    var outcome = Outcome(findings: findings.filter { !comments.silences($0) })
    outcome.summary.silenced = findings.count - outcome.findings.count
    outcome.notes = comments.notes + notes(on: evidence)
    return outcome
  }

  // MARK: Notes and errors

  private func notes(on evidence: Evidence) -> [String] {
    var notes: [String] = []
    for text in configuration.immortal {
      let name = Name(text)
      if !evidence.project.types.contains(where: { $0.name == name }) {
        notes.append("'immortal' names '\(text)', which is no type of the files checked")
      }
    }
    let nibsNameClasses = evidence.nibs.contains {
      $0.nib.objects.contains { $0.customClass != nil }
    }
    if nibsNameClasses, evidence.project.files.isEmpty {
      notes.append("no source was given, so the nibs could not be checked against their classes")
    }
    return notes
  }

  private func note(onCacheError error: SystemError) -> String {
    "cannot keep a cache in '\(cacheFolder ?? "")': \(error). Give --cache another folder"
  }

  private static func note(onPassingOver folders: [String]) -> String? {
    guard !folders.isEmpty else { return nil }
    let named = folders.prefix(namedFolderLimit).joined(separator: ", ")
    let otherCount = folders.count - namedFolderLimit
    let others = otherCount > 0 ? " and \(otherCount.grouped) more" : ""
    return "passed over build products and vendored code in \(named)\(others)"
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
