import MortalArchive

// Last year's program called a team a school, and did not count its wins.
let oldFile = URL(filePath: #filePath).deletingLastPathComponent().appending(
  path: "league-2025.xml")
var league: League? = try Archive.load(League.self, from: oldFile)
for team in league?.teams ?? [] {
  let record = "won \(team.wins) of \(team.games.count)"
  print("\(team.name): \(record), strength \(team.strengthOfSchedule), prestige \(team.prestige)")
}

let newFile = FileManager.default.temporaryDirectory.appending(path: "league-\(UUID()).archive")
let store = try ArchiveStore(League?.self, at: newFile)
league?.year += 1
try await store.save(league)

var copy = try await store.load()
print("Saved and loaded the season of \(copy?.year ?? 0)")
try FileManager.default.removeItem(at: newFile)

// Teams and games own each other, so releasing the league alone would leak them.
Archive.dismantle(&league)
Archive.dismantle(&copy)
