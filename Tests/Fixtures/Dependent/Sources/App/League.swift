import Foundation
import MortalArchive

@Archivable final class Team {
  var games: [Game] = []
  weak var league: League?
  var prestige = 50
}

@Archivable final class Game {
  var home: Team?
}

@Archivable final class League {
  var teams = [Team()]
  var year = 2026
}

func save(to url: URL) throws {
  let league = League()
  try Archive.save(league, to: url)
  let saved = try Archive.load(League.self, from: url)

  let data = try Archive.encode(league)
  let copy = try Archive.decode(League.self, from: data)
  print(saved.year, copy.year)
  free(copy)
}

func saveInBackground(to url: URL) async throws {
  let league = League()
  let store = try ArchiveStore(League.self, at: url)
  let timings = try await store.save(league)
  let saved = try await store.load()

  let save = try store.beginSaving(league)
  league.year += 1
  _ = try await save.value
  try store.flush()
  print(timings.total > .zero, saved.year, try await store.load().year)
}

func free(_ model: League) {
  var league: League? = model
  Archive.release(&league)
  Archive.dismantle(&league)
}

func read(_ url: URL) throws {
  let document = try ArchiveDocument(contentsOf: url)
  let team = document.root?["teams"]?[0]
  print(team?.className ?? "", team?["prestige"]?.int ?? 0)
  let games = try team?["games"]?.decode([Game].self)
  print(games?.count ?? -1)
}

func unarchive(_ data: Data) async throws {
  let worker = try BigStackWorker(stackSize: 64 << 20)
  let root = try await worker.run { try NSKeyedUnarchiver.unarchiveTopLevelObjectWithData(data) }

  actor Importer {
    private let worker: BigStackWorker
    init() throws { worker = try BigStackWorker() }
    nonisolated var unownedExecutor: UnownedSerialExecutor { worker.asUnownedSerialExecutor() }
  }
  _ = try Importer()
  print(root ?? "")
}

@Archivable @RetiredKeys("password") final class Account {
  var name = ""
  var plan = Plan.free
}

@Archivable enum Plan {
  case free, paid
  @ArchiveFallback case unknown
}

@Archivable @BoxedNumbers final class Record {
  var year = 0
  var holder: Player?
  var history = NSMutableArray()
}

final class Player: NSObject, NSCoding {
  init?(coder: NSCoder) {}
  func encode(with coder: NSCoder) {}
}
