import Foundation

/// Looks into a running process of a million objects, beside a plain read of its memory.
enum PauseBenchmark {
  private struct Census: Decodable {
    struct Program: Decodable { let pauseMilliseconds: Double }

    let memory: [String: Int]
    let programs: [Program]
  }

  @Sendable static func run() throws {
    let mortal = try Workload.mortal()
    let load = try Workload.load()
    let workload = try WaitingWorkload(load, objects: 1_000_000)
    defer { withExtendedLifetime(workload) {} }
    let id = workload.id
    var pauses: [Double] = []
    var reads: [Double] = []
    var heap = 0
    for _ in 0..<11 {
      let text = try Measurement.require([mortal, "census", "\(id)", "--format", "json"])
      let census = try JSONDecoder().decode(Census.self, from: Data(text.utf8))
      pauses.append(census.programs[0].pauseMilliseconds)
      reads.append(try plainRead(of: workload))
      heap = census.memory["swiftObjects", default: 0] + census.memory["otherBlocks", default: 0]
    }
    let file = load + ".snapshot"
    try Measurement.require([mortal, "snapshot", "\(id)", "--output", file])
    let pause = pauses.median
    let read = reads.median
    let size = Double(try Data(contentsOf: URL(filePath: file)).count) / 1_048_576
    let whole = Double(heap) / 1_048_576
    print(
      "\n| A running process of a million objects | Mortal | Peer | Ratio | Target |\n|---|---|---|---|---|"
    )
    print(
      String(
        format: "| the pause; a plain read | %.0f ms | %.0f ms | %.2f | 1.50 |", pause, read,
        pause / read))
    print(
      String(
        format: "| the snapshot; the live heap | %.1f MB | %.1f MB | %.2f | 0.25 |", size, whole,
        size / whole))
  }

  /// The milliseconds that one thread takes to copy each writable mapping into fresh memory.
  private static func plainRead(of workload: WaitingWorkload) throws -> Double {
    let ranges = try workload.text(of: "maps").matches(of: /(\w+)-(\w+) rw/)
      .compactMap {
        [UInt($0.1, radix: 16), UInt($0.2, radix: 16)] as? [UInt]
      }
    var time = Duration.zero
    for range in ranges {
      let count = Int(range[1] - range[0])
      let buffer = mmap(nil, count, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0)
      defer { munmap(buffer, count) }
      time += ContinuousClock().measure {
        var local = iovec(iov_base: buffer, iov_len: count)
        var remote = iovec(iov_base: UnsafeMutableRawPointer(bitPattern: range[0]), iov_len: count)
        precondition(readProcessMemory(workload.id, &local, 1, &remote, 1, 0) == count)
      }
    }
    return time / .milliseconds(1)
  }

  private typealias ProcessVMRead =
    @convention(c) (pid_t, UnsafePointer<iovec>, UInt, UnsafePointer<iovec>, UInt, UInt) -> Int

  /// Swift's `Glibc` module does not declare this GNU function.
  private static let readProcessMemory = unsafeBitCast(
    dlsym(nil, "process_vm_readv"), to: ProcessVMRead.self)
}
