// A heap of any size with a known number of cycles. It does nothing but allocate, so a tool's
// overhead on it is the worst case.
//
// usage: load LIVE-OBJECTS CYCLES MODE [wait]

import Glibc

enum Mode: String {
  case plain
  /// Half of the live objects are weakly referenced.
  case weak
  /// Half of the live objects once were.
  case weakgone
  /// The leaked objects are weakly referenced from a global.
  case watched
}

final class Item {
  var id: Int
  var next: Item?
  weak var parent: Item?

  init(id: Int) { self.id = id }
}

final class Session {
  var onEvent: (() -> Void)?
  var total = 0

  func start(step: Int) { onEvent = { self.total += step } }
}

struct Watcher {
  weak var session: Session?
}

@main enum Load {
  nonisolated(unsafe) static var items: [Item] = []
  nonisolated(unsafe) static var watchers: [Watcher] = []

  static func main() {
    let arguments = CommandLine.arguments
    guard arguments.count >= 4, let live = Int(arguments[1]), let cycles = Int(arguments[2]),
      let mode = Mode(rawValue: arguments[3])
    else { fatalError("usage: load LIVE-OBJECTS CYCLES plain|weak|weakgone|watched") }

    for id in 0..<live / 2 {
      let item = Item(id: id)
      let child = Item(id: -id)
      item.next = child
      if mode == .weak || mode == .weakgone { child.parent = item }
      if mode == .weakgone { child.parent = nil }
      items.append(item)
    }
    for step in 0..<cycles { leak(step: step, isWatched: mode == .watched) }
    print(items.count, watchers.count)
    guard arguments.last == "wait" else { return }
    fflush(nil)
    while readLine() == "fork" { timeFork() }
  }

  /// Prints the milliseconds that a bare `fork` takes. Swift does not declare that function.
  static func timeFork() {
    let fork = unsafeBitCast(dlsym(nil, "_Fork"), to: (@convention(c) () -> pid_t).self)
    let start = ContinuousClock.now
    let child = fork()
    if child == 0 { _exit(0) }
    let time = start.duration(to: .now)
    waitpid(child, nil, 0)
    print(time / .milliseconds(1))
    fflush(nil)
  }

  @inline(never) static func leak(step: Int, isWatched: Bool) {
    let session = Session()
    session.start(step: step)
    if isWatched { watchers.append(Watcher(session: session)) }
  }
}
