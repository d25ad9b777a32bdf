import MortalArchive

@Archivable final class League {
  var year: Int
  var teams: [Team] = []

  init(year: Int) { self.year = year }
}

@Archivable(formerly: "School") final class Team {
  @ArchiveKey(formerly: "title") let name: String
  weak var league: League?
  var games: [Game] = []
  var prestige = 50
  var wins = 0
  var strengthOfSchedule = 0
  @NotArchived var onWin: (() -> Void)?

  init(name: String) { self.name = name }

  func didLoad(_ context: LoadContext) {
    if context.missingKeys.contains("wins") { wins = games.count { $0.winner === self } }
  }

  func didLoadAll(_ context: LoadContext) {
    guard context.missingKeys.contains("strengthOfSchedule") else { return }
    let opponents = games.map { $0.home === self ? $0.away : $0.home }
    strengthOfSchedule = opponents.map(\.wins).reduce(0, +)
  }
}

@Archivable final class Game {
  let home: Team
  let away: Team
  var score: Score?

  init(home: Team, away: Team) {
    self.home = home
    self.away = away
  }

  var winner: Team? { score.map { $0.home > $0.away ? home : away } }
}

struct Score: Codable {
  var home, away: Int
}
