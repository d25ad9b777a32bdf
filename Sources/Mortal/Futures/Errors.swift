/// The failure of an operation that ran out of time.
public struct TimeoutError: Error, Hashable, CustomStringConvertible {
  /// Creates the error.
  public init() {}

  /// Says that the operation timed out.
  public var description: String { "the operation timed out" }
}

/// The failures of several futures that were combined.
public struct AggregateError: Error, CustomStringConvertible {
  /// The errors, in the order of the inputs.
  public let errors: [any Error]
  /// The position among the inputs of each error.
  public let indices: [Int]

  init(of cells: [FutureCell]) {
    indices = cells.indices.filter { cells[$0].phase == .failed }
    errors = indices.compactMap { cells[$0].error }
  }

  /// Lists each error with its position.
  public var description: String {
    zip(indices, errors).map { "input \($0) failed: \($1)" }.joined(separator: "; ")
  }
}
