import Foundation
import MortalArchive
import Testing

/// A class that both Foundation and Mortal can archive.
@Archivable final class Stop: NSObject, NSCoding {
  var name = ""
  var minutes = 0
  var share = 0.0
  var isOpen = false
  var next: [Stop] = []

  override init() {}

  init?(coder: NSCoder) {
    name = coder.decodeObject(forKey: "name") as? String ?? "?"
    (minutes, share) = (coder.decodeInteger(forKey: "minutes"), coder.decodeDouble(forKey: "share"))
    isOpen = coder.decodeBool(forKey: "isOpen")
    next = coder.decodeObject(forKey: "next") as? [Stop] ?? []
  }

  func encode(with coder: NSCoder) {
    coder.encode(name, forKey: "name")
    coder.encode(minutes, forKey: "minutes")
    coder.encode(share, forKey: "share")
    coder.encode(isOpen, forKey: "isOpen")
    coder.encode(next, forKey: "next")
  }

  static func line(_ count: Int) -> [Stop] {
    let stops = (0..<count).map { _ in Stop() }
    for (number, stop) in stops.enumerated() {
      (stop.name, stop.minutes, stop.share, stop.isOpen) = (
        "é\(number)", -number, Double(number) / 4, number == 1
      )
      stop.next = Array(stops[(number + 1)...].prefix(1))
    }
    return stops
  }

  var summary: [String] {
    sequence(first: self, next: \.next.first).prefix(5000).map {
      "\($0.name) \($0.minutes) \($0.share) \($0.isOpen)"
    }
  }
}

@Suite struct FoundationTests {
  private static func unarchive(_ data: Data) throws -> Any? {
    let unarchiver = try NSKeyedUnarchiver(forReadingFrom: data)
    unarchiver.requiresSecureCoding = false
    return unarchiver.decodeObject(forKey: NSKeyedArchiveRootObjectKey)
  }

  private func archive(_ root: Any, format: Archive.Format) -> Data {
    let archiver = NSKeyedArchiver(requiringSecureCoding: false)
    archiver.outputFormat = format == .xml ? .xml : .binary
    archiver.encode(root, forKey: NSKeyedArchiveRootObjectKey)
    return archiver.encodedData
  }

  @Test(arguments: bothFormats) func `Foundation reads our archives`(format: Archive.Format) throws
  {
    func expectRead<Value: Equatable>(_ value: Value) throws {
      #expect(try Self.unarchive(Archive.encode([value], format: format)) as? [Value] == [value])
    }
    let stops = Stop.line(3)
    #expect(
      (try Self.unarchive(Archive.encode(stops[0], format: format)) as? Stop)?.summary
        == stops[0].summary)
    try expectRead(["a": [1, -2], "b": []])
    try expectRead(Set([0.5, 2]))
    try expectRead(["$null", "🏈"])
    let bell = try Self.unarchive(Archive.encode("bell\u{7}", format: format)) as? String
    #expect(bell == (format == .xml ? "bell\u{fffd}" : "bell\u{7}"))
    try expectRead(Date())
    try expectRead(UUID())
    try expectRead(Data([1, 2]))
    try expectRead(URL(filePath: "/a b"))
  }

  @Test(arguments: bothFormats) func `we read Foundation's archives, with cycles too`(
    format: Archive.Format
  ) throws {
    func expectRead<Value: Equatable>(_ value: Value) throws {
      #expect(try Archive.decode([Value].self, from: archive([value], format: format)) == [value])
    }
    let stops = Stop.line(3)
    stops[2].next = [stops[0]]
    let copy = try Archive.decode(Stop.self, from: archive(stops[0], format: format))
    #expect(copy.summary == stops[0].summary && copy.next[0].next[0].next[0] === copy)
    try expectRead(["a": [1, -2], "b": []])
    try expectRead(Set(["x", "🏈"]))
    try expectRead(Date(timeIntervalSince1970: 1.5))
    try expectRead(UUID())
    try expectRead(Data([1, 2]))
    try expectRead(#require(URL(string: "https://example.com/a")))
  }

  /// The length of a line of 2,000 stops, as `NSKeyedUnarchiver` reads it on a stack of some size.
  private static func unarchiveLongLine(stackSize: Int) async throws -> Int? {
    var stops: [Stop]? = Stop.line(2000)
    let data = try Archive.encode(stops?[0])
    Archive.release(&stops)
    return try await BigStackWorker(stackSize: stackSize).run {
      (try unarchive(data) as? Stop)?.summary.count
    }
  }

  @Test func `the worker cures the overflow of NSKeyedUnarchiver`() async throws {
    await #expect(processExitsWith: .signal(SIGSEGV)) {
      _ = try await Self.unarchiveLongLine(stackSize: 512 << 10)
    }
    #expect(try await Self.unarchiveLongLine(stackSize: 64 << 20) == 2000)
  }
}
