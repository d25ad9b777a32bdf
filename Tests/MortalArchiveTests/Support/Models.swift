import MortalArchive

@Archivable final class League {
  let name: String
  var teams: [Team] = []
  var year = 2026

  init(name: String) { self.name = name }

  /// Each team plays the next, so that every team is in one strong cycle with all the others.
  convenience init(teamCount: Int, playersEach: Int = 2) {
    self.init(name: "League")
    teams = (0..<teamCount).map { Team(name: "Team \($0)", league: self, playerCount: playersEach) }
    for (home, away) in zip(teams, teams.dropFirst() + teams.prefix(1)) {
      let game = Game(home: home, away: away)
      home.games.append(game)
      away.games.append(game)
    }
  }
}

@Archivable final class Team {
  let name: String
  unowned let league: League
  let players: [Player]
  var games: [Game] = []
  var prestige = 50
  @NotArchived private let member = Census.Member()

  init(name: String, league: League, playerCount: Int) {
    (self.name, self.league) = (name, league)
    players = (0..<playerCount).map { Player(name: "\(name) player \($0)") }
    for player in players { player.team = self }
  }
}

@Archivable final class Game {
  let home: Team
  let away: Team
  var score: [Int]?

  init(home: Team, away: Team) { (self.home, self.away) = (home, away) }
}

@Archivable class Player {
  let name: String
  weak var team: Team?

  init(name: String) { self.name = name }
}

/// A node that ARC releases by recursion, unlike that of a plain linked list.
@Archivable final class Branch {
  var number = 0
  var children: [Branch] = []
  @NotArchived private let member = Census.Member()

  static func chain(depth: Int) -> Branch {
    let root = Branch()
    var last = root
    for number in 1..<depth {
      last.children = [Branch()]
      last = last.children[0]
      last.number = number
    }
    return root
  }

  var last: Branch {
    var last = self
    while let next = last.children.first { last = next }
    return last
  }
}

@Archivable final class Holder<Value: Codable> {
  let value: Value

  init(_ value: Value) { self.value = value }
}
