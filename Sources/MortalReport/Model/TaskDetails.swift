/// What a task was doing, and for whom.
package struct TaskDetails: Hashable, Sendable {
  package enum State: String, Sendable {
    /// It runs, or waits only for its turn to.
    case running
    case waiting
    /// It has been cancelled, and still waits.
    case cancelled
    /// It has ended, and its group has not taken its result.
    case finished
  }

  /// A function that is under way, with the line of its `await`.
  package struct Frame: Hashable, Sendable {
    package let function: String
    package var location: SourceLocation?
    package let author: Author

    package init(function: String, location: SourceLocation?, author: Author) {
      self.function = function
      self.location = location
      self.author = author
    }
  }

  package let state: State
  /// Its frames outside the toolchain, innermost first.
  package private(set) var stack: [Frame]
  /// Where its parent waits, if it is a child.
  package private(set) var parent: Frame?

  /// Its unfinished `async let`s, and theirs.
  package private(set) var asyncLets: [TaskDetails]

  /// The innermost frame of the user's, or else of all.
  package var namingFrame: Frame? { stack.first { $0.author == .user } ?? stack.first }

  package init(
    state: State, stack: [Frame] = [], parent: Frame? = nil, asyncLets: [TaskDetails] = []
  ) {
    self.asyncLets = asyncLets
    self.state = state
    self.stack = stack
    self.parent = parent
  }

  mutating func makePaths(relativeTo directory: String) {
    for position in stack.indices {
      stack[position].location = stack[position].location?.relative(to: directory)
    }
    for position in asyncLets.indices { asyncLets[position].makePaths(relativeTo: directory) }
    let parentsLocation = parent?.location?.relative(to: directory)
    parent?.location = parentsLocation
  }
}
