/// A flag that only the first of several threads can take. Sharing it is safe: its lock guards it.
final class OnceFlag: @unchecked Sendable {
  private var isTaken = false

  /// Returns `true` for the first caller alone.
  func take() -> Bool {
    Lock(for: self)() {
      defer { isTaken = true }
      return !isTaken
    }
  }
}
