import Foundation
import Mortal

@MainActor enum Timers {
  @MainActor final class LeakingWall {
    private var timer: Timer?

    isolated deinit { timer?.invalidate() }  // Never runs: the timer keeps the wall.

    func enableAutoSync() {
      timer = Timer.scheduledTimer(withTimeInterval: 15, repeats: true) { _ in
        MainActor.assumeIsolated { self.fetchPosts() }
      }
    }

    func fetchPosts() {}
  }

  @MainActor final class Wall {
    func enableAutoSync() {
      WeakTimer.repeating(every: .seconds(15), owner: self) { wall in wall.fetchPosts() }
    }

    func fetchPosts() {}
  }

  static func leaking() -> AnyObject {
    let wall = LeakingWall()
    wall.enableAutoSync()
    return wall
  }

  static func cured() -> AnyObject {
    let wall = Wall()
    wall.enableAutoSync()
    return wall
  }
}
