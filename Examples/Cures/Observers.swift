import Foundation
import Mortal

extension Notification.Name {
  static let didSave = Notification.Name("didSave")
}

@MainActor enum Observers {
  @MainActor final class LeakingList {
    init() {
      _ = NotificationCenter.default.addObserver(forName: .didSave, object: nil, queue: nil) { _ in
        Task { await self.reload() }
      }
    }

    func reload() {}
  }

  @MainActor final class List {
    init() {
      NotificationCenter.default.observe(.didSave, owner: self) { list in list.reload() }
    }

    func reload() {}
  }

  static func leaking() -> AnyObject { LeakingList() }

  static func cured() -> AnyObject { List() }
}
