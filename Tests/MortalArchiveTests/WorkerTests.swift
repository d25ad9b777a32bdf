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

  private static func threadFolder() -> String {
    URL(filePath: "/proc/thread-self").resolvingSymlinksInPath().path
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
    private(set) var threads = Set<String>()

    init() throws { worker = try BigStackWorker(stackSize: 128 << 20) }

    nonisolated var unownedExecutor: UnownedSerialExecutor { worker.asUnownedSerialExecutor() }

    func parse() async -> Int {
      await Task.yield()
      worker.checkIsolated()
      threads.insert(threadFolder())
      return recurse()
    }
  }

  @Test func `an actor runs on the worker, whose thread ends when it is released`() async throws {
    var parser: Parser? = try Parser()
    await withTaskGroup { group in
      for _ in 0..<10 { group.addTask { [parser] in #expect(await parser?.parse() == 4096) } }
    }
    let threads = await parser?.threads ?? []
    let thread = try #require(threads.count == 1 ? threads.first : nil)
    #expect(FileManager.default.fileExists(atPath: thread))
    parser = nil
    for _ in 0..<6000 where FileManager.default.fileExists(atPath: thread) {
      try await Task.sleep(for: .milliseconds(10))
    }
    #expect(!FileManager.default.fileExists(atPath: thread))
  }

  @Test(arguments: [0, -1, 1 << 61, Int.max]) func `a stack that cannot be had is an error`(
    size: Int
  ) throws {
    #expect(try failure { try BigStackWorker(stackSize: size) }.message.contains("\(size) bytes"))
  }
}
