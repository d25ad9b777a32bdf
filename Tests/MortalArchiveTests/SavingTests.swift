import Foundation
import MortalArchive
import TestSupport
import Testing

@Suite struct SavingTests {
  private let folder = Workspace.newFolder()
  private var url: URL { folder.appending(path: "league é.archive") }
  private var names: [String] {
    (try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? []
  }

  @Test func `a save replaces the file, and keeps its permissions and links`() throws {
    let link = folder.appending(path: "link")
    try Archive.save([1], to: url)
    chmod(url.path, 0o640)
    try FileManager.default.createSymbolicLink(at: link, withDestinationURL: url)
    try Archive.save([2], to: link, format: .xml)
    #expect(try Archive.load([Int].self, from: url) == [2] && names.count == 2)
    #expect(
      try FileManager.default.attributesOfItem(atPath: url.path)[.posixPermissions] as? Int == 0o640
    )
  }

  @Test func `errors name the file`() throws {
    let missing = try failure { try Archive.load(Int.self, from: url) }
    #expect(missing.code == .noSuchFile && missing.file == url.path)
    try Archive.save(["a"], to: url)
    #expect(
      try failure { try Archive.load([Int].self, from: url) }.description
        == "\(url.path): [0]: expected Int, found a string")
    #expect(try failure { try Archive.save(1, to: folder) }.message.contains("is a directory"))
    #expect(
      try failure { try Archive.save(1, to: folder.appending(path: "no/file")) }.message.contains(
        "folder does not exist"))
  }

  @Test func `a save that fails leaves the old file, and nothing else`() async throws {
    try Archive.save("old", to: url)
    await #expect(processExitsWith: .success) { [url = url as URL] in
      var limit = rlimit(rlim_cur: 50_000, rlim_max: 50_000)
      signal(SIGXFSZ, SIG_IGN)
      setrlimit(Int32(RLIMIT_FSIZE.rawValue), &limit)
      let full = try failure { try Archive.save(Data(count: 100_000), to: url) }
      #expect(full.message.contains("file too large"))

      chmod(url.path, 0o444)
      if getuid() == 0 { #expect(setuid(65_534) == 0) }
      let denied = try failure { try Archive.save("new", to: url) }
      #expect(denied.message.contains("permission denied"))
    }
    #expect(try Archive.load(String.self, from: url) == "old" && names.count == 1)
  }

  @Test func `a process that is killed while saving never loses the file`() async throws {
    for round in 1...12 {
      await #expect(processExitsWith: .signal(SIGKILL)) {
        [url = url as URL, round = round as Int] in
        try Archive.save(Data(count: 2 << 20), to: url)
        Thread.detachNewThread {
          usleep(UInt32(round * 3700))
          kill(getpid(), SIGKILL)
        }
        for fill in 1... {
          try Archive.save(Data(repeating: UInt8(fill % 256), count: 2 << 20), to: url)
        }
      }
      let data = try Archive.load(Data.self, from: url)
      #expect(data == Data(repeating: data[0], count: 2 << 20))
    }
  }

  @Test @MainActor func `a store keeps the order of calls, and copies the model at the call`()
    async throws
  {
    let (store, branch) = (try ArchiveStore(Branch.self, at: url), Branch())
    let saves = try (1...10).map { number in
      branch.number = number
      return try store.beginSaving(branch)
    }
    branch.number = 0
    saves[9].cancel()
    let (loaded, timings) = try await store.loadWithTimings()
    #expect(loaded.number == 10 && timings.building > .zero && timings.total > timings.parsing)
    let last = try await saves[9].value
    #expect(last.writing > .zero && last.total > last.encoding)
    try await store.save(branch)
    #expect(try await store.load().number == 0)
  }

  @Archivable final class Witness {
    @NotArchived var thread = pthread_t()

    func didLoad(_ context: LoadContext) { thread = pthread_self() }
  }

  @Archivable @MainActor final class Window {
    var title = ""

    func didLoad(_ context: LoadContext) {
      MainActor.assertIsolated()
      title += " loaded"
    }
  }

  @Test @MainActor func `a store builds off the caller's actor, unless the classes belong to it`()
    async throws
  {
    let store = try ArchiveStore(Witness.self, at: url)
    try await store.save(Witness())
    #expect(try await store.load().thread != pthread_self())

    let isolated = try ArchiveStore([Window].self, at: url)
    try await isolated.save([Window()])
    #expect(try await isolated.load().map(\.title) == [" loaded"])
  }

  @Test func `a save outlives its store, and its failure is reported`() async throws {
    let save = try ArchiveStore(at: url).beginSaving(5)
    _ = try await save.value
    #expect(try Archive.load(Int.self, from: url) == 5)
    let store = try ArchiveStore(Int.self, at: folder.appending(path: "no/file"))
    #expect(
      await #expect(throws: ArchiveError.self) { try await store.save(1) }?.code == .fileSystem)
    #expect(
      await #expect(throws: ArchiveError.self) { try await store.load() }?.code == .noSuchFile)
  }
}
