extension Future {
  /// Starts several operations, keeps the first that succeeds, and tears down the others.
  ///
  /// Each operation gets a token of its own, and must destroy what it has made whenever that is
  /// cancelled. The losers' tokens are cancelled before the result succeeds, even those of losers
  /// that have succeeded too. Of operations that succeed at once, the earliest listed wins.
  ///
  /// - Parameters:
  ///   - operations: The runners, which must not be empty. All are started before this returns.
  ///   - lifetime: Cancels every runner during the race, and the winner after it.
  /// - Returns: A future of the winner's value. If all fail, it fails with an ``AggregateError``,
  ///   and their tokens turn immortal. If `lifetime` cancels first, it fails with `CancellationError`.
  public static func race(
    _ operations: [(CancelToken) -> Future], until lifetime: CancelToken = .never
  ) -> Future {
    require(!operations.isEmpty, "a race needs at least one runner")
    let output = ValueCell<Value>(until: lifetime)
    let tokens = operations.map { _ in Cell() }
    for token in tokens { token.succeed(after: lifetime.cell) }
    let runners = zip(operations, tokens).map { $0(CancelToken(cell: $1)).cell }

    let (successes, others) = (Counter(), Counter())
    for (index, runner) in runners.enumerated() {
      runner.observe(for: output) {
        if case .success(let value) = runner.settledResult {
          guard successes.increment() == 1 else { return Links() }
          let losers = tokens.indices.filter { $0 != index }.reduce(Links()) {
            $0 + tokens[$1].succeed()
          }
          WorkList.run(losers + tokens[index].abandon())
          return output.complete(.success(value)) ?? Links()
        }
        guard others.increment() == runners.count else { return Links() }
        if let immortal = runners.first(where: { $0.phase == .immortal }) {
          return tokens.reduce(output.abandon(blaming: immortal.origin)) { $0 + $1.abandon() }
        }
        let failure = output.complete(.failure(AggregateError(of: runners))) ?? Links()
        return tokens.reduce(failure) { $0 + $1.release(from: lifetime) }
      }
    }
    return Future(cell: output)
  }
}

extension Cell {
  /// Settles the token of an operation that left nothing behind, so that its parent can forget it.
  final func release(from parent: CancelToken) -> Links {
    settle(as: parent.isCancelled ? .succeeded : .immortal) ?? Links()
  }
}
