import MortalReport

/// `mortal check`: finds lifetime faults in the sources and nibs under some paths.
package struct Checker: Sendable {
  /// What one run found, and what it could not look at.
  package struct Outcome: Sendable {
    package var findings: [Finding] = []
    package var summary = SourceSummary()
    package var notes: [String] = []
  }

  private let configuration: Configuration
  private let cacheFolder: String?

  /// - Parameter cacheFolder: Where to keep what was read of each file, if anywhere.
  package init(configuration: Configuration = Configuration(), cacheFolder: String? = nil) {
    (self.configuration, self.cacheFolder) = (configuration, cacheFolder)
  }

  package func check(_ paths: [String]) throws(CheckError) -> Outcome {
    let finder = try SourceFinder(paths: paths, configuration: configuration)
    var notes = Self.notes(onPassingOver: finder.passedOver)
    let results = read(finder.sources, notes: &notes)
    let problems = finder.problems + results.compactMap(\.problem)
    guard results.contains(where: { $0.problem == nil || $0.facts?.declaresNothing == false })
    else {
      throw Self.nothingToCheck(in: paths, problems: problems, passedOver: finder.passedOver)
    }
    // Following calls recurses, so this too needs a large stack.
    var outcome = Workers.map([results]) { [configuration] in Self.judge($0, configuration) }[0]
    outcome.notes = notes + outcome.notes
    outcome.summary.count(results)
    outcome.summary.problems = problems.map {
      .init(file: $0.path, line: $0.line, reason: $0.reason, partlyRead: $0.isPartlyRead)
    }
    return outcome
  }

  private func read(_ sources: [Source], notes: inout [String]) -> [SourceReader.Result] {
    var cache: FactCache?
    func noteFailure(_ error: some Error) {
      notes.append(
        "cannot keep a cache in '\(cacheFolder ?? "")': \(error). Give --cache another folder")
    }
    do { if let cacheFolder, !sources.isEmpty { cache = try FactCache(folder: cacheFolder) } } catch
    {
      noteFailure(error)
    }
    let reader = SourceReader(cache: cache)
    // The largest go first, so that none is left to run alone at the end.
    let results = Workers.map(sources.sorted { $0.size > $1.size }, reader.read)
    if let error = results.lazy.compactMap(\.cacheError).first { noteFailure(error) }
    if results.contains(where: { $0.cacheEntry != nil && !$0.wasCached }) {
      cache?.prune(keeping: Set(results.compactMap(\.cacheEntry)))
    }
    return results.sorted { $0.source.path < $1.source.path }
  }

  private static func judge(_ results: [SourceReader.Result], _ configuration: Configuration)
    -> Outcome
  {
    let rules: [any CheckRule.Type] = [
      ClosureCycleRule.self, StrongBackReferenceRule.self, TimerRetainsOwnerRule.self,
      ObserverRetainsOwnerRule.self, TaskRetainsOwnerRule.self, SessionRetainsDelegateRule.self,
      UnsafeReferenceRule.self, OutletMissingPropertyRule.self, OutletUnconnectedRule.self,
      OutletWeakSoleOwnerRule.self, OutletCycleRule.self, TopLevelLeakRule.self,
      ActionMissingRule.self,
    ]
    let project = Project(
      files: results.compactMap { result in
        result.facts.map { SourceFile(result.source, facts: $0) }
      })
    let evidence = Evidence(
      project: project,
      nibs: results.compactMap { result in
        result.nib.map { ProjectNib($0, path: result.source.path, in: project) }
      },
      unread: results.filter { $0.problem?.isPartlyRead == false }.map(\.source),
      configuration: configuration)
    let found = rules.filter { !configuration.disabled.contains($0.rule) }.flatMap {
      $0.findings(in: evidence)
    }
    let silencers = Silencers(in: project)
    var outcome = Outcome(findings: found.filter { !silencers.silence($0) })
    outcome.summary.silenced = found.count - outcome.findings.count
    outcome.notes = silencers.notes
    for name in configuration.immortal
    where !project.types.contains(where: { $0.name == Name(name) }) {
      outcome.notes.append("'immortal' names '\(name)', which is no type of the files checked")
    }
    if evidence.nibs.contains(where: { $0.nib.objects.contains { $0.customClass != nil } }),
      project.files.isEmpty
    {
      outcome.notes.append(
        "no source was given, so the nibs could not be checked against their classes")
    }
    return outcome
  }

  private static func notes(onPassingOver folders: [String]) -> [String] {
    guard !folders.isEmpty else { return [] }
    let more = folders.count > 3 ? " and \((folders.count - 3).grouped) more" : ""
    return [
      "passed over build products and vendored code in \(folders.prefix(3).joined(separator: ", "))\(more)"
    ]
  }

  private static func nothingToCheck(
    in paths: [String], problems: [FileProblem], passedOver: [String]
  ) -> CheckError {
    let place = paths.map { "'\($0)'" }.joined(separator: ", ")
    guard let first = problems.first else {
      return CheckError(
        "nothing to check in \(place): there is no Swift, Objective-C, xib, storyboard or nib"
          + (passedOver.first.map { " outside vendored code and build products such as '\($0)'" }
            ?? " that is not excluded"))
    }
    return CheckError(
      "nothing in \(place) could be read. \(first.path)\(first.line.map { ":\($0)" } ?? ""): \(first.reason)"
        + (problems.count > 1 ? ", and \((problems.count - 1).counting("more file"))" : ""))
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
