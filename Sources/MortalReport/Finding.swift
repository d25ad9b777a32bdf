/// How sure a finding is.
package enum Confidence: String, Comparable, CaseIterable, Sendable {
  /// Legal, but often a mistake.
  case suspect
  /// It rests on a guess, and a second, independent sign agrees.
  case probable
  /// Typed strong references account for every count.
  case proved

  package static func < (left: Self, right: Self) -> Bool {
    allCases.firstIndex(of: left) ?? 0 < allCases.firstIndex(of: right) ?? 0
  }
}

/// The objects of one type that a finding keeps alive.
package struct Retained: Equatable, Sendable {
  package var type: String
  package var shortType: String
  package var count: Int
  package var bytes: Int
  /// Whether the type is a class of the user's own.
  package var isUsers: Bool

  package init(type: String, shortType: String, count: Int, bytes: Int, isUsers: Bool = false) {
    self.isUsers = isUsers
    (self.type, self.shortType, self.count, self.bytes) = (type, shortType, count, bytes)
  }
}

/// One fault, however many times it occurs.
package struct Finding: Sendable {
  /// Findings with the same identity are one finding with a count.
  package struct Identity: Hashable {
    let fingerprint: Fingerprint
    let confidence: Confidence
    let locations: [SourceLocation?]
    let variant: String?
  }

  package let rule: Rule
  package let confidence: Confidence
  package internal(set) var fingerprint: Fingerprint
  /// Each link holds the holder of the next. In a loop, the last holds the first, and is the best
  /// one to break.
  package var chain: [ChainLink]
  /// How many links the loop has; a long one has more than `chain` shows. `nil` if it is no loop.
  package var loopLength: Int?
  /// What the last link leads to, if the chain is a path from a holder.
  package var target: String?
  package let fix: String
  /// Whether it lies wholly inside the toolchain's libraries, so that the user cannot fix it.
  package var isToolchain: Bool
  /// Why it is only suspect, if it is.
  package var doubt: String?
  /// What is wrong, in a finding that was read from source and so has no objects to count.
  package var statement: String?
  /// Where such a finding belongs.
  package var site: SourceLocation?
  /// What sets it apart from another finding with the same names, where no line can.
  package var variant: String?
  package var count = 1
  /// False for growth between heaps of which some blocks are unknown.
  package var hasKnownSize = true
  /// Largest first.
  package private(set) var retained: [Retained] = []
  package var addresses: [UInt]?
  /// The names of the programs that it was found in.
  package internal(set) var programs: [String] = []

  /// Creates a finding whose fingerprint comes from its rule and `names`.
  package init(
    rule: Rule, confidence: Confidence, names: [String], chain: [ChainLink], fix: String,
    isToolchain: Bool = false
  ) {
    self.rule = rule
    self.confidence = confidence
    fingerprint = Fingerprint([rule.rawValue] + names)
    self.chain = chain
    self.fix = fix
    self.isToolchain = isToolchain
  }

  package var identity: Identity {
    Identity(
      fingerprint: fingerprint, confidence: confidence, locations: chain.map(\.location) + [site],
      variant: variant)
  }

  package var bytes: Int { retained.reduce(0) { $0 + $1.bytes } }
  package var objects: Int { retained.reduce(0) { $0 + $1.count } }

  /// The line to look at first: that of the link to break, or the nearest one before it.
  package var location: SourceLocation? { site ?? chain.last { $0.location != nil }?.location }

  package var message: String {
    let (ending, target) = (count == 1 ? "s" : "", target ?? chain.first?.shortHolder ?? "")
    let kept = "keep\(ending) \(objects.counting("object")) (\(bytes.asByteCount))"
    let holder = chain.first?.shortHolder ?? ""
    return switch rule {
    case .cycle: "\(count.counting("leaked cycle")) \(kept)"
    case .unreachable: "\(count.counting("unreachable object")) \(kept)"
    case .stuckTask: "\(count.counting("task")) that nothing can resume \(kept)"
    case .lingering: "only \(holder) keeps \(count.grouped) × \(target) (\(bytes.asByteCount))"
    case .dangling: "\(count.counting("unowned reference")) lead\(ending) to \(target)"
    case .holder: "\(count.grouped) × \(target) \(kept)"
    case .growth:
      (hasKnownSize ? "+\(bytes.asByteCount) in " : "")
        + (count > 0 ? "\(count.grouped) more × \(target)" : "a larger \(target)")
    default: statement ?? rule.rawValue
    }
  }

  /// The chain on one line, with no count, size or line number.
  var outline: String {
    let links = chain.map(\.sentence)
    return links.isEmpty
      ? statement ?? "" : (links + [target].compactMap { $0 }).joined(separator: " → ")
  }

  /// The finding without the occurrences that `earlier` has, or `nil` if it has no others.
  package func subtracting(_ earlier: Finding) -> Finding? {
    guard count > earlier.count else { return nil }
    var rest = self
    rest.count -= earlier.count
    rest.add(
      earlier.retained.map {
        Retained(type: $0.type, shortType: $0.shortType, count: -$0.count, bytes: -$0.bytes)
      })
    rest.retained.removeAll { $0.count <= 0 }
    rest.addresses = addresses.map { Set($0).subtracting(earlier.addresses ?? []).sorted() }
    return rest
  }

  /// Adds to what the finding retains.
  package mutating func add(_ more: [Retained]) {
    let byType = Dictionary((retained + more).map { ($0.type, $0) }) { first, second in
      var sum = first
      sum.count += second.count
      sum.bytes += second.bytes
      return sum
    }
    retained = byType.values.sorted { ($1.bytes, $0.type) < ($0.bytes, $1.type) }
  }
}
