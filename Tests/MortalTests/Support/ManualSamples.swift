import Foundation
import Mortal

// The manual shows this code, so it has to compile.

final class WallInteractor {
  private var posts: [String] = []

  func enableAutoSync() {
    WeakTimer.repeating(every: .seconds(15), on: RunLoop.current, owner: self) { $0.fetchPosts() }
    NotificationCenter.default.observe(.didSave, on: .current, owner: self) { $0.fetchPosts() }
  }

  func fetchPosts() {
    downloadPosts().onSuccess(on: .current) { posts in self.posts = posts }
  }
}

extension Notification.Name {
  static let didSave = Notification.Name("didSave")
}

private func downloadPosts() -> Future<[String]> { Future(value: []) }

private final class Socket: Sendable {
  func close() {}
}

private func connect(unless token: CancelToken) -> Future<Socket> {
  Future(unless: token) { Socket() }
}

private func connectSoon() -> Future<Socket> {
  Future.withTimeout(.seconds(5)) { token in
    connect(unless: token)
  } onLateValue: { socket in
    socket.close()
  }
}
