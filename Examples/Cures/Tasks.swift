import Mortal

@MainActor enum Tasks {
  @MainActor final class LeakingBadge {
    private var count = 0

    func follow(_ counts: AsyncStream<Int>) {
      Task { [weak self] in
        guard let self else { return }  // Strong from here until the stream ends.
        for await count in counts { self.count = count }
      }
    }
  }

  @MainActor final class Badge: LifetimeOwner {
    let lifetime = Lifetime()
    private var count = 0

    func follow(_ counts: AsyncStream<Int>) {
      counts.consume(owner: self) { badge, count in badge.count = count }
    }
  }

  private static let unread = AsyncStream<Int>.makeStream()

  static func leaking() -> AnyObject {
    let badge = LeakingBadge()
    badge.follow(unread.stream)
    return badge
  }

  static func cured() -> AnyObject {
    let badge = Badge()
    badge.follow(unread.stream)
    return badge
  }
}
