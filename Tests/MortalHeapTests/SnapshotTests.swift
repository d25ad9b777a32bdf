import Foundation
import MortalLinux
import MortalReport
import TestSupport
import Testing

@testable import MortalHeap
@testable import MortalHeapGraph

/// Damages files at random. Set `MORTAL_FUZZ_SECONDS` for a long run with new seeds, and
/// `MORTAL_FUZZ_CORE` to a core file of a Swift program, which is changed and then put back.
@Suite struct SnapshotTests {
  private static let environment = ProcessInfo.processInfo.environment
  private static let seconds = environment["MORTAL_FUZZ_SECONDS"].flatMap(Int.init)

  private let stored: [UInt8]

  init() throws {
    stored = try Self.fixture("version-3")
  }

  private static func fixture(_ name: String) throws -> [UInt8] {
    Array(
      try Data(
        contentsOf: Workspace.package.appending(path: "Tests/Fixtures/Snapshots/\(name).snapshot")))
  }

  /// Returns how many rounds gave a heap.
  private func fuzz(rounds: Int, _ round: (inout SeededGenerator) throws -> HeapSnapshot?) rethrows
    -> Int
  {
    let deadline = ContinuousClock.now + .seconds(Self.seconds ?? 0)
    var random = SeededGenerator(seed: Self.seconds == nil ? 1 : .random(in: 0..<1 << 60))
    var tried = 0
    var opened = 0
    while tried < rounds || ContinuousClock.now < deadline {
      tried += 1
      guard let snapshot = try round(&random) else { continue }
      opened += 1
      _ = HeapAnalysis(leaksIn: snapshot, withAddresses: true).findings.map(\.message)
      _ = HeapAnalysis(whyAlive: "Session", in: snapshot, withAddresses: true)
      _ = Census(of: snapshot)
    }
    if Self.seconds != nil { print("\(tried) files, of which \(opened) opened") }
    return opened
  }

  @Test func `a snapshot of a snapshot is the same file`() throws {
    #expect(try HeapSnapshot(bytes: stored).bytes == stored)
  }

  @Test func `version 2 of the same heap becomes the same file`() throws {
    #expect(try HeapSnapshot(bytes: Self.fixture("version-2")).bytes == stored)
  }

  @Test func `every kind of root survives the file`() throws {
    var heap = HeapSketch()
    let roots = RootSamples.all.map(\.root)
    for root in roots { _ = heap.root(root) }
    let opened = try HeapSnapshot(bytes: heap.snapshot.bytes).graph
    #expect(opened.tracingRoots.map(opened.root(at:)) == roots)
  }

  @Test(arguments: RootSamples.all.filter(\.isInVersion1))
  func `a root is recovered from the title that version 1 stored`(sample: RootSamples.Sample) {
    let stored = SnapshotMigration.TitledRoot(
      kind: sample.root.kind, title: sample.title,
      shortTitle: sample.title.replacing(/(App|Swift)\./, with: ""),
      traits: [], site: sample.root.site)
    #expect(stored.root == sample.root)
  }

  @Test func `any change of a byte is noticed`() {
    for index in stride(from: 0, to: stored.count, by: 97) {
      var bytes = stored
      bytes[index] ^= 4
      #expect(throws: SnapshotError.self) { try HeapSnapshot(bytes: bytes) }
    }
  }

  @Test func `damage that passes the checksum is refused or analysed`() {
    let opened = fuzz(rounds: 40) { random in
      var bytes = Array(stored.dropLast(8))
      for _ in 0...random.number(below: 3) {
        bytes[random.number(below: bytes.count)] = UInt8(
          random.number(below: [4, 40, 256][random.number(below: 3)]))
      }
      return try? HeapSnapshot(
        bytes: bytes + withUnsafeBytes(of: SnapshotFormat.checksum(of: bytes[...]), Array.init))
    }
    #expect(opened > 0)
  }

  @Test(.enabled(if: environment["MORTAL_FUZZ_CORE"] != nil))
  func `a damaged core is refused or analysed`() throws {
    let path = try #require(Self.environment["MORTAL_FUZZ_CORE"])
    let file = try FileHandle(forUpdating: URL(filePath: path))
    let size = Int(try file.seekToEnd())
    let opened = fuzz(rounds: 10) { random in
      // The headers are at the start, and the notes at the start or at the end.
      let offsets = (0...random.number(below: 6)).map { _ in
        [
          random.number(below: 8000), random.number(below: 60_000),
          size - 1 - random.number(below: 60_000),
        ][random.number(below: 3)]
      }
      var originals: [UInt8] = []
      for offset in offsets {
        var old = UInt8(0)
        var new = UInt8(random.number(below: 256))
        pread(file.fileDescriptor, &old, 1, offset)
        pwrite(file.fileDescriptor, &new, 1, offset)
        originals.append(old)
      }
      defer {
        for (offset, byte) in zip(offsets, originals).reversed() {
          pwrite(file.fileDescriptor, [byte], 1, offset)
        }
      }
      return try? HeapSnapshot(bytes: HeapSnapshot(of: CoreFile.process(at: path)).bytes)
    }
    #expect(opened > 0)
  }
}
