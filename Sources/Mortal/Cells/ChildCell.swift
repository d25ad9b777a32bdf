/// The inside of a token that its parents can cancel, even after its own source has gone.
///
/// Sharing it is safe for the reason that `Cell` is.
final class ChildCell: Cell, @unchecked Sendable {
  init(of parents: CancelToken..., origin: Origin = .unknown) {
    let parents = parents.filter { !$0.isNever }.map(\.cell)
    super.init(origin: origin, isBounded: !parents.isEmpty)
    guard isBounded else { return }
    depend(
      on: ClosureDependency(of: parents) { outlookOf in
        let chance = parents.reduce(Chance.impossible) { $0.or($1.cancellation(given: outlookOf)) }
        return Outlook(success: chance, failure: .impossible)
      })
    for parent in parents {
      parent.watch(for: self) { parent.phase.isComplete ? self.succeed() : self.reassess() }
    }
  }

  override func forecast(given outlookOf: (Cell) -> Outlook) -> Outlook {
    let state = state
    guard state.isAbandoned, let parents = state.dependency else { return outlook }
    return parents.outlook(given: outlookOf)
  }

  /// Settles the token of an operation that left nothing behind, so that its parent can forget it.
  func release(from parent: CancelToken) -> Links {
    settle(as: parent.isCancelled ? .succeeded : .immortal) ?? Links()
  }
}
