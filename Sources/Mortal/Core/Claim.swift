/// A right that only the first of several threads gets. Sharing it is safe: its lock guards the flag.
final class Claim: @unchecked Sendable {
  private var isTaken = false

  /// Returns `true` for the first caller alone.
  func take() -> Bool {
    Lock(for: self)() {
      defer { isTaken = true }
      return !isTaken
    }
  }
}
