import Foundation
import MortalArchive
import TestSupport
import Testing

/// These also run under ThreadSanitizer. Set `MORTAL_SEEDS` for a long run.
@Suite struct SaveOrderTests {
  /// Saves and loads one file in every way and under two names, as a seed decides.
  private struct Mix {
    private let names: [URL]
    private let stores: [ArchiveStore<[Int]>]
    private var generator: SeededGenerator
    private var revision = 0

    init(seed: Int, url: URL) throws {
      let link = url.appendingPathExtension("link")
      try FileManager.default.createSymbolicLink(at: link, withDestinationURL: url)
      names = [url, link]
      stores = try names.map { try ArchiveStore(at: $0) }
      generator = SeededGenerator(seed: seed)
    }

    /// Saves the revisions up to `last`, and checks that each load sees the newest.
    mutating func run(upTo last: Int) async throws {
      while revision < last {
        let name = names[generator.number(below: 2)]
        let store = stores[generator.number(below: 2)]
        switch generator.number(below: revision == 0 ? 6 : 9) {
        case 0: try Archive.save(nextModel(), to: name)
        case 1: try await store.save(nextModel())
        case 2: _ = try ArchiveStore(at: name).beginSaving(nextModel())
        case 3, 4, 5: _ = try store.beginSaving(nextModel())
        case 6: #expect(try Archive.load([Int].self, from: name).first == revision)
        case 7: #expect(try await store.load().first == revision)
        default:
          try store.flush()
          let onDisk = try Archive.decode([Int].self, from: Data(contentsOf: name))
          #expect(onDisk.first == revision)
        }
      }
    }

    /// The sizes differ, so that a later save would often overtake an earlier one if it could.
    private mutating func nextModel() -> [Int] {
      revision += 1
      return Array(repeating: revision, count: generator.number(below: 2) == 0 ? 1 : 2000)
    }
  }

  private let folder = Workspace.newFolder()
  private var url: URL { folder.appending(path: "diary") }

  @Test(arguments: seeds(8)) func `a mix of saves and loads ends with the last save`(seed: Int)
    async throws
  {
    var mix = try Mix(seed: seed, url: url)
    try await mix.run(upTo: 20)
    #expect(try Archive.load([Int].self, from: url).first == 20)
  }

  @Test(arguments: seeds(6)) func `an exit finishes the saves that were begun`(seed: Int)
    async throws
  {
    await #expect(processExitsWith: .success) { [seed = seed as Int, url = url as URL] in
      var mix = try Mix(seed: seed, url: url)
      try await mix.run(upTo: 10 + seed % 10)
      exit(0)
    }
    #expect(try Archive.load([Int].self, from: url).first == 10 + seed % 10)
  }

  @Test func `each of many threads sees its own save or a later one`() async throws {
    let shared = try ArchiveStore([Int].self, at: url)
    let url = url
    try await withThrowingTaskGroup { group in
      for writer in 0..<4 {
        group.addTask {
          for revision in 1...10 {
            if writer.isMultiple(of: 2) {
              _ = try shared.beginSaving([writer, revision])
            } else {
              try Archive.save([writer, revision], to: url)
            }
            let seen = try await shared.load()
            #expect(seen[0] != writer || seen[1] == revision)
          }
        }
      }
      try await group.waitForAll()
    }
    #expect(try Archive.load([Int].self, from: url)[1] == 10)
  }

  @Test func `a failure that nobody awaits is thrown by flush, and written to standard error`()
    async throws
  {
    let url = folder.appending(path: "no/file")
    let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
      [url = url as URL] in
      let store = try ArchiveStore(Int.self, at: url)
      _ = try store.beginSaving(1)
      #expect(try failure { try store.flush() }.code == .fileSystem)
      try store.flush()
      _ = try store.beginSaving(2)
      exit(0)
    }
    let errors = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
    #expect(errors.ranges(of: "failed: \(url.path): cannot save").count == 2)
  }

  /// Changes the file as another process would, without this one's queue.
  private func writeFromOutside(_ number: Int) throws { try Archive.encode(number).write(to: url) }

  @Test func `a store does not overwrite another process's change unless it is told to`()
    async throws
  {
    let store = try ArchiveStore(Int.self, at: url)
    try await store.save(1)
    await #expect(processExitsWith: .success) { [url = url as URL] in try Archive.save(2, to: url) }
    let error = await #expect(throws: ArchiveError.self) { try await store.save(3) }
    #expect(error?.code == .conflict)
    #expect(try Archive.load(Int.self, from: url) == 2)
    #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path) == ["diary"])

    #expect(try await store.load() == 2)
    try await store.save(4)
    try writeFromOutside(5)
    try await store.save(6, overwritingChanges: true)
    #expect(try Archive.load(Int.self, from: url) == 6)
  }

  @Test func `a file that appears is a change, and one that is rewritten or deleted is not`()
    async throws
  {
    let store = try ArchiveStore(Int.self, at: url)
    await #expect(throws: ArchiveError.self) { try await store.load() }
    try writeFromOutside(1)
    #expect(await #expect(throws: ArchiveError.self) { try await store.save(2) }?.code == .conflict)

    _ = try await store.load()
    try writeFromOutside(1)
    try await store.save(3)
    try FileManager.default.removeItem(at: url)
    try await store.save(4)
    #expect(try await store.load() == 4)
  }

  @Archivable final class Resaving {
    var url: URL?

    func didLoad(_ context: LoadContext) throws {
      if let url { try Archive.save(Resaving(), to: url) }
    }
  }

  @Test func `a hook may save the file that is being loaded`() async throws {
    let model = Resaving()
    model.url = url
    let store = try ArchiveStore(Resaving.self, at: url)
    try await store.save(model)
    #expect(try await store.load().url == url)
    #expect(try await store.load().url == nil)
  }
}
