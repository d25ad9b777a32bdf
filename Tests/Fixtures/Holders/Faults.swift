import Foundation

func makeStuckTasks() {
  session("stuck-task.feedingItselfTask") { session in
    let (stream, feed) = AsyncStream<Int>.makeStream()
    session.feed = feed
    session.task = Task.detached {
      started()
      await session.pump(stream)
    }
  }
  session("stuck-task.storingItsContinuationTask") { session in
    Task.detached {
      started()
      await withCheckedContinuation { session.continuation = $0 }
      session.count += 1
    }
  }
  session("stuck-task.lostButHandledTask") { session in
    let task = Task.detached {
      started()
      await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
      session.count += 2
    }
    Registry.kept.append([task])
  }
}

func makeLingeringObjects() {
  session("lingering.timer") { startTimer(capturing: $0) }
  session("lingering.asyncAfter") { session in
    DispatchQueue.global().asyncAfter(deadline: .now() + 1000) { session.count += 1 }
  }
  session("lingering.source") { session in
    let source = DispatchSource.makeReadSource(fileDescriptor: silentPipe())
    source.setEventHandler { session.count += 2 }
    source.resume()
    session.source = source
  }
  session("lingering.observer") { session in
    let name = Notification.Name("didSaveTheWholeDocument")
    _ = NotificationCenter.default.addObserver(forName: name, object: nil, queue: nil) { _ in
      session.count += 3
    }
  }
  session("lingering.sleepingTask") { session in
    Task.detached { [weak session] in
      guard let session else { return }
      started()
      await session.poll()
    }
    while Cases.starting.load(ordering: .sequentiallyConsistent) > 0 { usleep(1000) }
    withExtendedLifetime(session) {}
  }
  session("lingering.subscribedTask") { session in
    let (stream, feed) = AsyncStream<Int>.makeStream()
    Registry.kept.append(feed)
    session.task = Task.detached {
      started()
      await session.pump(stream)
      session.count = 0
    }
  }
}

func startTimer(capturing session: Session, _ name: String? = nil) {
  if let name { Cases.add(name, session) }
  RunLoop.main.add(
    Timer(fire: .distantFuture, interval: 1000, repeats: true) { _ in session.count += 4 },
    forMode: .default)
}

func silentPipe() -> Int32 {
  var ends: [Int32] = [0, 0]
  pipe(&ends)
  return ends[0]
}

final class Pupil {
  unowned let teacher: Session

  init(teacher: Session) { self.teacher = teacher }
}

final class Control {
  unowned(unsafe) var delegate: AnyObject?
}

/// Of a size that nothing else has, so that its memory stays free.
final class Roomy {
  nonisolated(unsafe) static var last: Roomy?

  var room = (SIMD64<Int>(), SIMD32<Int>(), 0)
}

@inline(never) func makeDanglingReferences() {
  let (pupil, control, delegate) = (Pupil(teacher: Session()), Control(), Roomy())
  control.delegate = delegate
  Roomy.last = delegate
  Cases.add("dangling.unowned", pupil)
  Cases.add("dangling.unsafe", control)
  Registry.kept += [pupil, control]
}
