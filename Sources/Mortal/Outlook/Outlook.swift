/// The ways in which a cell can still complete.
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
