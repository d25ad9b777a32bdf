import Synchronization

private struct Handle: ~Copyable {
  let lock = Mutex<Widget?>(nil)
  var object: AnyObject?
}

private final class Guarded {
  private struct State {
    var count = 0
    var handlers: [String: @Sendable () -> Void] = [:]
    var listener: (any Listener & Sendable)?
  }

  let flag = Atomic(false)
  let cached = AtomicLazyReference<Widget>()
  var handle = Handle()
  var optionalHandle: Handle?
  var after: AnyObject?
  private let state = Mutex(State())

  func add(_ handler: @escaping @Sendable () -> Void) {
    state.withLock { $0.handlers["a"] = handler }
  }
}

private final class Locked<Value: Sendable> {
  let value = Mutex<Value?>(nil)
}

func noncopyables() {
  shape("noncopyable.after", Guarded()) { $0.after = $0 }
  shape("noncopyable.struct", Guarded()) { $0.handle.object = $0 }
  shape("noncopyable.optional", Guarded()) { $0.optionalHandle = Handle(object: $0) }
  shape("noncopyable.lazyReference", Guarded()) { use($0.cached.storeIfNil(widget(holding: $0))) }
  shape("noncopyable.mutexInStruct", Guarded()) { guarded in
    let widget = widget(holding: guarded)
    guarded.handle.lock.withLock { $0 = widget }
  }
  shape("noncopyable.privateState", Guarded()) { guarded in
    let widget = widget(holding: guarded)
    guarded.add { widget.tick() }
  }
  shape("noncopyable.generic", Locked<Widget>()) { locked in
    let widget = widget(holding: locked)
    locked.value.withLock { $0 = widget }
  }

  struct LocalState { var widgets: [Widget] = [] }
  final class Local { let state = Mutex(LocalState()) }
  shape("noncopyable.localType", Local()) { local in
    let widget = widget(holding: local)
    local.state.withLock { $0.widgets.append(widget) }
  }
}
