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

  /// The number of members that `body` made and left alive.
  static func survivors(of body: () throws -> Void) rethrows -> Int {
    try $current.withValue(Census()) {
      try body()
      return alive
    }
  }
}
