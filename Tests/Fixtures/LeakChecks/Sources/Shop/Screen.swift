import Foundation

public enum Registry {
  public nonisolated(unsafe) static var screens: [Screen] = []
  static let lock = NSLock()
}

/// Leaks in one way for each method, unless it is cured. Only one thread at a time uses a screen.
public final class Screen: @unchecked Sendable {
  public let cart = Cart()

  private let isCured: Bool
  private var onTap: (() -> Void)?
  private var waiter: CheckedContinuation<Void, Never>?
  private var source: (any DispatchSourceTimer)?
  private var observer: (any NSObjectProtocol)?
  private var task: Task<Void, Never>?
  private var search: DispatchWorkItem?
  private var queue: OperationQueue?
  private var taps = 0

  public init(cured: Bool = false) { isCured = cured }

  deinit {
    source?.cancel()
    task?.cancel()
  }

  public func open() {
    if isCured {
      onTap = { [weak self] in self?.taps += 1 }
    } else {
      onTap = { self.taps += 1 }
    }
  }

  public func close() { onTap = nil }

  public func register() {
    Registry.lock.withLock {
      Registry.screens.append(self)
      if isCured { Registry.screens.removeLast() }
    }
  }

  public func awaitReply() {
    Task {
      await withCheckedContinuation { if isCured { $0.resume() } else { waiter = $0 } }
      taps += 1
    }
  }

  public func listen() {
    let (stream, feed) = AsyncStream<Int>.makeStream()
    if isCured { feed.finish() }
    task = Task {
      for await tap in stream { taps += tap }
      feed.finish()
    }
  }

  public func poll() {
    let screen = isCured ? nil : self
    task = Task {
      while (try? await Task.sleep(for: .seconds(3600))) != nil { screen?.taps += 1 }
    }
  }

  public func startSource() {
    source = DispatchSource.makeTimerSource()
    source?.schedule(deadline: .now() + 3600, repeating: 3600)
    if isCured {
      source?.setEventHandler { [weak self] in self?.taps += 1 }
    } else {
      source?.setEventHandler { self.taps += 1 }
    }
    source?.activate()
  }

  public func startTimer() {
    let timer =
      isCured
      ? Timer(fire: .distantFuture, interval: 3600, repeats: true) { [weak self] _ in self?.close()
      }
      : Timer(fire: .distantFuture, interval: 3600, repeats: true) { _ in self.taps += 1 }
    RunLoop.main.add(timer, forMode: .default)
  }

  public func observe() {
    let (center, name) = (NotificationCenter.default, Notification.Name("sale"))
    observer = center.addObserver(forName: name, object: nil, queue: nil) { _ in self.taps += 1 }
    if isCured, let token = observer.take() { center.removeObserver(token) }
  }

  public func debounce() { search = DispatchWorkItem { self.taps += 1 } }

  public func enqueue() {
    queue = OperationQueue()
    queue?.isSuspended = true
    queue?.addOperation { self.taps += 1 }
  }

  public func stopTimerEarly() {
    Timer.scheduledTimer(withTimeInterval: 3600, repeats: true) { _ in self.taps += 1 }.invalidate()
  }

  /// Another thread lets go of the screen a moment from now.
  public func fadeOut(after seconds: Double = 0.1) {
    DispatchQueue.global().asyncAfter(deadline: .now() + seconds) { self.taps += 1 }
  }
}
