import Foundation
import MortalArchive
import Observation
import Testing

enum Position: String { case quarterback, kicker }
enum Division: Int, Codable {
  case first = 1
  case second
}

struct Perks: OptionSet { let rawValue: UInt8 }

struct Address: Codable, Hashable {
  var street: String
  var number: Int?
  var visits: [Date] = []
  var tags: Set<String> = []
  var doors: [Int: URL] = [:]
}

@Archivable struct Contract {
  let player: Player
  var years = 1
  weak var agent: Player?
}

@Archivable indirect enum Event {
  case none
  case trade(Player, to: String, fee: Int = 7)
  case after([Event])
}

@propertyWrapper struct Clamped {
  private let range: ClosedRange<Int>
  var wrappedValue: Int {
    didSet { wrappedValue = min(max(wrappedValue, range.lowerBound), range.upperBound) }
  }

  init(wrappedValue: Int, _ range: ClosedRange<Int>) {
    (self.wrappedValue, self.range) = (wrappedValue, range)
  }
}

protocol Pet: AnyObject, Archivable { var sound: String { get } }

@Suite struct PropertyTests {
  private func expectRoundTrip<Value: Codable & Equatable>(
    _ values: Value..., sourceLocation: SourceLocation = #_sourceLocation
  ) throws {
    for format in bothFormats {
      #expect(try roundTrip(values, format: format) == values, sourceLocation: sourceLocation)
      for value in values {
        #expect(
          try roundTrip(Holder(value), format: format).value == value,
          sourceLocation: sourceLocation)
        #expect(try roundTrip(value, format: format) == value, sourceLocation: sourceLocation)
      }
    }
  }

  @Test func `numbers keep their values to the ends of their ranges`() throws {
    try expectRoundTrip(Int.min, -1, 0, 255, 256, 65_536, 1 << 32, .max)
    try expectRoundTrip(Int8.min, .max)
    try expectRoundTrip(UInt64.max, 1 << 63, 0)
    try expectRoundTrip(Int128.min, 5, .max)
    try expectRoundTrip(Float.leastNonzeroMagnitude, 0.1, .greatestFiniteMagnitude, -.infinity)
    try expectRoundTrip(Double.leastNonzeroMagnitude, 0.1, .greatestFiniteMagnitude, .infinity)
    try expectRoundTrip(true, false)
    try expectRoundTrip(
      Decimal(string: "-12345678901234567890.123456789"), 0, Decimal.greatestFiniteMagnitude)
    for format in bothFormats {
      #expect(try roundTrip(Double.nan, format: format).isNaN)
      #expect(try roundTrip(-0.0, format: format).sign == .minus)
    }
  }

  @Test(arguments: bothFormats) func `text keeps its very bytes`(format: Archive.Format) throws {
    let texts = [
      "", " ", "$null", "a\r\nb\r", "<&>]]>", "\0\u{1}\u{ffff}", "é", "e\u{301}", "🏈", "\u{feff}x",
      String(repeating: "long", count: 20_000),
    ]
    #expect(
      try roundTrip(texts, format: format).map { Array($0.utf8) } == texts.map { Array($0.utf8) })
    #expect(
      try roundTrip(["$class": "$null", "CF$UID": "1"], format: format) == [
        "$class": "$null", "CF$UID": "1",
      ])
    #expect(try roundTrip(Character("🏈"), format: format) == "🏈")
  }

  @Test func `the value types of Foundation come back equal`() throws {
    try expectRoundTrip(Data(), Data(0...255))
    try expectRoundTrip(Date(), .distantPast, .distantFuture)
    try expectRoundTrip(UUID())
    try expectRoundTrip(
      URL(string: "https://example.com/a%20b?c#d"), URL(filePath: "/tmp/é b"),
      URL(filePath: "relative"),
      URL(string: "b", relativeTo: URL(string: "https://example.com/a/")))
  }

  @Test func `optionals and collections nest`() throws {
    try expectRoundTrip(Int??.none, .some(nil), 3)
    try expectRoundTrip([[1, nil], nil, []] as [[Int?]?])
    try expectRoundTrip(Set([Set([1, 2]), [], [3]]))
    try expectRoundTrip([1: ["a": nil], 2: ["b": 0.5]] as [Int: [String: Double?]])
    try expectRoundTrip([UUID(): Date(), UUID(): Date()])
  }

  @Test func `a Codable value is stored through its own code`() throws {
    let url = try #require(URL(string: "https://example.com"))
    try expectRoundTrip(
      Address(street: "High", visits: [Date()], tags: ["a", "b"], doors: [4: url]))
    try expectRoundTrip([Division.first: Address(street: "Low", number: 2)])
    try expectRoundTrip(Duration.seconds(1.5))
    try expectRoundTrip(1...5)
  }

  @Archivable final class Kinds {
    var position = Position.kicker
    var perks: Perks = []
    var byPosition: [Position: Player] = [:]
    var contract: Contract
    var event = Event.none
    var x, y: Int
    var `default` = false
    var captain: Player!
    @Clamped(0...5) var stars = 1
    private let secret: String
    private(set) var label: Character = "a"
    let version = 3
    @NotArchived lazy var cached = UUID()
    @NotArchived var onChange: (() -> Void)?
    var computed: Int { x + y }
    static let shared = 1

    init(_ player: Player, secret: String) {
      (contract, x, y, self.secret) = (Contract(player: player), 1, 2, secret)
    }

    func knows(_ guess: String) -> Bool { guess == secret }
  }

  @Test(arguments: bothFormats) func `every kind of property is kept`(format: Archive.Format) throws
  {
    let player = Player(name: "Ann")
    let original = Kinds(player, secret: "play")
    (original.position, original.perks, original.stars) = (.quarterback, Perks(rawValue: 5), 4)
    (original.byPosition, original.captain, original.default) = ([.kicker: player], player, true)
    (original.contract.agent, original.contract.years) = (player, 4)
    original.event = .after([.none, .trade(player, to: "Owls", fee: 9)])
    original.onChange = {}

    let data = try Archive.encode(original, format: format)
    let copy = try Archive.decode(Kinds.self, from: data)
    #expect(copy.position == .quarterback && copy.perks.rawValue == 5 && copy.stars == 4)
    #expect(copy.computed == 3 && copy.default && copy.knows("play") && copy.onChange == nil)
    #expect(copy.captain !== player && copy.captain.name == "Ann" && copy.contract.years == 4)
    for same in [copy.byPosition[.kicker], copy.contract.player, copy.contract.agent] {
      #expect(same === copy.captain)
    }
    guard case .after(let events) = copy.event, case .trade(let traded, "Owls", 9) = events.last
    else {
      return #expect(Bool(false), "found \(copy.event)")
    }
    #expect(traded === copy.captain)
    #expect(
      try ArchiveDocument(data: data).root?.fields.map(\.key).joined(separator: " ")
        == "position perks byPosition contract event x y default captain stars secret label version"
    )
  }

  @Archivable class Animal {
    private var id = 0
    var friend: Animal?
    var baseID: Int { id }

    init(id: Int) { self.id = id }
  }

  @Archivable class Dog: Animal, Pet {
    var sound = "woof"
  }

  @Archivable fileprivate final class Puppy: Dog {
    private let id: String
    var ownID: String { id }

    init(id: String) {
      self.id = id
      super.init(id: 9)
    }
  }

  @Archivable final class Crate<Load: Codable>: Animal {
    var load: Load?
  }

  @Archivable final class Home {
    var pets: [any Pet] = []
    weak var favourite: (any Pet)?
  }

  @Test func `a subclass comes back as that subclass, with what it inherits`() throws {
    let (dog, puppy) = (Dog(id: 1), Puppy(id: "own"))
    (dog.sound, dog.friend, puppy.sound) = ("growl", puppy, "yap")
    let copy = try #require(try roundTrip(dog as Animal) as? Dog)
    let friend = try #require(copy.friend as? Puppy)
    #expect(copy.baseID == 1 && copy.sound == "growl")
    #expect(friend.baseID == 9 && friend.ownID == "own" && friend.sound == "yap")
  }

  @Test func `a generic subclass must be listed`() throws {
    let crate = Crate<Int>(id: 1)
    crate.load = 5
    let data = try Archive.encode(crate)
    #expect(try failure { try Archive.decode(Animal.self, from: data) }.code == .unknownClass)
    #expect(
      (try Archive.decode(Animal.self, from: data, allowing: [Crate<Int>.self]) as? Crate<Int>)?
        .load == 5)
  }

  @Test func `an existential holds the classes of its protocol`() throws {
    let home = Home()
    home.pets = [Dog(id: 1), Puppy(id: "a")]
    home.favourite = home.pets[1]
    let copy = try roundTrip(home)
    #expect(copy.pets.map { $0 is Puppy } == [false, true] && copy.favourite === copy.pets[1])
    let stranger = xmlArchive(
      xmlObject(class: 2, ["pets": "<array>@3</array>"]), xmlClass("PropertyTests.Home"),
      xmlObject(class: 4),
      xmlClass("PropertyTests.Animal"))
    #expect(
      try failure { try Archive.decode(Home.self, from: stranger) }.description
        == "pets[0]: expected Pet, found Animal")
  }

  @Archivable @Observable final class Settings {
    var volume = 1
    var owner: Player?
    var title: String

    init(title: String) { self.title = title }
  }

  @Archivable @MainActor final class Screen: NSObject {
    var tabs: [Screen] = []
    var title = ""
  }

  @Test @MainActor func `observable, isolated and NSObject classes work`() throws {
    let settings = Settings(title: "Sound")
    (settings.volume, settings.owner) = (7, Player(name: "Ann"))
    let copy = try roundTrip(settings)
    #expect(copy.volume == 7 && copy.owner?.name == "Ann" && copy.title == "Sound")

    let screen = Screen()
    screen.tabs = [Screen()]
    screen.tabs[0].title = "Tab"
    #expect(try roundTrip(screen).tabs.map(\.title) == ["Tab"])
  }
}
