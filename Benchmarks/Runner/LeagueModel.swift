import Foundation
import MortalArchive

/// A league for Mortal and Foundation: 85 players, 20 records and 6 home games to each team.
///
/// Foundation crashes on loading a cycle, so its methods leave out the references that make one.
@Archivable final class League: NSObject, NSCoding {
  var teams: [Team] = []
  var games: [Game] = []

  init(_ tree: LeagueTree) {
    teams = tree.teams.map(Team.init)
    super.init()
    games = tree.games.map { Game($0, teams: teams) }
    for team in teams { team.league = self }
    for game in games { for team in [game.home, game.away] { team.games.append(game) } }
  }

  init?(coder: NSCoder) {
    teams = coder.list("teams")
    games = coder.list("games")
  }

  func encode(with coder: NSCoder) { coder.encode(objects: ["teams": teams, "games": games]) }
}

@Archivable final class Team: NSObject, NSCoding {
  let name: String
  var prestige: Int
  let players: [Player]
  var records: [Record]
  var games: [Game] = []
  weak var league: League?

  init(_ tree: LeagueTree.Team) {
    let players = tree.players.map(Player.init)
    name = tree.name
    prestige = tree.prestige
    self.players = players
    records = tree.records.map { Record($0, players: players) }
    super.init()
    for player in players { player.team = self }
  }

  init?(coder: NSCoder) {
    name = coder.text("name")
    prestige = coder.decodeInteger(forKey: "prestige")
    players = coder.list("players")
    records = coder.list("records")
  }

  func encode(with coder: NSCoder) {
    coder.encode(objects: ["name": name, "players": players, "records": records])
    coder.encode(prestige, forKey: "prestige")
  }
}

@Archivable final class Player: NSObject, NSCoding {
  let name, position: String
  var year, rating, potential: Int
  var yards: Double
  var isInjured: Bool
  weak var team: Team?

  init(_ tree: LeagueTree.Player) {
    name = tree.name
    position = tree.position
    year = tree.year
    rating = tree.rating
    potential = tree.potential
    yards = tree.yards
    isInjured = tree.isInjured
  }

  init?(coder: NSCoder) {
    name = coder.text("name")
    position = coder.text("position")
    year = coder.decodeInteger(forKey: "year")
    rating = coder.decodeInteger(forKey: "rating")
    potential = coder.decodeInteger(forKey: "potential")
    yards = coder.decodeDouble(forKey: "yards")
    isInjured = coder.decodeBool(forKey: "isInjured")
  }

  func encode(with coder: NSCoder) {
    coder.encode(objects: ["name": name, "position": position])
    coder.encode(integers: ["year": year, "rating": rating, "potential": potential])
    coder.encode(yards, forKey: "yards")
    coder.encode(isInjured, forKey: "isInjured")
  }
}

@Archivable final class Record: NSObject, NSCoding {
  let title: String
  var year, statistic: Int
  var holder: Player?

  init(_ tree: LeagueTree.Record, players: [Player]) {
    title = tree.title
    year = tree.year
    statistic = tree.statistic
    holder = players[tree.holder]
  }

  init?(coder: NSCoder) {
    title = coder.text("title")
    holder = coder.decodeObject(forKey: "holder") as? Player
    year = coder.decodeInteger(forKey: "year")
    statistic = coder.decodeInteger(forKey: "statistic")
  }

  func encode(with coder: NSCoder) {
    coder.encode(objects: ["title": title, "holder": holder])
    coder.encode(integers: ["year": year, "statistic": statistic])
  }
}

@Archivable final class Game: NSObject, NSCoding {
  let home, away: Team
  var homeScore, awayScore: Int

  init(_ tree: LeagueTree.Game, teams: [Team]) {
    home = teams[tree.home]
    away = teams[tree.away]
    homeScore = tree.homeScore
    awayScore = tree.awayScore
  }

  init?(coder: NSCoder) {
    guard let home = coder.decodeObject(forKey: "home") as? Team,
      let away = coder.decodeObject(forKey: "away") as? Team
    else { return nil }
    self.home = home
    self.away = away
    homeScore = coder.decodeInteger(forKey: "homeScore")
    awayScore = coder.decodeInteger(forKey: "awayScore")
  }

  func encode(with coder: NSCoder) {
    coder.encode(objects: ["home": home, "away": away])
    coder.encode(integers: ["homeScore": homeScore, "awayScore": awayScore])
  }
}

extension NSCoder {
  fileprivate func text(_ key: String) -> String { decodeObject(forKey: key) as? String ?? "" }

  fileprivate func list<Element>(_ key: String) -> [Element] {
    decodeObject(forKey: key) as? [Element] ?? []
  }

  fileprivate func encode(objects: KeyValuePairs<String, Any?>) {
    for (key, object) in objects { encode(object, forKey: key) }
  }

  fileprivate func encode(integers: KeyValuePairs<String, Int>) {
    for (key, integer) in integers { encode(integer, forKey: key) }
  }
}
