/// What awaiting an immortal future or token throws, instead of waiting for ever.
public struct ImmortalError: Error, Hashable, CustomStringConvertible {
  /// The file that made the promise or source which was never used, if there was one.
  public let fileID: String?
  /// The line that made it.
  public let line: Int?

  init(_ origin: Origin) {
    fileID = origin.file
    line = origin.isKnown ? Int(origin.line) : nil
  }

  /// Says where the promise or source was made.
  public var description: String {
    guard let fileID, let line else { return "this will never complete, since it is immortal" }
    return "this will never complete: the promise or source made at \(fileID):\(line) "
      + "was released unused, or waits for itself"
  }
}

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
