/// The ways in which a cell can still complete.
///
/// For example, when the promise of `Promise(until: token)` is released unset, success becomes
/// impossible, and failure needs `token` to be cancelled. So `onSuccess` callbacks can be released.
///
/// An outlook only ever narrows, so one that is out of date is still true. That is why it can be
/// worked out from other cells' outlooks while other threads change those.
struct Outlook: Equatable {
  /// A producer is at work, and may give either outcome.
  static var open: Outlook { Outlook(success: .open, failure: .open) }
  static var immortal: Outlook { Outlook(success: .impossible, failure: .impossible) }

  var success: Chance
  var failure: Chance

  var completion: Chance { success.or(failure) }

  /// The outlook of a cell that takes this outcome or another.
  func or(_ other: Outlook) -> Outlook {
    Outlook(success: success.or(other.success), failure: failure.or(other.failure))
  }

  /// What two true outlooks of one cell say together.
  func and(_ other: Outlook) -> Outlook {
    Outlook(success: success.and(other.success), failure: failure.and(other.failure))
  }

  /// The outcomes that can come about while `token` is not cancelled.
  func unless(_ token: Cell) -> Outlook {
    Outlook(success: success.unless(token), failure: failure.unless(token))
  }
}

extension Cell {
  /// The chance that this cell, seen as a token, is cancelled.
  final func cancellation(given outlookOf: (Cell) -> Outlook) -> Chance {
    guard phase.isLive else { return outlook.completion }
    return Chance.after(self).and(outlookOf(self).completion)
  }
}

/// Whether an outcome can still come about, and which tokens would have to be cancelled first.
///
/// It is a formula in conjunctive normal form: of each clause, at least one token has to be
/// cancelled. For example, `[[a, b], [c]]` means that the outcome needs `c` to be cancelled, and also
/// `a` or `b`. Leaving a clause out only makes the outcome look more likely, which is always safe.
struct Chance: Equatable {
  private typealias Clause = [Cell]

  /// Nothing is known to stand in its way.
  static let open = Chance(clauses: [])
  static let impossible = Chance(clauses: [[]])

  // These limits let a cell's chance shrink only a few times, so a long chain of tokens takes
  // linear time.
  private static let clauseLimit = 4
  private static let tokenLimit = 8

  /// No clause contains another.
  private var clauses: [Clause]

  /// The chance of something that cannot happen before a token is cancelled.
  static func after(_ token: Cell) -> Chance { Chance(clauses: [[token]]) }

  /// The chance that this or another outcome comes about. It is `self` if that is as likely.
  func or(_ other: Chance) -> Chance {
    if clauses.allSatisfy(other.implies) { return self }
    if other.clauses.allSatisfy(implies) { return other }
    var result = Chance.open
    for mine in clauses {
      for theirs in other.clauses { result.add(mine + theirs.filter { !mine.contains($0) }) }
    }
    return result
  }

  /// The chance that both this and another outcome come about. It is `self` if that is as unlikely.
  func and(_ other: Chance) -> Chance {
    guard !clauses.isEmpty else { return other }
    var result = self
    for clause in other.clauses { result.add(clause) }
    return result
  }

  /// The chance that it comes about while `token` is not cancelled.
  func unless(_ token: Cell) -> Chance {
    var result = self
    for clause in clauses where clause.contains(token) {
      result.add(clause.filter { $0 !== token })
    }
    return result
  }

  private func implies(_ clause: Clause) -> Bool {
    clauses.contains { $0.allSatisfy(clause.contains) }
  }

  private mutating func add(_ clause: Clause) {
    guard clause.count <= Self.tokenLimit, !implies(clause) else { return }
    clauses.removeAll { clause.allSatisfy($0.contains) }
    if clauses.count < Self.clauseLimit { clauses.append(clause) }
  }
}
