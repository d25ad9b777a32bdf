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
  /// - Returns: A future of the winner's value. If some runners fail and the rest give up, it fails
  ///   with an ``AggregateError``, and their tokens turn immortal. If `lifetime` cancels first, it
  ///   fails with `CancellationError`.
  public static func race(
    _ operations: [(CancelToken) -> Future], until lifetime: CancelToken = .never
  ) -> Future {
    require(!operations.isEmpty, "a race needs at least one runner")
    let output = ValueCell<Value>(until: lifetime)
    let tokens = operations.map { _ in ChildCell(of: lifetime) }
    let runners = zip(operations, tokens).map { $0(CancelToken(cell: $1)).cell }
    output.observe {
      // No runner can win any more, so the race will never cancel a loser.
      output.phase == .immortal ? tokens.reduce(Links()) { $0 + $1.abandon() } : Links()
    }
    Race(of: runners, tokens: tokens, until: lifetime, into: output).start()
    return Future(cell: output)
  }
}

/// Sharing it is safe for the reason that `Combination` is.
private final class Race<Value: Sendable>: Combination, @unchecked Sendable {
  private let tokens: [ChildCell]
  private let lifetime: CancelToken
  private let decision = OnceFlag()

  init(
    of runners: [FutureCell], tokens: [ChildCell], until lifetime: CancelToken,
    into output: ValueCell<Value>
  ) {
    self.tokens = tokens
    self.lifetime = lifetime
    super.init(of: runners, into: output)
  }

  override func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook {
    outlookOfAnyInput(given: outlookOf)
  }

  /// A runner's token is cancelled only once the race is over, so what follows from that is moot.
  override func outlook(ofInput index: Int, given outlookOf: (Cell) -> Outlook) -> Outlook {
    outlookOf(cells[index]).unless(tokens[index])
  }

  override func inputDidChange(at index: Int) -> Links {
    let runner = Future<Value>(cell: .of(cells[index]))
    guard case .success(let value) = runner.result, decision.take() else { return Links() }
    let losers = tokens.indices.filter { $0 != index }.reduce(Links()) { $0 + tokens[$1].succeed() }
    WorkList.run(losers + tokens[index].abandon())
    return result.succeed(with: value) ?? Links()
  }

  override func conclude(withFailure hasFailure: Bool) -> Links {
    guard decision.take() else { return Links() }
    guard hasFailure else { return tokens.reduce(abandonOutput()) { $0 + $1.abandon() } }
    let failure = result.fail(AggregateError(of: cells)) ?? Links()
    return tokens.reduce(failure) { $0 + $1.release(from: lifetime) }
  }

  private var result: ValueCell<Value> { .of(output) }
}
