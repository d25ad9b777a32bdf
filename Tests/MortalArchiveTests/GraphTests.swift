import MortalArchive
import Testing

@Suite struct GraphTests {
  @Test(arguments: bothFormats) func `identity and cycles survive`(format: Archive.Format) throws {
    let copy = try roundTrip(League(teamCount: 3), format: format)
    #expect(copy.teams.map(\.name) == ["Team 0", "Team 1", "Team 2"])
    for team in copy.teams {
      #expect(team.league === copy && team.players.count == 2 && team.games.count == 2)
      #expect(team.players.allSatisfy { $0.team === team })
    }
    #expect(copy.teams[0].games[0] === copy.teams[1].games[0])
    #expect(copy.teams[0].games[0].away === copy.teams[1])
  }

  @Test func `an object that is only weakly referenced is not saved`() throws {
    let league = League(teamCount: 1)
    let data = try Archive.encode(league.teams[0].players[0])
    #expect(try ArchiveDocument(data: data).classNames == ["MortalArchiveTests.Player"])
    #expect(try Archive.decode(Player.self, from: data).team == nil)
    withExtendedLifetime(league) {}
  }

  @Test func `an unowned reference to what is not saved is refused`() throws {
    let league = League(teamCount: 1)
    let error = try failure { try Archive.encode(league.teams) }
    #expect(error.path == "[0].league" && error.message.contains("would dangle"))
    withExtendedLifetime(league) {}
  }

  @Archivable class Knot {}

  @Archivable final class Loop: Knot {
    var next: Knot

    init(next: Knot) {
      self.next = next
      super.init()
    }
  }

  @Test func `a cycle that no load could build is refused when saving`() throws {
    let loop = Loop(next: Knot())
    loop.next = Loop(next: loop)
    let error = try failure { try Archive.encode([loop]) }
    #expect(error.description.hasPrefix("[0]: a cycle that the types cannot express: each Loop"))
  }

  @Test(arguments: seeds(40, inDebug: 14))
  func `random graphs come back the same, as the same bytes`(seed: Int) throws {
    let count = 1 + seed % 40
    let format = bothFormats[seed % 2]
    try Census.expectAllFreed {
      let (original, twin) = (
        Cell.random(seed: seed, count: count), Cell.random(seed: seed, count: count)
      )
      let data = try Archive.encode(original, format: format)
      let copy = try Archive.decode(Cell.self, from: data)
      #expect(copy.outline == original.outline)
      #expect(try Archive.encode(copy, format: format) == data)
      #expect(try Archive.encode(twin, format: format) == data)
      for cell in [original, twin, copy] { Archive.dismantle(cell) }
    }
  }

  @Test func `objects that differ only in their links are written in one order`() throws {
    func ring() throws -> Data {
      let cells = (0..<12).map { _ in Cell(number: 0, older: []) }
      for (cell, next) in zip(cells, cells.dropFirst() + [cells[0]]) { cell.next = next }
      let loose = (0..<6).map { _ in Cell(number: 0, older: []) }
      let root = Cell(number: 1, older: [])
      root.set = Set(cells + loose)
      root.named = ["late": loose[3]]
      return try Archive.encode(root)
    }
    #expect(Set(try (0..<20).map { _ in try ring() }).count == 1)
  }

  @Archivable final class Badge: Hashable {
    var owner: Player?

    static func == (left: Badge, right: Badge) -> Bool { left.owner?.name == right.owner?.name }
    func hash(into hasher: inout Hasher) { hasher.combine(owner?.name) }
  }

  @Archivable final class Drawer {
    let fixed: Set<Badge>
    var loose: Set<Badge>

    init(fixed: Set<Badge> = [], loose: Set<Badge> = []) {
      (self.fixed, self.loose) = (fixed, loose)
    }
  }

  @Test func `a set is filled after what its members hash on, or the save says why not`() throws {
    let badges = Set(
      ["Ann", "Bob"].map { name in
        let badge = Badge()
        badge.owner = Player(name: name)
        return badge
      })
    #expect(try roundTrip(Drawer(loose: badges)).loose == badges)
    #expect(
      try failure { try Archive.encode(Drawer(fixed: badges)) }.description.hasPrefix(
        "fixed: two members"))
  }
}
