import MortalArchive
import Testing

@Suite struct OldFileTests {
  enum Old {
    @Archivable final class Club {
      var title = "Owls"
      var wins = 3
      var rating: Int?
      var mascot = Player(name: "Hoot")
      var kits = [Kit()]
      var state = State.playing(week: 4)
      var rivals: [Club] = []
    }

    @Archivable struct Kit { var colour = "red" }
    @Archivable enum State { case playing(week: Int) }
  }

  @Archivable(name: "Side", formerly: "OldFileTests.Old.Club") final class Side {
    @ArchiveKey(formerly: "title") let name: String
    @ArchiveKey("wins") var victories = 0.0
    var rating = 70
    var prestige = 50
    let motto: String?
    var kits: [Kit] = []
    var state = State.idle
    var rivals: [Side] = []
    @NotArchived var missing: Set<String> = []
    @NotArchived var mascotName: String?
    @NotArchived var sawWholeGraph = false

    init(name: String) { (self.name, motto) = (name, nil) }

    func didLoad(_ context: LoadContext) throws {
      missing = context.missingKeys
      mascotName = try context.decode(Player.self, forKey: "mascot")?.name
      sawWholeGraph = rivals.allSatisfy { $0.rivals.first === self }
    }
  }

  @Archivable struct Kit {
    var colour: String
    var trim = ""

    mutating func didLoad(_ context: LoadContext) {
      if context.missingKeys.contains("trim") { trim = colour }
    }
  }

  @Archivable enum State: Equatable {
    case idle
    @ArchiveKey(formerly: "playing") case active(week: Int, round: Int = 1)
  }

  @Test func `renamed, added and removed properties all load`() throws {
    let club = Old.Club()
    club.rivals = [Old.Club()]
    club.rivals[0].rivals = [club]
    let side = try reload(club, as: Side.self)
    #expect(side.name == "Owls" && side.victories == 3 && side.prestige == 50 && side.motto == nil)
    #expect(side.rating == 70 && side.kits.map(\.trim) == ["red"] && side.state == .active(week: 4))
    #expect(side.missing == ["rating", "prestige", "motto"] && side.mascotName == "Hoot")
    #expect(side.sawWholeGraph && side.rivals[0].sawWholeGraph)

    let saved = try ArchiveDocument(data: Archive.encode(side)).root
    #expect(
      saved?.className == "Side" && saved?["name"]?.string == "Owls" && saved?["title"] == nil)
    #expect(try roundTrip(side).missing == [])
  }

  enum Before {
    @Archivable final class Squad {
      var players: [Player] = []
      var captain, coach, mascot: Player?
    }

    struct Sponsor: Codable {
      enum CodingKeys: String, CodingKey { case fee = "amount" }
      var fee = 42
    }

    @Archivable class Member {}
    @Archivable final class Junior: Member { private var id = 42 }
  }

  @Archivable(formerly: "OldFileTests.Before.Squad") final class Squad {
    var players: [Player] = []
    var leaders: [Player] = []

    func didLoad(_ context: LoadContext) throws {
      #expect((try? context.decode(Branch.self, forKey: "coach")) == nil)
      leaders = try ["captain", "coach", "coach", "mascot", "none"].compactMap {
        try context.decode(Player.self, forKey: $0)
      }
    }
  }

  @Test func `a hook reads old keys as the objects of the model`() throws {
    let old = Before.Squad()
    old.players = [Player(name: "Ann")]
    (old.captain, old.coach) = (old.players[0], Player(name: "Bob"))
    let squad = try reload(old, as: Squad.self)
    #expect(squad.leaders.map(\.name) == ["Ann", "Bob", "Bob"])
    #expect(squad.leaders[0] === squad.players[0] && squad.leaders[1] === squad.leaders[2])
  }

  @Archivable final class Folder {
    var index: [Folder] = []
    var children: [Folder] = []
    @NotArchived var size = 0

    func didLoad(_ context: LoadContext) { size = children.reduce(1) { $0 + $1.size } }
  }

  @Test func `a hook runs after those of what its object owns`() throws {
    let folders = (0..<4).map { _ in Folder() }
    for (parent, child) in zip(folders, folders.dropFirst()) { parent.children = [child] }
    folders[0].index = folders.dropFirst().reversed()
    #expect(try roundTrip(folders[0]).size == 4)
  }

  @Archivable struct Sponsor: Codable {
    enum CodingKeys: String, CodingKey { case fee = "amount" }
    var fee = 0
  }

  @Archivable class Member { private var id = 0 }
  @Archivable(formerly: "OldFileTests.Before.Junior") final class Junior: Member {
    private var id = 0
  }

  @Test func `no change of the model loses a value silently`() throws {
    #expect(try reload(Before.Sponsor(), as: Sponsor.self).fee == 42)
    #expect(
      try failure { try reload(Before.Junior(), as: Junior.self) }.description.hasPrefix(
        "id: a class and its superclass"))
  }

  @Test func `an unknown key does not stop a load, whatever class it holds`() throws {
    let data = xmlArchive(
      xmlObject(class: 2, ["number": "<integer>4</integer>", "gadget": "@3"]),
      xmlClass("OtherModule.Branch"),
      xmlObject(class: 4), xmlClass("Gadget"))
    #expect(try Archive.decode(Branch.self, from: data).number == 4)
  }

  @Test func `a type may change between Codable and archivable`() throws {
    struct CodableKit: Codable { var colour = "blue" }
    enum CodableState: Codable, Equatable {
      case idle
      case active(week: Int)
    }
    #expect(try reload(CodableKit(), as: Kit.self).trim == "blue")
    #expect(try reload(Old.Kit(), as: CodableKit.self).colour == "red")
    #expect(
      try reload([CodableState.idle, .active(week: 2)], as: [State].self) == [
        .idle, .active(week: 2),
      ])
    #expect(try reload([1, 2], as: Set<Double?>.self) == [1, 2])
  }
}
