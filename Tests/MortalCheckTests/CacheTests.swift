import Foundation
import TestSupport
import Testing

@testable import MortalCheck

@Suite struct CacheTests {
  private let cache = Workspace.newFolder()
  private let source = Array(leak(in: "A").utf8)

  private func entries() throws -> [URL] {
    try FileManager.default.contentsOfDirectory(at: cache, includingPropertiesForKeys: nil)
  }

  @Test func anUnchangedFileIsNotParsedAgainAndAChangedOneIs() throws {
    let folder = try Workspace.newFolder(with: ["A.swift": leak(in: "A")])
    let file = try SourceFinder(paths: [folder.path], configuration: Configuration()).sources[0]
    let reader = SourceReader(cache: try FactCache(folder: cache.path))
    #expect(!reader.read(file).wasCached)
    #expect(reader.read(file).wasCached)
    #expect(try check(folder: folder, cache: cache).owners == ["A"])
    try Data(leak(in: "B").utf8).write(to: URL(filePath: file.path))
    #expect(try check(folder: folder, cache: cache).owners == ["B"])
  }

  @Test func anotherBuildsEntryIsAMiss() throws {
    let name = FactCache.entryName(for: Digest(of: source[...]), kind: .swift)
    let old = try FactCache(folder: cache.path, stamp: [1])
    let new = try FactCache(folder: cache.path, stamp: [2])
    try old.store(SourceReader.facts(of: source, kind: .swift), named: name)
    #expect(old.facts(named: name)?.types.count == 1)
    #expect(new.facts(named: name) == nil)
  }

  @Test func aDamagedEntryIsRebuilt() throws {
    let folder = try Workspace.newFolder(with: ["A.swift": leak(in: "A")])
    let expected = try check(folder: folder, cache: cache).lines
    let entry = try #require(try entries().first)
    let bytes = try Data(contentsOf: entry)
    for offset in stride(from: 0, to: bytes.count, by: 61) {
      var flipped = bytes
      flipped[offset] ^= 0x10
      for damaged in [flipped, bytes.prefix(offset)] {
        try damaged.write(to: entry)
        #expect(try check(folder: folder, cache: cache).lines == expected)
        #expect(try FactCache(folder: cache.path).facts(named: entry.lastPathComponent) != nil)
      }
    }
  }

  @Test func onlyOldEntriesAreRemoved() throws {
    let folder = try Workspace.newFolder(with: ["A.swift": leak(in: "A")])
    for name in ["s1-2.facts", "mine.facts", "s3-4.facts"] {
      let date = name == "s3-4.facts" ? Date() : Date(timeIntervalSinceNow: -40 * 24 * 60 * 60)
      try Data().write(to: cache.appending(path: name))
      try FileManager.default.setAttributes(
        [.modificationDate: date], ofItemAtPath: cache.appending(path: name).path)
    }
    _ = try check(folder: folder, cache: cache)
    let kept = [
      FactCache.entryName(for: Digest(of: source[...]), kind: .swift), "mine.facts", "s3-4.facts",
    ]
    #expect(Set(try entries().map(\.lastPathComponent)) == Set(kept))
  }

  @Test func aCacheThatCannotBeWrittenIsOnlyANote() throws {
    let folder = try Workspace.newFolder(with: ["A.swift": leak(in: "A")])
    let outcome = try check(folder: folder, cache: folder.appending(path: "A.swift"))
    #expect(outcome.owners == ["A"])
    #expect(outcome.notes.first?.contains("not a directory") == true)
  }
}
