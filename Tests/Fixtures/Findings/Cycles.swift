import Foundation

final class Router {
  var routes: [String: () -> Void] = [:]

  func addLogin() { routes["/login"] = { use((self, 1)) } }
  func addHome() { routes["/"] = { use((self, "home")) } }
  func addHelp() { routes["/help"] = { use((self, 0.5)) } }
}

/// Which handler comes first in the dictionary depends on the hash seed.
@inline(never) func routes() {
  for _ in 0..<40 {
    let router = Router()
    router.addLogin()
    router.addHome()
    router.addHelp()
    use(router)
  }
}

final class Cell<Value> {
  var value: Value?
  var parent: Cell?
}

@inline(never) func specialisations() {
  func leak<Value>(_ value: Value, times: Int) {
    for _ in 0..<times {
      let cell = Cell<Value>()
      cell.value = value
      cell.parent = cell
      use(cell)
    }
  }
  leak(1, times: 2)
  leak("text", times: 30)
  leak(0.5, times: 1)
}

final class Debouncer: @unchecked Sendable {  // Each is used by one thread at a time.
  var pending: DispatchWorkItem?

  func schedule() {
    let item = DispatchWorkItem { use(self) }
    pending = item
    DispatchQueue.global().async(execute: item)
  }
}

/// The stack of the worker that ran the item still points at it.
@inline(never) func debouncer() { Debouncer().schedule() }

class Spinner: @unchecked Sendable {  // As above.
  var onTick: (() -> Void)?

  @inline(never) func start() { onTick = { use(self) } }
}

final class QueuedSpinner: Spinner, @unchecked Sendable {}  // As above.
final class UnownedSpinner: Spinner, @unchecked Sendable {}  // As above.
final class OperationSpinner: Spinner, @unchecked Sendable {}  // As above.
final class ThreadSpinner: Spinner, @unchecked Sendable {}  // As above.

/// Four kinds of pending work, each of which will open a cycle.
@inline(never) func queuedWork() {
  let queue = DispatchQueue(label: "disk")
  queue.async { sleep(1000) }
  let operations = OperationQueue()
  operations.isSuspended = true
  Globals.kept += [queue, operations]

  let spinners = [QueuedSpinner(), UnownedSpinner(), OperationSpinner(), ThreadSpinner()]
  for spinner in spinners { spinner.start() }
  queue.async { [weak spinner = spinners[0]] in spinner?.onTick = nil }
  queue.async { [unowned spinner = spinners[1]] in spinner.onTick = nil }
  operations.addOperation { [weak spinner = spinners[2]] in spinner?.onTick = nil }
  Thread.detachNewThread { [weak spinner = spinners[3]] in
    sleep(1000)
    spinner?.onTick = nil
  }
}

/// The closures are stored, and nothing is about to run them.
@inline(never) func weakInAGlobal() {
  let spinner = Spinner()
  spinner.start()
  Globals.kept.append({ [weak spinner] in use(spinner) })
  Globals.kept.append(DispatchWorkItem { [weak spinner] in use(spinner) })
}

final class Tail: @unchecked Sendable {  // As above.
  let pipe = Pipe()

  func start() { pipe.fileHandleForReading.readabilityHandler = { use((self, $0)) } }
}

final class Feed: @unchecked Sendable {  // As above.
  let stream: AsyncStream<Int>
  let sink: AsyncStream<Int>.Continuation

  init() { (stream, sink) = AsyncStream<Int>.makeStream() }

  func start() { sink.onTermination = { _ in use(self) } }
}

final class Database: @unchecked Sendable {  // As above.
  static let key = DispatchSpecificKey<Database>()
  let queue = DispatchQueue(label: "database")

  func start() { queue.setSpecific(key: Self.key, value: self) }
}

@inline(never) func handovers() {
  Tail().start()
  Feed().start()
  Database().start()
}

@inline(never) func processes() {
  for _ in 0..<20 {
    let process = Process()
    let ended = DispatchSemaphore(value: 0)
    process.executableURL = URL(filePath: "/bin/true")
    process.standardOutput = Pipe()
    process.terminationHandler = { _ in ended.signal() }
    guard (try? process.run()) != nil else { exit(71) }
    ended.wait()
  }
}

final class Revision {
  var parents: [Revision] = []
}

@inline(never) func deepChain() {
  var tip = Revision()
  for _ in 0..<400_000 {
    let next = Revision()
    next.parents = [tip]
    tip = next
  }
  use(tip)
}

final class Editor {
  var onSave: (() -> Void)?
  var saves = 0

  func wire() {
    func save() { saves += 1 }
    onSave = { save() }
  }
}

@inline(never) func localFunction() { Editor().wire() }

@inline(never) func selfReferentialItem() {
  var item: DispatchWorkItem?
  item = DispatchWorkItem { use(item?.isCancelled) }
  item?.perform()
}

final class Playlist {
  var onChange: (() -> Void)?
}

struct PlaylistView {
  let playlist: Playlist

  func bind() { playlist.onChange = { use(self) } }
}

@inline(never) func wrapper() {
  let view = PlaylistView(playlist: Playlist())
  view.playlist.onChange = { use(view) }
}

@inline(never) func wrapperAsSelf() { PlaylistView(playlist: Playlist()).bind() }

class View {
  var parent: View?
}

final class Label: View {}
final class Slider: View {}

@inline(never) func subclasses() {
  for view in [Label(), Slider()] { view.parent = view }
}
