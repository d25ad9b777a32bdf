extension Future {
  /// A future of every outcome, in the order given, once all have succeeded or failed.
  ///
  /// It fails only if `token` cancels first, and then lets go of the inputs. If an input is
  /// immortal, so is the result, once the other inputs and `token` have settled.
  public static func allSettled(
    _ futures: some Sequence<Future>, unless token: CancelToken = .never
  ) -> Future<[Result<Value, any Error>]> {
    gather(futures.map(\.cell), unless: token) { .success($0.compactMap(\.settledResult)) }
  }

  /// A future of every value, in the order given.
  ///
  /// It waits for all of the inputs. If any has failed, it fails with an ``AggregateError``. The
  /// token and immortal inputs are treated as in ``allSettled(_:unless:)``.
  public static func allSucceeded(
    _ futures: some Sequence<Future>, unless token: CancelToken = .never
  ) -> Future<[Value]> {
    gather(futures.map(\.cell), unless: token) { cells in
      let values = cells.compactMap { cell -> Value? in
        if case .success(let value) = cell.settledResult { .some(value) } else { nil }
      }
      return values.count == cells.count ? .success(values) : .failure(AggregateError(of: cells))
    }
  }

  /// As many futures as were given, of which the first takes the first outcome to arrive, and so on.
  ///
  /// Inputs that are already complete keep their order. If `token` cancels, every unfilled future
  /// fails with `CancellationError`. Each immortal input leaves one at the end that nothing can fill.
  public static func inCompletionOrder(
    _ futures: some Sequence<Future>, unless token: CancelToken = .never
  ) -> [Future] {
    let inputs = futures.map(\.cell)
    let slots = inputs.map { _ in ValueCell<Value>(until: token) }
    let (filled, forsaken) = (Counter(), Counter())
    for input in inputs {
      CancelToken(cell: input).whenSettled(unless: token) {
        guard let result = input.settledResult else {
          return slots[slots.count - forsaken.increment()].abandon(blaming: input.origin)
        }
        return slots[filled.increment() - 1].complete(result) ?? Links()
      }
    }
    return slots.map(Future.init(cell:))
  }

  private static func gather<Combined>(
    _ inputs: [ValueCell<Value>], unless token: CancelToken,
    combine: @escaping @Sendable ([ValueCell<Value>]) -> Result<Combined, any Error>
  ) -> Future<Combined> {
    let output = ValueCell<Combined>(until: token)
    output.afterAll(inputs) { output.complete(combine(inputs)) }
    return Future<Combined>(cell: output)
  }
}

extension Cell {
  /// Calls `finish` when all inputs are complete. If some are immortal instead, abandons this cell.
  final func afterAll(_ inputs: [Cell], finish: @escaping @Sendable () -> Links?) {
    guard !inputs.isEmpty else { return WorkList.run(finish()) }
    let settled = Counter()
    for input in inputs {
      input.observe(for: self) {
        guard settled.increment() == inputs.count else { return Links() }
        guard let immortal = inputs.first(where: { $0.phase == .immortal }) else {
          return finish() ?? Links()
        }
        return self.abandon(blaming: immortal.origin)
      }
    }
  }
}

extension CancelToken {
  /// Runs one of the library's own actions when this settles, unless `token` cancels first.
  fileprivate func whenSettled(unless token: CancelToken, _ action: @escaping @Sendable () -> Links)
  {
    let registration = Cell()
    registration.succeed(after: token.cell)
    cell.observe(for: registration) { registration.succeed() + action() }
  }
}

/// Counts events from any thread. Sharing it is safe: its lock guards the count.
final class Counter: @unchecked Sendable {
  private var count = 0

  /// Adds one, and returns the new count.
  func increment() -> Int {
    Lock(for: self)() {
      count += 1
      return count
    }
  }
}
