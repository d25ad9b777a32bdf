import Foundation
import MortalArchive
import Testing

@Suite struct WorkerTests {
  /// Takes over 16 MB of stack, which is more than any thread has by default.
  private static func recurse(_ depth: Int = 4096) -> Int {
    var page = InlineArray<512, Int>(repeating: depth)
    return withUnsafeMutablePointer(to: &page) { page in
      depth == 0
        ? 0
        : recurse(depth - 1)
          + (strlen(UnsafeRawPointer(page).assumingMemoryBound(to: CChar.self)) < 8 ? 1 : 0)
    }
  }

  /// A stream that ends when the calling thread does.
  private static func endOfThread() -> AsyncStream<Never> {
    typealias End = AsyncStream<Never>.Continuation
    let (stream, continuation) = AsyncStream.makeStream(of: Never.self)
    let end = UnsafeMutablePointer<End>.allocate(capacity: 1)
    end.initialize(to: continuation)
    var key = pthread_key_t()
    pthread_key_create(&key) { end in
      end?.assumingMemoryBound(to: End.self).move().finish()
      end?.deallocate()
    }
    pthread_setspecific(key, end)
    return stream
  }

  @Test func `a job returns its value or throws its error`() async throws {
    let worker = try BigStackWorker(stackSize: 128 << 20)
    #expect(try await worker.run { Self.recurse() } == 4096)
    #expect(try await worker.run { Branch.chain(depth: 3) }.last.number == 2)
    await #expect(throws: CancellationError.self) {
      try await worker.run { throw CancellationError() }
    }
  }

  actor Parser {
    private let worker: BigStackWorker
    private(set) var threads = Set<pthread_t>()

    init() throws { worker = try BigStackWorker(stackSize: 128 << 20) }

    nonisolated var unownedExecutor: UnownedSerialExecutor { worker.asUnownedSerialExecutor() }

    func parse() async -> Int {
      await Task.yield()
      worker.checkIsolated()
      threads.insert(pthread_self())
      return recurse()
    }

    func watchThread() -> AsyncStream<Never> { endOfThread() }
  }

  @Test(.timeLimit(.minutes(10)))
  func `an actor runs on the worker, whose thread ends when it is released`() async throws {
    var parser: Parser? = try Parser()
    await withTaskGroup { group in
      for _ in 0..<10 { group.addTask { [parser] in #expect(await parser?.parse() == 4096) } }
    }
    #expect(await parser?.threads.count == 1)
    let end = try #require(await parser?.watchThread())
    parser = nil
    for await _ in end {}
    #expect(!Task.isCancelled, "the thread did not end")
  }

  @Test(arguments: [0, -1, 1 << 61, Int.max]) func `a stack that cannot be had is an error`(
    size: Int
  ) throws {
    #expect(try failure { try BigStackWorker(stackSize: size) }.message.contains("\(size) bytes"))
  }
}
