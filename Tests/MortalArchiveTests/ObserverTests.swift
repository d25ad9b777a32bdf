import MortalArchive
import Observation
import Synchronization
import Testing

@Suite struct ObserverTests {
  @Archivable final class Club { var members: [Member] = [] }

  @Archivable final class Member {
    weak var club: Club? { didSet { club?.members.append(self) } }
  }

  @Test func `members that register themselves are registered once`() throws {
    let club = Club()
    for _ in 0..<3 { Member().club = club }
    let copy = try roundTrip(roundTrip(club))
    #expect(copy.members.count == 3)
    #expect(copy.members.allSatisfy { $0.club === copy })
  }

  @Archivable class Book {
    var pages: [Branch] = []
    var title = ""
  }

  @Archivable final class Draft<Note: Codable>: Book {
    var note: Note? { willSet { CallCount.add() } }
    override var pages: [Branch] { didSet { CallCount.add() } }
    override var title: String { didSet { CallCount.add() } }
  }

  @Test func `a subclass's observers do not run`() throws {
    let draft = Draft<Int8>()
    draft.pages = [Branch()]
    draft.title = "First"
    draft.note = 4
    let (copy, calls) = try CallCount.loading(draft)
    #expect(calls == 0)
    #expect(copy.pages.count == 1 && copy.title == "First" && copy.note == 4)
  }

  @Archivable @Observable final class Form {
    var city = "" { didSet { CallCount.add() } }
    var country = "" { didSet { city = "" } }
    var owners: [Player] = [] { didSet { CallCount.add() } }
    weak var signer: Player? { didSet { CallCount.add() } }
    var number: Int { didSet { CallCount.add() } }

    init(number: Int) { self.number = number }
  }

  @Test func `an observable class's observers do not run`() throws {
    let form = Form(number: 7)
    form.country = "France"
    form.city = "Paris"
    form.owners = [Player(name: "Ann")]
    form.signer = form.owners[0]
    let (copy, calls) = try CallCount.loading(form)
    #expect(calls == 0)
    #expect(copy.city == "Paris" && copy.country == "France" && copy.number == 7)
    #expect(copy.signer === copy.owners.first)
  }

  @Archivable final class Cat: Pet { var sound = "miaow" }

  @Archivable final class Basket {
    var cats = [Cat(), Cat(), Cat()]
    weak var favourite: (any Pet)? { didSet { CallCount.add() } }
    unowned var oldest: Cat? { didSet { CallCount.add() } }
    unowned(unsafe) var youngest: Cat? { didSet { CallCount.add() } }
  }

  @Test func `each kind of reference that owns nothing is set as that kind`() throws {
    let basket = Basket()
    basket.cats[0].sound = "purr"
    basket.favourite = basket.cats[0]
    basket.oldest = basket.cats[1]
    basket.youngest = basket.cats[2]
    let (copy, calls) = try CallCount.loading(basket)
    #expect(calls == 0)
    #expect(copy.favourite?.sound == "purr")
    #expect(copy.oldest === copy.cats[1] && copy.youngest === copy.cats[2])

    weak let oldest = copy.oldest
    weak let youngest = copy.youngest
    copy.cats = []
    #expect(copy.favourite == nil && oldest == nil && youngest == nil)
  }

  @Archivable final class Wrapped {
    @Doubling var score = 1 { didSet { CallCount.add() } }
    @Kept var name = "none"
    @InBox var players: [Player] = []
    var inner = WrappedStruct()
  }

  @Archivable struct WrappedStruct {
    @Doubling var score = 1 { didSet { CallCount.add() } }
    @Kept var captain: Player? = nil
  }

  @Test func `a wrapper's setter does not run`() throws {
    let model = Wrapped()
    model.score = 3
    model.name = "Owls"
    model.players = [Player(name: "Ann")]
    model.inner.score = 4
    model.inner.captain = model.players[0]
    let (copy, calls) = try CallCount.loading(model)
    #expect(calls == 0)
    #expect(copy.score == 6 && copy.inner.score == 8)
    #expect(copy.name == "Owls")
    #expect(copy.inner.captain === copy.players.first)
  }

  @Archivable final class Style { @History var size = 12 }

  @Test func `a wrapper's index is not taken for its value`() throws {
    let style = Style()
    style.size = 14
    #expect(try roundTrip(style).size == 14)
  }

  @Archivable final class Speaker { @Capped var volume = 5 }

  @Test func `a wrapper's limit is not taken for its value`() throws {
    let speaker = Speaker()
    speaker.volume = 2
    let copy = try roundTrip(speaker)
    #expect(copy.volume == 2 && copy.$volume == 10)
  }

  @Archivable final class Lookalikes {
    @History var size = 0
    @Capped var volume = 10
    @Defaulted var width = 5
    @Undoable var name = "none"
  }

  @Test func `an index, a limit or a fallback that equals the default is left alone`() throws {
    let model = Lookalikes()
    model.size = 14
    model.volume = 4
    model.width = 9
    model.name = "Owls"
    let copy = try roundTrip(model)
    #expect(copy.size == 14 && copy.volume == 4 && copy.width == 9 && copy.name == "Owls")
    #expect(copy.$volume == 10 && copy.$width == 5 && copy.$name == "none")
  }

  @Archivable final class Counter {
    @InTable var count = 0
    @Overridable var step = 1
  }

  @Test func `an index into global state is not taken for the value`() throws {
    let data = try GlobalTable.withNew {
      let counter = Counter()
      counter.count = 7
      return try Archive.encode(counter)
    }
    try GlobalTable.withNew {
      let counter = try Archive.decode(Counter.self, from: data)
      #expect(counter.$count == 0)
      #expect(GlobalTable.current.values.withLock { $0[0] } == 7)
    }
  }

  @Test func `a fallback for global state is not taken for the value`() throws {
    let data = try GlobalTable.withNew {
      let counter = Counter()
      counter.step = 3
      return try Archive.encode(counter)
    }
    try GlobalTable.withNew {
      let counter = try Archive.decode(Counter.self, from: data)
      #expect(counter.step == 3)
      #expect(counter.$step == 1)
    }
  }

  @Test func `an index that once differs from its value is not trusted again`() throws {
    let data = xmlArchive(
      "<array>@2@3</array>", xmlObject(class: 4, ["level": "<integer>0</integer>"]),
      xmlObject(class: 4, ["level": "<integer>0</integer>"]), xmlClass("ObserverTests.Gauge"))
    let slots = try GlobalTable.withNew {
      try Archive.decode([Gauge].self, from: data).map(\.$level)
    }
    #expect(slots.sorted() == [0, 1])
  }

  @Archivable final class Gauge { @InTable var level = 1 }

  @Archivable final class Link { @Undoable var next: Link? = nil }

  @Test func `a wrapper that remembers its old value does not keep a dismantled cycle`() throws {
    var link: Link? = Link()
    link?.next = link
    var copy = try roundTrip(link)
    weak let watched = copy
    #expect(copy?.next === copy)
    Archive.dismantle(&copy)
    Archive.dismantle(&link)
    #expect(watched == nil)
  }

  @Archivable final class Nested {
    @Kept @Doubling var direct = 0
    @InBox @Undoable var boxed = 0
  }

  @Test func `wrappers may be nested`() throws {
    let model = Nested()
    model.direct = 4
    model.boxed = 5
    let copy = try roundTrip(model)
    #expect(copy.direct == 8 && copy.boxed == 5)
  }

  @Archivable final class Roster {
    var edits = 0
    @Reversed var clubs: [Club] = [] {
      didSet {
        edits += 1
        clubs.first?.members.append(Member())
      }
    }
  }

  @Test func `what a setter that has to run changes is put back`() throws {
    let roster = Roster()
    roster.clubs = [Club(), Club()]
    let copy = try roundTrip(roster)
    #expect(copy.edits == 1)
    #expect(copy.clubs.map(\.members.count) == [1, 0])
  }

  @Archivable final class Meter { @Incrementing var reading = 0 }

  @Test func `a wrapper that cannot be given its value back is not saved`() throws {
    let meter = Meter()
    meter.reading = 3
    let error = try failure { try Archive.encode([meter]) }
    #expect(error.description.hasPrefix("[0].reading: a property wrapper or an observer changes"))
  }

  @Archivable final class Word: Hashable {
    let text: String
    @NotArchived var length = 0

    init(_ text: String) {
      self.text = text
      length = text.count
    }

    func didLoad(_ context: LoadContext) { length = text.count }

    static func == (left: Word, right: Word) -> Bool { left.text == right.text }
    func hash(into hasher: inout Hasher) { hasher.combine("\(text) \(length)") }
  }

  @Archivable final class Glossary {
    var words: Set<Word> = []
    let fixed: Set<Word>

    init(fixed: Set<Word> = []) { self.fixed = fixed }
  }

  @Test func `a set is filled again if a hook changes what its members hash on`() throws {
    let glossary = Glossary()
    glossary.words = Set((1...40).map { Word("\($0)") })
    #expect(try glossary.words.allSatisfy(roundTrip(glossary).words.contains))
    #expect(try failure { try roundTrip(Glossary(fixed: glossary.words)) }.path == "fixed")
  }

  @Archivable final class Phased {
    var opponents: [Phased] = []
    @NotArchived var wins = 0
    @NotArchived var strength = 0

    func didLoad(_ context: LoadContext) { wins = opponents.count }
    func didLoadAll(_ context: LoadContext) { strength = opponents.map(\.wins).reduce(0, +) }
  }

  @Test func `the second phase sees every object's first`() throws {
    let teams = (0..<120).map { _ in Phased() }
    for (number, team) in teams.enumerated() {
      team.opponents = (1...3).map { teams[(number + $0) % teams.count] }
    }
    let copy = try roundTrip(teams)
    #expect(copy.map(\.strength) == Array(repeating: 9, count: 120))
    for model in [teams, copy] { Archive.dismantle(model) }
  }
}
