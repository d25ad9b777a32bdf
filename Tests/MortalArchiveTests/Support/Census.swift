import MortalTesting
import Synchronization

/// Counts the objects that are alive, for each test by itself.
final class Census: Sendable {
  /// An object's membership, which ends with the object.
  final class Member {
    private let census = Census.current

    init() { census?.count.add(1, ordering: .relaxed) }
    deinit { census?.count.subtract(1, ordering: .relaxed) }
  }

  @TaskLocal private static var current: Census?

  private let count = Atomic(0)

  static var alive: Int { current?.count.load(ordering: .relaxed) ?? -1 }

  /// Fails unless every member that `body` makes is gone when it returns. Each keeps the census.
  static func expectAllFreed(
    filePath: StaticString = #filePath, fileID: StaticString = #fileID, line: UInt = #line,
    _ body: () throws -> Void
  ) rethrows {
    try expectNoLeaks(within: .zero) {
      let census = trackForLeaks(Census(), fileID: fileID, filePath: filePath, line: line)
      try $current.withValue(census, operation: body)
    }
  }
}
