import Foundation

public final class Cart: @unchecked Sendable {
  // Only the thread that makes a cart touches it.
  private var onChange: (() -> Void)?

  /// Every cart is made by this one line, so only the frames above it tell the tests apart.
  public static func use(leaking: Bool) {
    let cart = Cart()
    cart.onChange = { withExtendedLifetime(cart) {} }
    if !leaking { cart.onChange = nil }
  }

  public static func useLater(leaking: Bool) async {
    try? await Task.sleep(for: .milliseconds(Int.random(in: 0...5)))
    use(leaking: leaking)
  }

  public static func useInTask(leaking: Bool) async {
    await Task.detached { await Task { await useLater(leaking: leaking) }.value }.value
  }

  public static func useInGroup(leaking: Bool) async {
    await withTaskGroup { group in
      for _ in 0..<3 { group.addTask { await useLater(leaking: leaking) } }
    }
  }

  public static func useInAsyncLet(leaking: Bool) async {
    async let first: Void = useLater(leaking: leaking)
    async let second: Void = useLater(leaking: false)
    _ = await (first, second)
  }

  public static func useOnThread(leaking: Bool) {
    let done = DispatchSemaphore(value: 0)
    Thread.detachNewThread {
      use(leaking: leaking)
      done.signal()
    }
    done.wait()
  }

  public static func useOnQueue(leaking: Bool) async {
    await withCheckedContinuation { continuation in
      DispatchQueue.global().async {
        use(leaking: leaking)
        continuation.resume()
      }
    }
  }
}
