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
  /// Why a program could not be looked at.
  package var errors: [String] = []
  /// What was read, if the findings come from source and not from programs.
  package var sources: SourceSummary?

  private let directory: String?
  private var collected: [Finding.Identity: Finding] = [:]

  /// Creates an empty report, which shows the files inside `directory` by their relative paths.
  package init(directory: String? = nil) { self.directory = directory }

  /// The findings, the surest and then the largest first. No two have the same fingerprint.
  package var findings: [Finding] {
    // Two closures in one function can have all their names in common. Their order sets them apart.
    let inSourceOrder = collected.values.sorted {
      let lines = [$0, $1].map { [$0.site?.line ?? 0] + $0.chain.map { $0.location?.line ?? 0 } }
      return lines[0] == lines[1]
        ? $0.confidence > $1.confidence : lines[0].lexicographicallyPrecedes(lines[1])
    }
    var uses: [Fingerprint: Int] = [:]
    let distinct = inSourceOrder.map { finding in
      var finding = finding
      let earlier = uses[finding.fingerprint, default: 0]
      uses[finding.fingerprint] = earlier + 1
      if earlier > 0 {
        finding.fingerprint = Fingerprint(["\(finding.fingerprint)", "\(earlier)"])
      }
      return finding
    }
    return distinct.sorted { left, right in
      if left.isToolchain != right.isToolchain { return right.isToolchain }
      return (right.confidence, right.bytes, left.fingerprint.description)
        < (left.confidence, left.bytes, right.fingerprint.description)
    }
  }

  /// Whether any of the user's findings is at least as sure as `threshold`.
  package func hasFindings(atLeast threshold: Confidence) -> Bool {
    collected.values.contains { !$0.isToolchain && $0.confidence >= threshold }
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

  package mutating func note(_ text: String) {
    if !notes.contains(text) { notes.append(text) }
  }
}
