/// A program that was looked at, and how much of it was read.
package struct ProgramSummary: Encodable, Equatable, Sendable {
  package let name: String
  package let path: String
  package let processID: Int32
  package let ending: String
  /// Its live Swift objects, and their size.
  package let objects: Int
  package let bytes: Int
  /// Objects whose types did not say where all of their references are.
  package let partlyGuessedObjects: Int
  /// Objects that were damaged or in mid-change, and were counted as in use.
  package var unreadObjects: Int
  /// How long it was stopped, if it was running.
  package var pauseMilliseconds: Double?

  package init(
    name: String, path: String, processID: Int32, ending: String, objects: Int, bytes: Int,
    partlyGuessedObjects: Int = 0, unreadObjects: Int = 0
  ) {
    (self.name, self.path, self.processID, self.ending) = (name, path, processID, ending)
    (self.objects, self.bytes) = (objects, bytes)
    (self.partlyGuessedObjects, self.unreadObjects) = (partlyGuessedObjects, unreadObjects)
  }
}

/// Everything that one command has to say.
package struct Report {
  /// What the findings answer, which decides how they are summed up.
  package enum Question {
    case leaks
    case holders(ofType: String)
    case growth
  }

  package var question = Question.leaks
  package private(set) var programs: [ProgramSummary] = []
  /// What limits the result, and how to lift each limit.
  package private(set) var notes: [String] = []
  /// What could not be looked at in the programs that were read.
  package private(set) var gaps: [Gap] = []
  /// Why a program could not be looked at.
  package var errors: [String] = []
  /// What was read, if the findings come from source and not from programs.
  package var sources: SourceSummary?
  /// What a baseline did to the report, if one was applied.
  package private(set) var baseline: Baseline.Outcome?

  private let directory: String?
  private var collected: [Finding.Identity: Finding] = [:]
  private var known: Set<Finding.Identity> = []

  /// Creates an empty report, which shows the files inside `directory` by their relative paths.
  package init(directory: String? = nil) { self.directory = directory }

  /// The findings that no baseline knows, the surest and then the largest first.
  ///
  /// No two have the same fingerprint, and a baseline changes none.
  package var findings: [Finding] {
    var distinct: [(finding: Finding, bytes: Int)] = []
    // Two closures in one function can have all their names in common. Their order sets them apart.
    for namesakes in Dictionary(grouping: collected, by: \.key.fingerprint).values {
      let inSourceOrder = namesakes.sorted { $0.value.comesBefore($1.value) }
      for (earlier, (identity, finding)) in inSourceOrder.enumerated() {
        guard !known.contains(identity) else { continue }
        var finding = finding
        if earlier > 0 {
          finding.fingerprint = Fingerprint(["\(finding.fingerprint)", "\(earlier)"])
        }
        distinct.append((finding, finding.bytes))
      }
    }
    return distinct.sorted { left, right in
      if left.finding.isToolchain != right.finding.isToolchain { return right.finding.isToolchain }
      return (right.finding.confidence, right.bytes, left.finding.fingerprint)
        < (left.finding.confidence, left.bytes, right.finding.fingerprint)
    }
    .map(\.finding)
  }

  /// Whether everything was looked at, so that having no finding means something.
  package var isComplete: Bool { gaps.isEmpty && errors.isEmpty }

  /// Every finding, known or not, with the fingerprint of its names alone.
  var unsortedFindings: some Sequence<Finding> { collected.values }

  /// Whether any new finding of the user's is at least as sure as `threshold`.
  package func hasFindings(atLeast threshold: Confidence) -> Bool {
    collected.contains { !$1.isToolchain && $1.confidence >= threshold && !known.contains($0) }
  }

  /// Takes the findings that a baseline knows out of the report, and counts them.
  package mutating func setAside(_ baseline: Baseline) {
    let match = baseline.match(collected.values)
    known = match.known
    self.baseline = Baseline.Outcome(known: known.count, unmatched: match.unmatched)
    for (about, known, found) in match.undecided {
      note(
        "the baseline accepts \(known.grouped) of \(found.grouped) findings with the same names "
          + "and cannot tell which, so all are shown: \(about)")
    }
    // A finding that did not occur may only have been out of sight.
    guard match.unmatched > 0, isComplete else { return }
    note(
      "the baseline lists \(match.unmatched.counting("finding")) that did not occur; "
        + "--write-baseline drops what has been fixed")
  }

  package mutating func add(_ findings: [Finding], in program: ProgramSummary? = nil) {
    if let program { programs.append(program) }
    for var finding in findings {
      if let directory {
        finding.site = finding.site?.relative(to: directory)
        for index in finding.chain.indices {
          finding.chain[index].location = finding.chain[index].location?.relative(to: directory)
        }
      }
      if let earlier = collected[finding.identity] {
        finding.count += earlier.count
        finding.add(earlier.retained)
        finding.addresses = earlier.addresses.map { $0 + (finding.addresses ?? []) }
        finding.isToolchain = finding.isToolchain && earlier.isToolchain
        finding.programs = earlier.programs
      }
      if let name = program?.name, !finding.programs.contains(name) {
        finding.programs.append(name)
      }
      collected[finding.identity] = finding
    }
  }

  package mutating func add(_ gap: Gap) {
    if !gaps.contains(gap) { gaps.append(gap) }
  }

  package mutating func note(_ text: String) {
    if !notes.contains(text) { notes.append(text) }
  }
}

extension Finding {
  /// Orders findings with equal names in a way that most edits leave alone.
  fileprivate func comesBefore(_ other: Finding) -> Bool {
    let files = [self, other].map { $0.location?.file ?? "" }
    let numbers = [self, other].map {
      [$0.site?.line ?? 0, $0.site?.column ?? 0] + $0.chain.map { $0.location?.line ?? 0 }
    }
    if files[0] != files[1] { return files[0] < files[1] }
    if numbers[0] != numbers[1] { return numbers[0].lexicographicallyPrecedes(numbers[1]) }
    if variant != other.variant { return variant ?? "" < other.variant ?? "" }
    return confidence > other.confidence
  }
}
