/// One fault, however many times it occurs.
package struct Finding: Sendable {
  /// What a finding was made from, and what only findings of that origin have.
  package enum Origin: Sendable {
    case heap(RetainedMemory)
    /// Source has no objects to count, so the rule states what is wrong, and where.
    case source(statement: String, site: SourceLocation)
  }

  /// Findings with the same identity are one finding with a count.
  package struct Identity: Hashable {
    let fingerprint: Fingerprint
    let confidence: Confidence
    let locations: [SourceLocation?]
    let variant: String?
    let tasks: [TaskDetails]
  }

  /// Another way in which the same objects are kept, and which needs a fix of its own.
  package struct OtherChain: Sendable {
    package fileprivate(set) var chain: Chain
    package fileprivate(set) var fix: Fix

    package init(_ chain: Chain, fix: Fix) {
      self.chain = chain
      self.fix = fix
    }
  }

  /// A chain that differs from the finding's own, but has the same cause and fix.
  package struct SimilarChain: Sendable {
    package fileprivate(set) var chain: Chain
    package let count: Int
    package let bytes: Int
  }

  package let rule: Rule
  package let confidence: Confidence
  package private(set) var fingerprint: Fingerprint
  package private(set) var chain: Chain
  package var fix: Fix
  package private(set) var origin: Origin
  package private(set) var count = 1
  /// Why it is only suspect, if it is.
  package var doubt: String?
  /// Whether it lies wholly inside the toolchain's libraries, so that the user cannot fix it.
  package var isToolchain = false
  /// What sets it apart from another finding with the same names, where no line can.
  package var variant: String?
  /// Whether the program's use of the toolchain adds to it again and again.
  package var growsWithUse = false
  /// Set in a watch. Its amounts are bytes, or else a count if the finding retains nothing.
  package var trend: Trend?
  package var otherChains: [OtherChain] = []
  /// Other faults that are shown as part of this finding, such as the broken outlets of one scene.
  /// A baseline lists each by itself, and hides the finding only if it knows them all.
  package private(set) var joinedFindings: [Finding] = []
  /// The changes to source that mend it, if they are safe to make and were asked for.
  package var edits: [SourceEdit] = []
  /// The largest first. The finding's count and bytes include theirs.
  package private(set) var similarChains: [SimilarChain] = []
  /// The names of the programs that it was found in.
  package internal(set) var programs: [String] = []

  /// The fingerprints by which a baseline may know it, its own first.
  ///
  /// A loop's fingerprint depends on which link is blamed. The loop stays the same leak if a later
  /// release blames another link, so the fingerprint of each rotation is accepted.
  private(set) var acceptedFingerprints: [Fingerprint]
  /// Fingerprints that an earlier release gave to this finding and to others alike.
  private(set) var sharedFingerprints: Set<Fingerprint> = []

  /// Creates a finding in a heap, which occurs once and retains nothing so far.
  ///
  /// The fingerprint comes from the rule and the `names`, which for a loop are those of its links.
  /// People store fingerprints, so the names must never be words that a message is made of.
  package init(
    rule: Rule, confidence: Confidence, names: [String], chain: Chain, fix: Fix,
    doubt: String? = nil
  ) {
    self.init(
      rule: rule, confidence: confidence, linkNames: names.map { [$0] }, ending: [], chain: chain,
      fix: fix, origin: .heap(RetainedMemory()), doubt: doubt)
  }

  /// Creates a finding in source code or a nib.
  ///
  /// The fingerprint comes from the rule, the `holder` and `via` of each link, and the target.
  package init(
    rule: Rule, confidence: Confidence, statement: String, at site: SourceLocation, chain: Chain,
    fix: Fix, doubt: String? = nil
  ) {
    self.init(
      rule: rule, confidence: confidence, linkNames: chain.map { [$0.holder, $0.via] },
      ending: [chain.target ?? ""], chain: chain, fix: fix,
      origin: .source(statement: statement, site: site), doubt: doubt)
  }

  private init(
    rule: Rule, confidence: Confidence, linkNames: [[String]], ending: [String], chain: Chain,
    fix: Fix, origin: Origin, doubt: String?
  ) {
    func fingerprint(of links: [[String]]) -> Fingerprint {
      Fingerprint([rule.rawValue] + links.joined() + ending)
    }
    self.rule = rule
    self.confidence = confidence
    self.fingerprint = fingerprint(of: linkNames)
    self.chain = chain
    self.fix = fix
    self.origin = origin
    self.doubt = doubt
    let otherEnds = chain.loopLength == nil ? [] : Array(linkNames.indices.dropLast())
    acceptedFingerprints =
      [self.fingerprint] + otherEnds.map { fingerprint(of: linkNames.rotated(toEndAt: $0)) }
  }

  package var identity: Identity {
    Identity(
      fingerprint: fingerprint, confidence: confidence, locations: chain.map(\.location) + [site],
      variant: variant, tasks: chain.compactMap(\.task))
  }

  /// Whether it is a leak of the toolchain's that stays small, and so gets only a note.
  package var isMinor: Bool { isToolchain && !growsWithUse }

  /// Where a finding in source belongs.
  package var site: SourceLocation? {
    if case .source(_, let site) = origin { site } else { nil }
  }

  /// The line to look at first.
  package var location: SourceLocation? { site ?? chain.location ?? allocations?.first?.location }

  /// What it keeps alive by type, the largest first.
  package var retained: [Retained] { memory?.types ?? [] }
  package var bytes: Int { memory?.bytes ?? 0 }
  package var objects: Int { retained.reduce(0) { $0 + $1.count } }
  var bytesPerRound: Int { retained.isEmpty ? 0 : trend?.rate ?? 0 }
  package var addresses: [UInt]? { memory?.addresses }
  /// Where that memory was allocated, the largest first; `nil` unless stacks were recorded.
  package var allocations: [Allocation]? { memory?.allocations }
  /// The tests that made it; `nil` unless tests were followed.
  package var tests: [String]? { memory?.tests }
  package var hasKnownSize: Bool { memory?.hasKnownSize ?? true }

  private var memory: RetainedMemory? {
    if case .heap(let memory) = origin { memory } else { nil }
  }
}

extension Finding {
  /// The same finding in a heap, with how often it occurs and all that it keeps alive.
  package func occurring(_ count: Int, retaining memory: RetainedMemory) -> Finding {
    var finding = self
    finding.count = count
    finding.origin = .heap(memory)
    return finding
  }

  /// Lets a baseline know the finding by the fingerprints of another with the same cause.
  package mutating func accept(fingerprintsOf other: Finding) {
    let known = Set(acceptedFingerprints)
    acceptedFingerprints += other.acceptedFingerprints.filter { !known.contains($0) }
    sharedFingerprints.formUnion(other.sharedFingerprints)
  }

  /// Shows another fault, which needs a fix of its own, as part of this finding.
  package mutating func join(_ other: Finding) {
    otherChains.append(OtherChain(other.chain, fix: other.fix))
    joinedFindings.append(other)
  }

  /// The finding itself, and each that was joined to it.
  package var parts: [Finding] { [self] + joinedFindings }

  /// Lets a baseline know the finding by names that an earlier release gave to others too.
  package mutating func accept(formerNames names: [String]) {
    let former = Fingerprint([rule.rawValue] + names)
    if !acceptedFingerprints.contains(former) { sharedFingerprints.insert(former) }
  }

  /// Joins findings that have one cause, and shows the chain of the largest.
  ///
  /// Which is the largest can change from run to run. So several together get a fingerprint from
  /// the names of their `cause`, and a baseline knows them by that or by any of their own.
  ///
  /// - Parameter memory: What they keep together, which is not needed if there is only one.
  package init(joining findings: [Finding], cause: [String], retaining memory: RetainedMemory?) {
    let largestFirst = findings.sorted {
      $0.bytes != $1.bytes ? $0.bytes > $1.bytes : $0.comesBefore($1)
    }
    self = largestFirst[0]
    count = findings.reduce(0) { $0 + $1.count }
    if let memory { origin = .heap(memory) }
    similarChains = largestFirst.dropFirst().map {
      SimilarChain(chain: $0.chain, count: $0.count, bytes: $0.bytes)
    }

    let ofCause = Fingerprint([rule.rawValue, "cause"] + cause)
    if findings.contains(where: { $0.fingerprint != fingerprint }) { fingerprint = ofCause }
    var seen = Set<Fingerprint>()
    let all = [fingerprint] + largestFirst.flatMap(\.acceptedFingerprints) + [ofCause]
    acceptedFingerprints = all.filter { seen.insert($0).inserted }
    sharedFingerprints = Set(findings.flatMap(\.sharedFingerprints))
  }

  /// The finding without the occurrences that `earlier` has, or `nil` if it has no others.
  package func subtracting(_ earlier: Finding) -> Finding? {
    guard count > earlier.count, let memory, let earlierMemory = earlier.memory else { return nil }
    return occurring(count - earlier.count, retaining: memory.subtracting(earlierMemory))
  }

  /// Adds the occurrences of an earlier finding with the same identity.
  mutating func absorb(_ earlier: Finding) {
    count += earlier.count
    if let memory, let earlierMemory = earlier.memory {
      origin = .heap(earlierMemory.adding(memory))
    }
    isToolchain = isToolchain && earlier.isToolchain
    growsWithUse = growsWithUse || earlier.growsWithUse
    accept(fingerprintsOf: earlier)
    programs = earlier.programs
  }

  /// The finding with a fingerprint of its own, given how many with the same names come before it.
  func numbered(_ earlierNamesakes: Int) -> Finding {
    guard earlierNamesakes > 0 else { return self }
    var finding = self
    finding.fingerprint = Fingerprint(["\(fingerprint)", "\(earlierNamesakes)"])
    return finding
  }

  mutating func makePaths(relativeTo directory: String) {
    chain = chain.relative(to: directory)
    fix.makePaths(relativeTo: directory)
    for position in otherChains.indices {
      otherChains[position].chain = otherChains[position].chain.relative(to: directory)
      otherChains[position].fix.makePaths(relativeTo: directory)
    }
    for position in joinedFindings.indices {
      joinedFindings[position].makePaths(relativeTo: directory)
    }
    for position in similarChains.indices {
      similarChains[position].chain = similarChains[position].chain.relative(to: directory)
    }
    if var memory {
      memory.allocations = memory.allocations?.map { $0.relative(to: directory) }
      origin = .heap(memory)
    }
    if case .source(let statement, let site) = origin {
      origin = .source(statement: statement, site: site.relative(to: directory))
    }
  }
}
