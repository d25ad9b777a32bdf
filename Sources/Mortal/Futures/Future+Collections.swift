extension Future {
  /// A future of every outcome, in the order given, once all have succeeded or failed.
  ///
  /// It fails only if `token` cancels first, and then lets go of the inputs.
  ///
  /// If one input has failed, an input whose producer has given up does not hold that news back: its
  /// outcome is given as an ``ImmortalError``. With no failure to report, an immortal input makes the
  /// result immortal, once the other inputs and `token` have settled.
  public static func allSettled(
    _ futures: some Sequence<Future>, unless token: CancelToken = .never
  ) -> Future<[Result<Value, any Error>]> {
    let output = ValueCell<[Result<Value, any Error>]>(until: token)
    AllSettled<Value>(of: futures.map(\.cell), into: output).start()
    return .init(cell: output)
  }

  /// A future of every value, in the order given.
  ///
  /// It waits for every input whose producer is still at work. If any has failed, it fails with an
  /// ``AggregateError``. Otherwise the token and immortal inputs are treated as in
  /// ``allSettled(_:unless:)``.
  public static func allSucceeded(
    _ futures: some Sequence<Future>, unless token: CancelToken = .never
  ) -> Future<[Value]> {
    let output = ValueCell<[Value]>(until: token)
    AllSucceeded<Value>(of: futures.map(\.cell), into: output).start()
    return .init(cell: output)
  }
}

/// Sharing it is safe for the reason that `Combination` is.
private final class AllSettled<Value: Sendable>: Combination, @unchecked Sendable {
  override func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook {
    let allComplete = cells.reduce(Chance.open) { $0.and(outlookOf($1).completion) }
    let anyFails = outlookOfAnyInput(given: outlookOf).failure
    return Outlook(success: allComplete.or(anyFails), failure: .impossible)
  }

  override func conclude(withFailure hasFailure: Bool) -> Links {
    guard hasFailure || cells.allSatisfy(\.phase.isComplete) else { return abandonOutput() }
    let results = cells.map {
      Future<Value>(cell: .of($0)).result ?? .failure(ImmortalError($0.origin))
    }
    return ValueCell<[Result<Value, any Error>]>.of(output).succeed(with: results) ?? Links()
  }
}

/// Sharing it is safe for the reason that `Combination` is.
private final class AllSucceeded<Value: Sendable>: Combination, @unchecked Sendable {
  override func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook {
    let allSucceed = cells.reduce(Chance.open) { $0.and(outlookOf($1).success) }
    return Outlook(success: allSucceed, failure: outlookOfAnyInput(given: outlookOf).failure)
  }

  /// One input can rule success out, however many others are at work.
  override func inputDidChange(at index: Int) -> Links {
    let success = cells[index].outlook.success.unless(result.boundingToken ?? .immortal)
    return output.narrow(to: Outlook(success: success, failure: .open))
  }

  override func conclude(withFailure hasFailure: Bool) -> Links {
    guard !hasFailure else { return result.fail(AggregateError(of: cells)) ?? Links() }
    let values = cells.compactMap { ValueCell<Value>.of($0).value }
    guard values.count == cells.count else { return abandonOutput() }
    return result.succeed(with: values) ?? Links()
  }

  private var result: ValueCell<[Value]> { .of(output) }
}
