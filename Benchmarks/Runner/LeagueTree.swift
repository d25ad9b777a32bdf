/// The league's data as JSON can hold it: a tree, with positions in place of references.
struct LeagueTree: Codable {
  struct Team: Codable {
    var name: String
    var prestige: Int
    var players: [Player]
    var records: [Record]
  }

  struct Player: Codable {
    var name, position: String
    var year, rating, potential: Int
    var yards: Double
    var isInjured: Bool
  }

  struct Record: Codable {
    var title: String
    var year, statistic, holder: Int
  }

  struct Game: Codable {
    var home, away, homeScore, awayScore: Int
  }

  var teams: [Team]
  var games: [Game]

  init(teamCount: Int) {
    teams = (0..<teamCount).map(Self.team)
    games = (0..<6 * teamCount).map { (game: Int) in
      let home = game / 6
      let away = (home + game % 6 + 1) % teamCount
      return Game(home: home, away: away, homeScore: game % 50, awayScore: game % 43)
    }
  }

  private static func team(_ number: Int) -> Team {
    let records = (0..<20).map { (record: Int) in
      Record(
        title: "Record \(record)", year: 1990 + record, statistic: number * record, holder: record)
    }
    let players = (0..<85).map { player(85 * number + $0) }
    return Team(name: "Team \(number)", prestige: number % 100, players: players, records: records)
  }

  private static func player(_ number: Int) -> Player {
    let positions = ["QB", "RB", "WR", "TE", "K"]
    return Player(
      name: "Player number \(number)", position: positions[number % 5], year: number % 4,
      rating: number % 100, potential: number % 97, yards: Double(number) / 4,
      isInjured: number.isMultiple(of: 11))
  }
}
