import Foundation
import MortalArchive
import TestSupport
import Testing

/// An older version of a program loads and saves the file of a newer one.
@Suite struct UnknownKeyTests {
  enum New {
    @Archivable(name: "Squad") final class Squad {
      var name = ""
      var players: [Player] = []
      var bench: [Player] = []
      var numbers: [Int: Player] = [:]
      var captain: Player?
      weak var selected: Player?
      var trades: [Trade] = []
      var contracts: [Contract] = []
      var founded: Date?
      var rating = 0.0
      var password = ""
    }

    @Archivable final class Trade {
      let player: Player
      weak var squad: Squad?

      init(_ player: Player) { self.player = player }
    }

    @Archivable(name: "Locker") final class Locker {
      var players: [Player]
      let owner: Player

      init(owner: Player) {
        self.owner = owner
        players = [owner]
      }
    }
  }

  enum Old {
    @Archivable(name: "Squad") final class Squad {
      var name = ""
      var players: [Player] = []
      weak var selected: Player?
    }

    @Archivable(name: "Locker") final class Locker { var players: [Player] = [] }
  }

  private func squad() -> New.Squad {
    let squad = New.Squad()
    squad.players = [Player(name: "Ann"), Player(name: "Bob")]
    squad.bench = squad.players + [Player(name: "Cy")]
    squad.numbers = [1: squad.bench[0], 2: squad.bench[1], 3: squad.bench[2]]
    squad.captain = squad.players[1]
    squad.selected = squad.bench[2]
    squad.trades = squad.bench.map(New.Trade.init)
    squad.trades[0].squad = squad
    squad.contracts = squad.bench.map { Contract(player: $0, agent: squad.players[1]) }
    squad.founded = Date(timeIntervalSince1970: 5)
    squad.rating = 0.5
    squad.password = "made-up"
    return squad
  }

  @Test func `an object carries its unknown keys, and the objects that only they refer to`() throws
  {
    let copy = try passThrough(squad(), as: Old.Squad.self) { $0.name = "Owls" }
    #expect(copy.name == "Owls")
    copy.name = ""
    #expect(try Archive.encode(copy) == Archive.encode(squad()))
  }

  @Test func `the keys survive many saves and loads`() throws {
    let old = try reload(squad(), as: Old.Squad.self)
    #expect(try Archive.encode(old) == Archive.encode(old))
    let copy = try reload(roundTrip(roundTrip(old, format: .xml)), as: New.Squad.self)
    #expect(try Archive.encode(copy) == Archive.encode(squad()))
  }

  @Test func `a deleted object does not come back, even if it is still in memory`() throws {
    var undone: Player?
    let copy = try passThrough(squad(), as: Old.Squad.self) { undone = $0.players.removeLast() }
    #expect(undone?.name == "Bob")
    #expect(copy.bench.map(\.name) == ["Ann", "Cy"] && copy.captain == nil)
    #expect(copy.numbers.keys.sorted() == [1, 3])
    #expect(copy.trades.map(\.player.name) == ["Ann", "Cy"])
    #expect(copy.contracts.map(\.player.name) == ["Ann", "Cy"])
  }

  @Test func `a deletion that the newer version could not load is refused`() throws {
    let old = try reload([New.Locker(owner: Player(name: "Ann"))], as: [Old.Locker].self)
    old[0].players = []
    let error = try failure { try Archive.encode(old) }
    #expect(error.code == .unknownKey && error.path == "[0].owner")
  }

  @Test func `carrying keeps no object alive`() throws {
    weak var player: Player?
    try {
      let old = try reload(squad(), as: Old.Squad.self)
      player = old.players[0]
      _ = try Archive.encode(old)
    }()
    #expect(player == nil)
  }

  @Archivable(name: "Squad") @RetiredKeys("password") final class Tidy {
    @ArchiveKey(formerly: "name") var title = ""
    @NotArchived var founded: Date?

    func didLoad(_ context: LoadContext) throws {
      _ = try context.decode(Double.self, forKey: "rating")
      _ = context.archived["numbers"]
    }
  }

  @Test func `a key that is renamed, read, not archived or retired is dropped`() throws {
    let tidy = try reload(squad(), as: Tidy.self)
    let keys = try ArchiveDocument(data: Archive.encode(tidy)).root?.fields.map(\.key)
    #expect(keys == ["title", "players", "bench", "captain", "selected", "trades", "contracts"])
    #expect(try !xmlText(of: tidy).contains("made-up"))
  }

  @Test func `a retired key also leaves an object that is only carried`() throws {
    let data = xmlArchive(
      xmlObject(class: 2, ["rival": "@3"]), xmlClass("Squad"),
      xmlObject(class: 2, ["password": "<string>made-up</string>", "motto": "<string>on</string>"]))
    let text = try xmlText(of: Archive.decode(Tidy.self, from: data))
    #expect(text.contains("motto") && !text.contains("made-up"))
  }

  @Archivable(name: "Any") final class Blank {}

  @Test(.enabled(if: Workspace.hasSharedData, "the real archives are not beside the repository"))
  func `the objects of real archives are carried whole`() throws {
    var carriedCount = 0
    for row in Corpus.rows {
      let original = try ArchiveDocument(contentsOf: row.url)
      guard let root = original.root, let name = root.className, root.entries == nil,
        root.elements == nil, !name.hasPrefix("NS")
      else { continue }
      let text = try String(decoding: original.data(as: .xml), as: UTF8.self)
      let renamed = Data(
        text.replacing("<string>\(name)</string>", with: "<string>Any</string>").utf8)
      let saved = try Archive.encode(Archive.decode(Blank.self, from: renamed))
      #expect(
        try ArchiveDocument(data: saved).outline == ArchiveDocument(data: renamed).outline, "\(row)"
      )
      carriedCount += 1
    }
    #expect(carriedCount > 0)
  }
}

extension ArchiveDocument {
  /// Every value that the root reaches, with the objects that it refers to by their order.
  fileprivate var outline: [String] {
    var waiting = root.map { [$0] } ?? []
    var numbers: [Int: Int] = [:]
    var lines: [String] = []
    while let value = waiting.popLast() {
      if value.className != nil, !value.isNil {
        lines.append("#\(numbers[value.id] ?? numbers.count)")
        guard numbers[value.id] == nil else { continue }
        numbers[value.id] = numbers.count
      }
      lines.append("\(value) \(value.data?.base64EncodedString() ?? "")")
      let fields = value.fields.sorted { $0.key < $1.key }
      waiting += value.elements ?? value.entries?.flatMap { [$0, $1] } ?? fields.map(\.value)
    }
    return lines
  }
}
