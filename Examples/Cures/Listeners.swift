import Mortal

protocol PlayerListener: AnyObject {
  func playerDidStop()
}

enum Listeners {
  final class LeakingPlayer {
    var listeners: [any PlayerListener] = []

    func stop() {
      for listener in listeners { listener.playerDidStop() }
    }
  }

  final class Player {
    let listeners = DelegateList<any PlayerListener>()

    func stop() {
      listeners.notify { $0.playerDidStop() }
    }
  }

  final class Controls: PlayerListener {
    var player: AnyObject?

    func playerDidStop() {}
  }

  static func leaking() -> AnyObject {
    let controls = Controls()
    let player = LeakingPlayer()
    controls.player = player
    player.listeners.append(controls)
    return controls
  }

  static func cured() -> AnyObject {
    let controls = Controls()
    let player = Player()
    controls.player = player
    player.listeners.add(controls)
    return controls
  }
}
