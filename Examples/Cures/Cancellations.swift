import Mortal

@MainActor enum Cancellations {
  final class StopSignal {
    var cancelHandlers: [() -> Void] = []
  }

  @MainActor final class LeakingCall {
    private let signal: StopSignal

    init(until signal: StopSignal) {
      self.signal = signal
      signal.cancelHandlers.append { self.hangUp() }
    }

    func hangUp() {}
  }

  @MainActor final class Call {
    private let token: CancelToken

    init(until token: CancelToken) {
      self.token = token
      token.onCancel { self.hangUp() }
    }

    func hangUp() {}
  }

  /// In both scenes whoever could have stopped the call goes away without doing so.
  static func leaking() -> AnyObject { LeakingCall(until: StopSignal()) }

  static func cured() -> AnyObject {
    let source = CancelSource()
    return withExtendedLifetime(source) { Call(until: source.token) }
  }
}
