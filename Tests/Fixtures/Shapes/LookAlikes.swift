import Foundation
import Synchronization

private final class Referrer {
  let lock = Mutex(0)
  weak var weakly: Referrer?
  unowned var unowned: Referrer?
  unowned(unsafe) var unsafely: Referrer?
  var unmanaged: Unmanaged<Referrer>?
}

private struct Unowned: @unchecked Sendable {  // Never read.
  unowned let object: AnyObject
}

private final class LockedUnowned { let value = Mutex<Unowned?>(nil) }
private final class Ring: ManagedBuffer<Int, AnyObject> {}

/// Empties an optional as generic code does, by changing only its tag.
@inline(never) @_semantics("optimize.sil.specialize.generic.never")
private func clear<Value>(_ value: inout Value?) { value = nil }

/// A live holder with a count of one, whose value once referred to it and still has the pointer.
private func stale<Value>(_ name: String, _ make: (AnyObject) -> Value) {
  shape(name, Holder<Value>(), .innocent) { holder in
    holder.value = make(holder)
    clear(&holder.value)
  }
}

/// An object that only the runtime, or something that the runtime keeps, holds.
private func rooted(_ name: String, _ verdict: Verdict = .innocent, _ hold: (Widget) -> Void) {
  let widget = Widget()
  hold(widget)
  report(name, widget, verdict)
}

func lookAlikes() {
  shape("weak.property", Referrer(), .innocent) { $0.weakly = $0 }
  shape("unowned.property", Referrer(), .innocent) { $0.unowned = $0 }
  shape("unsafe.property", Referrer(), .innocent) { $0.unsafely = $0 }
  shape("unmanaged.property", Referrer(), .innocent) { $0.unmanaged = .passUnretained($0) }
  shape("weak.capture", Widget(), .innocent) { widget in
    widget.action = { [weak widget] in use(widget) }
  }
  shape("unowned.capture", Widget(), .innocent) { widget in
    widget.action = { [unowned widget] in use(widget) }
  }
  shape("unsafe.capture", Widget(), .innocent) { widget in
    widget.action = { [unowned(unsafe) widget] in use(widget) }
  }
  shape("unowned.inMutex", LockedUnowned(), .innocent) { owner in
    let reference = Unowned(object: owner)
    owner.value.withLock { $0 = reference }
  }
  shape("integer.likePointer", Holder<Tagged>(), .innocent) {
    $0.value = .number(UInt(bitPattern: ObjectIdentifier($0)))
  }

  stale("stale.tuple") { ("text", $0) }
  stale("stale.existential") { $0 as Any }
  stale("stale.tagged") { Tagged.object($0) }
  stale("stale.besidePacked") { ($0, Packed.empty) }
  stale("stale.besideWeak") { WeakListener(listener: nil, object: $0) }
  stale("stale.closure") { object in { use(object) } }
  shape("stale.arraySlot", Holder<[AnyObject]>(), .innocent) {
    $0.value = [Widget(), $0]
    $0.value?.removeLast()
  }
  shape("stale.dictionarySlot", Holder<[Int: AnyObject]>(), .innocent) {
    $0.value = [1: $0]
    $0.value?[1] = nil
  }
  shape("stale.bufferElement", Holder<ManagedBuffer<Int, AnyObject>>(), .innocent) { holder in
    holder.value = Ring.create(minimumCapacity: 1) { _ in 0 }
    holder.value?.withUnsafeMutablePointerToElements {
      $0.initialize(to: holder)
      $0.deinitialize(count: 1)
    }
  }

  rooted("root.cycleInGlobal") { widget in
    widget.link = widget
    Globals.kept.append(widget)
  }
  rooted("root.opaquePointer") { Globals.kept.append(Unmanaged.passRetained($0).toOpaque()) }
  rooted("root.integer") {
    Globals.kept.append(Int(bitPattern: Unmanaged.passRetained($0).toOpaque()))
  }
  rooted("root.mappedMemory") { widget in
    let page = mmap(nil, 1 << 24, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
    (page! + 1 << 23).initializeMemory(as: Widget.self, to: widget)
  }
  rooted("root.threadLocal") { widget in
    var key = pthread_key_t()
    pthread_key_create(&key, nil)
    pthread_setspecific(key, Unmanaged.passRetained(widget).toOpaque())
  }
  rooted("root.threadStack") { widget in
    Thread.detachNewThread {
      sleep(1000)
      use(widget)
    }
  }
  rooted("root.timer", .lingering) { widget in
    _ = Timer.scheduledTimer(withTimeInterval: 1000, repeats: true) { _ in widget.tick() }
  }
  rooted("root.asyncAfter", .lingering) { widget in
    DispatchQueue.global().asyncAfter(deadline: .now() + 1000) { widget.tick() }
  }
  rooted("root.dispatchSource", .lingering) { widget in
    let source = DispatchSource.makeTimerSource()
    source.schedule(deadline: .now() + 1000)
    source.setEventHandler { widget.tick() }
    source.resume()
    widget.link = source as AnyObject
  }
  rooted("root.readSource", .lingering) { widget in
    var ends: [Int32] = [0, 0]
    pipe(&ends)
    let source = DispatchSource.makeReadSource(fileDescriptor: ends[0])
    source.setEventHandler { widget.tick() }
    source.resume()
    widget.link = source as AnyObject
  }
  rooted("root.observer", .lingering) { widget in
    _ = NotificationCenter.default.addObserver(forName: nil, object: widget, queue: nil) { _ in
      widget.tick()
    }
  }
  rooted("task.sleeping", .lingering) { widget in
    Task.detached {
      try await Task.sleep(for: .seconds(1000))
      widget.tick()
    }
  }
  rooted("task.neverResumed", .stuckTask) { widget in
    Task.detached {
      await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
      widget.tick()
    }
  }
  rooted("task.holdingCycle", .stuckTask) { widget in
    widget.link = widget
    Task.detached {
      await withTaskGroup { group in
        group.addTask { await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in } }
      }
      widget.tick()
    }
  }
}
