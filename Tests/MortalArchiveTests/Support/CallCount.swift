import MortalArchive
import Synchronization

/// Counts the observers and setters that have run, for each test by itself.
final class CallCount: Sendable {
  @TaskLocal private static var current: CallCount?

  private let count = Atomic(0)

  static func add() { current?.count.add(1, ordering: .relaxed) }

  static func calls(during body: () throws -> Void) rethrows -> Int {
    let counter = CallCount()
    try $current.withValue(counter, operation: body)
    return counter.count.load(ordering: .relaxed)
  }

  /// The loaded copy of a model, and how many observers and setters loading it ran.
  static func loading<Root>(_ root: Root) throws -> (copy: Root, calls: Int) {
    let data = try Archive.encode(root)
    var copy = root
    let calls = try calls { copy = try Archive.decode(Root.self, from: data) }
    return (copy, calls)
  }
}
