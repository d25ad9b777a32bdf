/// The inside of a future, with its value.
///
/// This layer is thin and inlinable, since generic code that a client cannot specialise spends more
/// time looking up types than working. Sharing it is safe for the reason that `Cell` is.
@usableFromInline
final class ValueCell<Value: Sendable>: FutureCell, @unchecked Sendable {
  /// Written once, under the lock, before the cell succeeds.
  @usableFromInline @exclusivity(unchecked) var value: Value?

  /// Creates a pending cell that fails by cancellation if `token` cancels first.
  @inlinable override init(until token: CancelToken = .never, origin: Origin = .unknown) {
    super.init(until: token, origin: origin)
  }

  /// A cell that is known to be of this type.
  @inlinable static func of(_ cell: Cell) -> ValueCell { unsafeDowncast(cell, to: ValueCell.self) }

  /// The outcome of a cell that is known to have settled; `nil` if it is immortal.
  @inlinable var settledResult: Result<Value, any Error>? {
    if let value { .success(value) } else { error.map { .failure($0) } }
  }

  /// Completes a pending cell, and returns `nil` if it was not pending. The bound wins ties.
  @inlinable func complete(_ result: Result<Value, any Error>) -> Links? {
    switch result {
    case .success(let new): succeed(with: new)
    case .failure(let error): fail(error)
    }
  }

  @inlinable func succeed(with new: Value) -> Links? { succeed { value = new } }

  @usableFromInline override func copyValue(from other: FutureCell) {
    value = Self.of(other).value
  }
}
