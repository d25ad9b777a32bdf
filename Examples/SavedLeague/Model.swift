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
  @NotArchived var onWin: (() -> Void)?

  init(name: String) { self.name = name }

  func didLoad(_ context: LoadContext) {
    if context.missingKeys.contains("wins") { wins = games.count { $0.winner === self } }
  }
}

@Archivable final class Game {
  let home: Team
  let away: Team
  var score: Score?

  init(home: Team, away: Team) { (self.home, self.away) = (home, away) }

  var winner: Team? { score.map { $0.home > $0.away ? home : away } }
}

struct Score: Codable {
  var home, away: Int
}
