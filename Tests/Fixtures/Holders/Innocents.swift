import Foundation

func makeInnocents() {
  session("innocent.fedByAGlobalTask") { session in
    let (stream, feed) = AsyncStream<Int>.makeStream()
    Registry.kept.append(feed)
    Task.detached {
      started()
      await session.pump(stream)
      session.count = 1
    }
  }
  session("innocent.cancellableTask") { session in
    let task = Task.detached {
      started()
      await session.pump(AsyncStream { _ in })
    }
    Registry.kept.append([task])
  }
  session("innocent.resumedByDispatchTask") { session in
    Task.detached {
      started()
      await withUnsafeContinuation { continuation in
        DispatchQueue.global().asyncAfter(deadline: .now() + 1000) { continuation.resume() }
      }
      session.count += 1
    }
  }
  session("innocent.resumedByASourceTask") { session in
    Task.detached {
      started()
      await withUnsafeContinuation { continuation in
        let source = DispatchSource.makeReadSource(fileDescriptor: silentPipe())
        source.setEventHandler {
          source.cancel()
          continuation.resume()
        }
        source.resume()
      }
      session.count += 5
    }
  }
  session("innocent.resumedByAThreadTask") { session in
    Task.detached {
      started()
      await withCheckedContinuation { continuation in
        Thread.detachNewThread {
          sleep(1000)
          continuation.resume()
        }
      }
      session.count += 2
    }
  }
  session("innocent.fedByAnotherTask") { session in
    let (stream, feed) = AsyncStream<Int>.makeStream()
    Task.detached {
      try? await Task.sleep(for: .seconds(1000))
      feed.finish()
    }
    Task.detached {
      started()
      await session.pump(stream)
      session.count = 2
    }
  }
  session("innocent.fedByItsChildTask") { session in
    Task.detached {
      let (stream, feed) = AsyncStream<Int>.makeStream()
      async let _ = Task.sleep(
        for: .seconds(1000), tolerance: feed.onTermination == nil ? nil : .zero)
      started()
      await session.pump(stream)
    }
  }
  session("innocent.groupTask") { session in
    Task.detached {
      await withTaskGroup(of: Void.self) { group in
        for _ in 0..<10 { group.addTask { await session.pump(AsyncStream { _ in }) } }
        group.addTask { try? await Task.sleep(for: .seconds(1000)) }
        started()
        await group.next()
        group.cancelAll()
      }
    }
  }
  session("innocent.awaitingASleeperTask") { session in
    let sleeper = Task.detached { try? await Task.sleep(for: .seconds(1000)) }
    Task.detached {
      started()
      await sleeper.value
      session.count += 3
    }
  }
  session("innocent.ownedByASourcesOwner") { session in
    let (owner, source) = (Session(), DispatchSource.makeTimerSource())
    source.setEventHandler { session.count += 4 }
    source.schedule(deadline: .now() + 1000)
    source.resume()
    owner.source = source
    Registry.kept.append(owner)
  }
  session("doubtful.selfReleasing") { session in
    session.next = session
    DispatchQueue.global().asyncAfter(deadline: .now() + 1000) { [weak session] in
      session?.next = nil
    }
  }
  do {
    let debouncer = Session()
    let work = DispatchWorkItem { [unowned debouncer] in debouncer.count += 6 }
    DispatchQueue.global().asyncAfter(deadline: .now() + 1000, execute: work)
    work.cancel()
  }
  session("innocent.teacher") { Registry.kept += [$0, Pupil(teacher: $0)] }
  session("innocent.registered") { session in
    Registry.sessions.append(session)
    startTimer(capturing: session)
  }
}
