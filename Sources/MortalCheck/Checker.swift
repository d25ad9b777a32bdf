import MortalReport

/// `mortal check`: finds lifetime faults in the sources and nibs under some paths.
package struct Checker: Sendable {
  /// What one run found, and what it could not look at.
  package struct Outcome: Sendable {
    package var findings: [Finding] = []
    package var summary = SourceSummary()
    package var notes: [String] = []
    /// The findings for which edits were asked, and none could be planned.
    var unfixable: [SourceFinding] = []

    /// Why those findings have no edits, with one line for each reason.
    package var obstacleNotes: [String] { unfixable.obstacleNotes }

    /// A gap for each file of which nothing could be read.
    package var gaps: [Gap] {
      summary.problems.filter { !$0.partlyRead }.map {
        Gap(
          "\($0.file) was not checked: \($0.reason). Fix the file, or exclude it",
          hidesMemory: false)
      }
    }
  }

  /// The changes that would mend the findings that are safe to mend.
  package struct FixPlan: Sendable {
    /// What a check finds before any change is made.
    package let outcome: Outcome
    package let changes: [FileChange]
  }

  /// Mending one loop can bring another through the same objects to light, so mending goes on in
  /// rounds. Each makes some reference weak, so they end by themselves long before this.
  private static let roundLimit = 20

  /// Whether to report what is wrong only in tests.
  package var includesTests = false
  /// A Git revision. What was found there already is not reported.
  package var revision: String?
  /// Whether to give each finding the edits that mend it.
  package var plansEdits = false

  private let configuration: Configuration
  private let cacheFolder: String?

  /// - Parameter cacheFolder: Where to store the facts of each file, if anywhere.
  package init(configuration: Configuration = Configuration(), cacheFolder: String? = nil) {
    self.configuration = configuration
    self.cacheFolder = cacheFolder
  }

  /// Finds the files under some paths, reads them, and checks them.
  package func check(_ paths: [String]) throws(CheckError) -> Outcome {
    let files = try ProjectFiles(paths, configuration: configuration, cacheFolder: cacheFolder)
    return outcome(for: files, known: try earlierFindings(for: files), plansEdits: plansEdits)
  }

  /// Works out the fixes in memory, and changes no file.
  package func planFixes(_ paths: [String]) throws(CheckError) -> FixPlan {
    var files = try ProjectFiles(paths, configuration: configuration, cacheFolder: cacheFolder)
    let known = try earlierFindings(for: files)
    var first = outcome(for: files, known: known, plansEdits: true)
    var findings = first.findings
    for _ in 0..<Self.roundLimit {
      guard files.applyEdits(of: findings) else { break }
      findings = outcome(for: files, known: known, plansEdits: true).findings
    }
    // The fix for one finding may end another finding too.
    let remaining = Set(findings.map(\.fingerprint))
    first.unfixable.removeAll { !remaining.contains($0.finding.fingerprint) }
    return FixPlan(outcome: first, changes: files.changes)
  }

  /// Applies the rules to files that have been read already.
  func judge(_ contents: ProjectContents) -> Judgement {
    // Following calls recurses, so this needs a large stack.
    Workers.firstAnswer { answer in
      let evidence = Evidence(
        contents, frameworks: FrameworkTable(ownRows: configuration.rows),
        immortal: configuration.immortal)
      answer(Judgement(of: contents, given: evidence, configuration: configuration))
      // Freeing the evidence takes a twentieth of a warm check, so nobody waits for that.
      withExtendedLifetime(evidence) {}
    }
  }

  private func outcome(for files: ProjectFiles, known: EarlierFindings?, plansEdits: Bool)
    -> Outcome
  {
    let judgement = judge(files.contents)
    var outcome = Outcome(summary: files.summary, notes: files.notes + judgement.notes)
    outcome.summary.silenced = judgement.silenced.count(where: files.concernsGivenFiles)

    var shown = judgement.findings.filter { files.concernsGivenFiles($0.finding) }
    let testCount = shown.count(where: \.isOnlyInTests)
    if !includesTests, testCount > 0 {
      shown.removeAll(where: \.isOnlyInTests)
      outcome.notes.append(
        "hid \(testCount.counting("finding")) in tests; --include-tests shows them")
    }
    if let known {
      let new = known.new(among: shown, all: judgement.findings.map(\.finding))
      let oldCount = shown.count - new.count
      if oldCount > 0 {
        outcome.notes.append("hid \(oldCount.counting("finding")) that \(known.revision) has too")
      }
      shown = new
    }
    if plansEdits {
      shown = files.withEdits(shown)
      outcome.unfixable = shown.filter { $0.obstacle != nil }
    }
    outcome.findings = shown.map(\.finding)
    return outcome
  }

  private func earlierFindings(for files: ProjectFiles) throws(CheckError) -> EarlierFindings? {
    guard let revision else { return nil }
    let checkout = try EarlierCheckout(of: revision, around: files.roots[0])
    var copies: [String] = []
    for root in files.roots {
      if let copy = try checkout.copy(of: root) { copies.append(copy) }
    }
    let moved = configuration.moved(from: checkout.top, to: checkout.folder)
    // The commit may be from before there was anything to check.
    let earlier = try? ProjectFiles(
      copies, readsContext: false, configuration: moved, cacheFolder: cacheFolder)
    let findings = earlier.map { judge($0.contents).findings.map(\.finding) } ?? []
    return withExtendedLifetime(checkout) { EarlierFindings(findings, at: revision) }
  }
}
