/// Costly work that many events ask for, and that runs once after all of them.
///
/// One token can settle every input of a large combination, which should then be looked through
/// once, and not once for each input. Sharing it is safe: its lock guards the flag.
final class Review: @unchecked Sendable {
  private var isRequested = false

  /// Runs `work` when the links that are due now have run, unless a request is waiting already.
  /// Only a running link may call this.
  func request(_ work: @escaping @Sendable () -> Links) {
    let isFirst = Lock(for: self)() {
      defer { isRequested = true }
      return !isRequested
    }
    guard isFirst else { return }
    WorkList.runLast(
      ActionLink(on: .succeeded) {
        Lock(for: self)() { self.isRequested = false }
        return work()
      })
  }
}
