import Foundation
import Mortal

/// Runs futures and timers beside tasks and dispatch timers. It must not run on an actor.
enum LibraryBenchmark {
  private final class Owner: Sendable {}

  private static let count = 100_000
  private static let rounds = 11

  @Sendable static func run() async {
    print("\n| Each of 100,000 | Mortal | Peer | Ratio | Target |")
    print("|---|---|---|---|---|")
    await compare("create, observe and resolve; a `Task`", "ns", target: 0.4, futures, tasks)
    await compare("a link of a chain; a chain of tasks", "ns", target: 0.25, futureChain, taskChain)
    await compare(
      "schedule and cancel a timer; `DispatchSourceTimer`", "ns", target: 1,
      { await weakTimers().nanoseconds }, { await dispatchTimers().nanoseconds })
    await compare(
      "a waiting timer; `DispatchSourceTimer`", "bytes", target: 1,
      { await weakTimers().bytes }, { await dispatchTimers().bytes })
  }

  private static func compare(
    _ name: String, _ unit: String, target: Double, _ ours: () async -> Double,
    _ peers: () async -> Double
  ) async {
    var ourResults: [Double] = []
    var peerResults: [Double] = []
    for _ in 0..<rounds {
      // A round that is thrown away clears up what the other side left in the allocator.
      _ = await ours()
      ourResults.append(await ours())
      _ = await peers()
      peerResults.append(await peers())
    }
    let figures = String(
      format: "%.0f \(unit) | %.0f \(unit) | %.2f | %.2f", ourResults.median, peerResults.median,
      ourResults.median / peerResults.median, target)
    print("| \(name) | \(figures) |")
  }

  private static func time(_ body: () async -> Void) async -> Double {
    await ContinuousClock().measure(body) / .nanoseconds(count)
  }

  private static func futures() async -> Double {
    await time {
      for number in 0..<count {
        let promise = Promise<Int>()
        promise.future.onSuccess { precondition($0 == number) }
        promise.succeed(number)
      }
    }
  }

  private static func tasks() async -> Double {
    await time {
      for number in 0..<count {
        let value = await Task { number }.value
        precondition(value == number)
      }
    }
  }

  private static func futureChain() async -> Double {
    await time {
      let promise = Promise<Int>()
      var last = promise.future
      for _ in 0..<count { last = last.map { $0 + 1 } }
      promise.succeed(0)
      precondition((try? last.result?.get()) == count)
    }
  }

  /// Like the futures, every link is in place before the first gets its value.
  private static func taskChain() async -> Double {
    await time {
      let (stream, start) = AsyncStream<Int>.makeStream()
      var last = Task { await stream.first { _ in true } ?? 0 }
      for _ in 0..<count { last = Task { [last] in await last.value + 1 } }
      start.yield(0)
      let value = await last.value
      precondition(value == count)
    }
  }

  private static func weakTimers() async -> (nanoseconds: Double, bytes: Double) {
    await timers(
      start: { owner, seconds in
        WeakTimer.repeating(every: .seconds(seconds), owner: owner) { _ in fatalError("too soon") }
      }, stop: { $0.stop() })
  }

  private static func dispatchTimers() async -> (nanoseconds: Double, bytes: Double) {
    await timers(
      start: { owner, seconds in
        let timer = DispatchSource.makeTimerSource()
        timer.schedule(deadline: .now() + .seconds(seconds), repeating: .seconds(seconds))
        timer.setEventHandler { [weak owner] in precondition(owner == nil, "too soon") }
        timer.activate()
        return timer
      }, stop: { $0.cancel() })
  }

  /// Dispatch does part of its work on another thread, so this counts the whole process's CPU time.
  private static func timers<Handle>(start: (Owner, Int) -> Handle, stop: (Handle) -> Void) async
    -> (nanoseconds: Double, bytes: Double)
  {
    let owner = Owner()
    var handles: [Handle] = []
    handles.reserveCapacity(count)
    let cpuBefore = clock()
    let bytesBefore = allocatedBytes()
    for index in 0..<count { handles.append(start(owner, 1000 + index * 7919 % count)) }
    try? await Task.sleep(for: .milliseconds(100))
    let bytes = allocatedBytes() - bytesBefore
    for handle in handles { stop(handle) }
    handles = []
    try? await Task.sleep(for: .milliseconds(100))
    withExtendedLifetime(owner) {}
    return (Double(clock() - cpuBefore) * 1000 / Double(count), Double(bytes) / Double(count))
  }

  /// What glibc has handed out, from its heaps and in mappings of their own.
  private static func allocatedBytes() -> Int {
    #if os(Linux)
      let report = UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>.allocate(capacity: 1)
      var size = 0
      let stream = open_memstream(report, &size)
      let mallocInfo = unsafeBitCast(
        dlsym(nil, "malloc_info"),
        to: (@convention(c) (Int32, UnsafeMutablePointer<FILE>?) -> Int32).self)
      _ = mallocInfo(0, stream)
      fclose(stream)
      defer {
        free(report.pointee)
        report.deallocate()
      }
      let totals = String(cString: report.pointee!).components(separatedBy: "</heap>").last ?? ""
      func total(_ type: String) -> Int {
        let line = totals.split(separator: "\n").first { $0.contains("type=\"\(type)\"") }
        return line?.firstMatch(of: /size="(\d+)"/).flatMap { Int($0.1) } ?? 0
      }
      return total("current") + total("mmap") - total("fast") - total("rest")
    #else
      return Int(mstats().bytes_used)
    #endif
  }
}
