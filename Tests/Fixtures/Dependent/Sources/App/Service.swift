/// Has a cycle that `mortal check` is told to accept. Nothing makes one.
final class Service {
  final class Session { var onEvent: ((Int) -> Void)? }

  private let session = Session()

  func start() {
    // mortal:ignore closure-cycle the session ends with the process
    session.onEvent = { self.handle($0) }
  }

  private func handle(_ event: Int) { print(event) }
}
