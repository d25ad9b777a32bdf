import Dispatch
import Shop
import Testing

@Test func leaksAtTopLevel() { Cart.use(leaking: true) }

@Suite struct CartTests {
  @Test func leaksAfterAwait() async { await Cart.useLater(leaking: true) }
  @Test func leaksInTask() async { await Cart.useInTask(leaking: true) }
  @Test func leaksInGroup() async { await Cart.useInGroup(leaking: true) }
  @Test func leaksInAsyncLet() async { await Cart.useInAsyncLet(leaking: true) }
  @Test @MainActor func `leaks in a name with spaces`() { Cart.use(leaking: true) }

  @Test func leaksOnQueue() async {
    await withCheckedContinuation { continuation in
      DispatchQueue.global().async {
        Cart.use(leaking: true)
        continuation.resume()
      }
    }
  }

  @Test func leaksInOwnTask() async { await Task { Cart.use(leaking: true) }.value }

  @Test(arguments: 0..<20) func leaksForOneArgument(number: Int) async {
    await Cart.useLater(leaking: number == 7)
  }

  @Suite final class Prepared {
    init() { Cart.use(leaking: true) }

    @Test private func leaksInInit() {}
  }
}
