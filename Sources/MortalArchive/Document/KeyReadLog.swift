import MortalSystem

/// The keys that the hooks of one load have read, which are not carried to the next save.
final class KeyReadLog: Sendable {
  /// A task-local, since a hook reads through ``ArchivedValue``, which belongs to no load.
  @TaskLocal static var current: KeyReadLog?

  private let table: ObjectTable
  private let keys = Guarded<[Int: Set<String>]>([:])

  init(table: ObjectTable) { self.table = table }

  func add(_ key: String, of holder: ArchivedValue) {
    guard holder.table === table else { return }
    keys.withLock { _ = $0[holder.id, default: []].insert(key) }
  }

  func keys(of id: Int) -> Set<String> { keys.withLock { $0[id] ?? [] } }
}
