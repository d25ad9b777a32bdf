import Foundation
import MortalArchive
import TestSupport
import Testing

/// Damages archives at random. Set `MORTAL_FUZZ_SECONDS` for a long run, with new seeds.
@Suite struct FuzzTests {
  private static let seconds = ProcessInfo.processInfo.environment["MORTAL_FUZZ_SECONDS"].flatMap(
    Int.init)

  private static var codedSample: AutoCoded {
    let members: [Any] = [
      Crest(), NSOrderedSet(array: [1, "a"]), NSCountedSet(array: [0.5, 0.5]), Set([Data([1])]),
      ["date": Date(timeIntervalSince1970: 0)], CGPoint(x: 1, y: 2), Decimal(3),
    ]
    return AutoCoded(["next": members, "unread": Player(name: "Ann")])
  }

  @Test(arguments: bothFormats) func `a damaged archive loads or throws, and leaves nothing behind`(
    format: Archive.Format
  ) throws {
    var samples = try [
      Archive.encode(Cell.random(seed: 1, count: 3), format: format),
      Archive.encode(League(teamCount: 2), format: format),
      Archive.encode(UnknownValueTests.New.Basket(), format: format),
      Archive.encode(Self.codedSample, format: format),
    ]
    if Self.seconds != nil {
      samples += Array(repeating: samples, count: 10).joined()
      samples += try Corpus.rows.map { try ArchiveDocument(contentsOf: $0.url).data(as: format) }
        .filter { $0.count < 20_000 }
    }
    let deadline = ContinuousClock.now + .seconds(Self.seconds ?? 0)
    var seed: Int = Self.seconds == nil ? 0 : .random(in: 0..<1 << 60)
    var (tried, opened) = (0, 0)
    let fewest = _isDebugAssertConfiguration() ? 100 : 1000
    while tried < fewest || ContinuousClock.now < deadline {
      var generator = SeededGenerator(seed: seed)
      let data = damage(samples[tried % samples.count], using: &generator)
      try Census.expectAllFreed {
        if let document = try? ArchiveDocument(data: data) {
          opened += 1
          try use(document)
        }
        #expect(Census.alive == 0, "seed \(seed), sample \(tried % samples.count)")
      }
      (seed, tried) = (seed + 1, tried + 1)
    }
    #expect(opened > tried / 20)
    if Self.seconds != nil { print("\(format): \(tried) files, of which \(opened) opened") }
  }

  private func use(_ document: ArchiveDocument) throws {
    var (waiting, seen) = (document.top.map(\.value), Set<Int>())
    while let value = waiting.popLast() {
      guard seen.insert(value.id).inserted, !value.description.isEmpty else { continue }
      waiting += value.elements ?? value.entries?.flatMap { [$0, $1] } ?? value.fields.map(\.value)
    }
    if let xml = try? ArchiveDocument(data: document.data(as: .xml)) {
      // A string with a control character adds the description of `NSString`.
      #expect((0...1).contains(xml.objectCount - document.objectCount))
    }
    #expect(try ArchiveDocument(data: document.data(as: .binary)).classNames == document.classNames)
    var (cell, league) = (
      try? document.root?.decode(Cell.self), try? document.root?.decode(League.self)
    )
    Archive.dismantle(&cell)
    Archive.dismantle(&league)
    _ = try? document.root?.decode([String: [Decimal?]].self)
    try saveAgain(document, as: UnknownValueTests.Old.Basket.self)
    try saveAgain(document, as: AutoCoded.self)
  }

  /// What a model carries from a damaged file must still make a sound one.
  private func saveAgain<Root>(_ document: ArchiveDocument, as type: Root.Type) throws {
    guard let model = try? document.root?.decode(type) else { return }
    defer { Archive.dismantle(model) }
    guard let data = try? Archive.encode(model) else { return }
    Archive.dismantle(try Archive.decode(type, from: data))
  }

  private func damage(_ data: Data, using generator: inout SeededGenerator) -> Data {
    var bytes = Array(data)
    for _ in 0..<Int.random(in: 1...3, using: &generator) where !bytes.isEmpty {
      let (start, other) = (
        Int.random(in: bytes.indices, using: &generator),
        Int.random(in: bytes.indices, using: &generator)
      )
      let length = Int.random(in: 1...40, using: &generator)
      switch Int.random(in: 0..<10, using: &generator) {
      case 0: bytes[start] = .random(in: 0...255, using: &generator)
      case 1: bytes[start] ^= 1 << (length % 8)
      case 2: bytes.removeSubrange(bytes[start...].prefix(length).indices)
      case 3: bytes.insert(contentsOf: bytes[other...].prefix(length), at: start)
      case 4: bytes[max(0, bytes.count - length)] = [0, 1, 8, 0x7f, 0xff][other % 5]
      case 5: bytes[start] = bytes[other]
      default:
        // Changing a reference keeps the file readable, and so reaches the loader.
        let isXML = bytes[0] == UInt8(ascii: "<")
        guard
          let index = bytes[start...].dropLast().firstIndex(where: {
            isXML ? (48...57).contains($0) : $0 == 0x80
          })
        else { break }
        if isXML {
          bytes[index] = UInt8(48 + length % 10)
        } else {
          bytes[index + 1] = UInt8(length)
        }
      }
    }
    return Data(bytes)
  }
}
