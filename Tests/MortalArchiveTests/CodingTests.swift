import Foundation
import MortalArchive
import Testing

/// Writes each property as an object, as a key-value auto-coder does.
class AutoCoded: NSObject, NSCoding {
  var values: [String: Any]

  init(_ values: [String: Any] = [:]) { self.values = values }

  required init?(coder: NSCoder) {
    values = [:]
    for key in ["next", "owner", "year", "spot", "fee", "isOpen"]
    where coder.containsValue(forKey: key) {
      values[key] = coder.decodeObject(forKey: key)
    }
    if let owner = values["owner"] as? CodingTests.Club { values["seen"] = owner.players.count }
  }

  var chainLength: Int {
    sequence(first: self) { $0.values["next"] as? AutoCoded }.reduce(0) { count, _ in count + 1 }
  }

  func encode(with coder: NSCoder) {
    for key in values.keys.sorted() { coder.encode(values[key], forKey: key) }
  }
}

final class OldPitch: AutoCoded {}

final class Crest: NSObject, NSCoding {
  var motto = "onward"
  var stars = 0
  var marks: [UInt8] = []
  weak var club: CodingTests.Club?

  override init() {}

  init?(coder: NSCoder) {
    guard let motto = coder.decodeObject(of: NSString.self, forKey: "motto"), motto.length > 0
    else {
      return nil
    }
    self.motto = String(motto)
    stars = coder.decodeInteger(forKey: "stars")
    marks = coder.withDecodedUnsafeBytes(forKey: "marks") { $0.map(Array.init) ?? [] }
    club = coder.decodeObject(forKey: "club") as? CodingTests.Club
  }

  func encode(with coder: NSCoder) {
    coder.encode(motto, forKey: "motto")
    coder.encode(stars, forKey: "stars")
    coder.encodeBytes(marks, length: marks.count, forKey: "marks")
    coder.encodeConditionalObject(club, forKey: "club")
  }
}

/// A model that moves over from `NSCoding` one class at a time.
@Suite struct CodingTests {
  @Archivable final class Club {
    var crest: Crest?
    var crests = [Crest]()
    weak var favourite: Crest?
    var legacy: AutoCoded?
    var players: [Player] = []
  }

  @Test(arguments: bothFormats) func `an NSCoding object keeps its values and identity`(
    format: Archive.Format
  ) throws {
    let club = Club()
    club.crests = [Crest(), Crest()]
    club.crest = club.crests[1]
    club.favourite = club.crests[0]
    club.crests[1].stars = 3
    club.crests[1].marks = [1, 2]
    club.crests[1].club = club
    let copy = try roundTrip(club, format: format)
    #expect(copy.crest === copy.crests[1] && copy.favourite === copy.crests[0])
    #expect(copy.crest?.motto == "onward" && copy.crest?.stars == 3 && copy.crest?.marks == [1, 2])
    #expect(copy.crest?.club === copy)
  }

  @Test func `an NSCoding object may be the root, and sees whole objects`() throws {
    let club = Club()
    club.players = [Player(name: "Ann")]
    let copy = try roundTrip(OldPitch(["owner": club, "year": [1: "a"]]) as AutoCoded)
    #expect(copy is OldPitch)
    #expect(copy.values["seen"] as? Int == 1)
    #expect(copy.values["year"] as? [Int: String] == [1: "a"])
  }

  @Test func `a cycle loads only if it passes through a var of an archivable class`() throws {
    let club = Club()
    club.legacy = AutoCoded(["next": AutoCoded(["owner": club])])
    let copy = try roundTrip(club)
    #expect((copy.legacy?.values["next"] as? AutoCoded)?.values["owner"] as? Club === copy)
    for model in [club, copy] { Archive.dismantle(model) }

    let loop = AutoCoded()
    loop.values["next"] = [loop]
    defer { loop.values = [:] }
    let foreign = try NSKeyedArchiver.archivedData(
      withRootObject: loop, requiringSecureCoding: false)
    let errors = [
      try failure { try Archive.encode(loop) },
      try failure { try Archive.decode(AutoCoded.self, from: foreign) },
    ]
    for error in errors { #expect(error.message.contains("each AutoCoded in it needs the next")) }
  }

  @Test func `what an NSCoding object cannot write or read is named`() throws {
    let club = Club()
    club.crests = [Crest()]
    club.crests[0].motto = ""
    let unreadable = try failure { try Archive.encode(club) }
    #expect(unreadable.description.hasPrefix("crests[0]: Crest.init(coder:) returned nil"))
    let unwritable = try failure { try Archive.encode(AutoCoded(["next": Position.kicker])) }
    #expect(unwritable.description.hasPrefix("next: an NSCoder cannot archive Position"))

    let fields: KeyValuePairs = ["motto": "<string>a</string>", "stars": "<real>0.5</real>"]
    let data = xmlArchive(xmlObject(class: 2, fields), xmlClass("Crest"))
    #expect(try failure { try Archive.decode(Crest.self, from: data) }.path == "stars")
  }

  @Test func `an NSCoding object carries the keys that it does not read`() throws {
    let data = xmlArchive(
      xmlObject(class: 2, ["gadget": "@3", "club": "@5"]), xmlClass("AutoCoded"),
      xmlObject(class: 4),
      xmlClass("Gadget"), xmlObject(class: 6, ["stars": "<true/>"]), xmlClass("Crest"))
    let saved = try ArchiveDocument(
      data: Archive.encode(Archive.decode(AutoCoded.self, from: data)))
    #expect(saved.root?["gadget"]?.className == "Gadget")
    #expect(saved.root?["club"]?["stars"]?.bool == true)

    let read = xmlArchive(
      xmlObject(class: 2, ["next": "@3"]), xmlClass("AutoCoded"), xmlObject(class: 4),
      xmlClass("Gadget"))
    let error = try failure { try Archive.decode(AutoCoded.self, from: read) }
    #expect(error.code == .unknownClass && error.path == "next")
  }

  @Archivable final class Shelf {
    var numbers: [NSNumber] = []
    var price: NSDecimalNumber = 0
    var name = NSMutableString(string: "")
    var list = NSMutableArray()
    var sameList: NSArray?
    var table = NSDictionary()
    var set = NSMutableSet()
    var ordered = NSOrderedSet()
    var counted = NSCountedSet()
    var indexes = NSIndexSet()
  }

  @Test(arguments: bothFormats) func `the classes of Foundation come back equal`(
    format: Archive.Format
  ) throws {
    let shelf = Shelf()
    shelf.numbers = [true, -3, 0.5, NSNumber(value: UInt64.max)]
    shelf.price = NSDecimalNumber(string: "-12345678901234567890.5")
    shelf.name.append("Owls")
    shelf.list.addObjects(from: [Player(name: "Ann"), shelf, NSNull()])
    shelf.sameList = shelf.list
    shelf.table = [
      "date": Date(timeIntervalSince1970: 1), "id": UUID(), "site": URL(filePath: "/a"),
      2: Data([1]),
    ]
    shelf.set.addObjects(from: ["a", 1])
    shelf.ordered = NSOrderedSet(array: ["z", "a"])
    for member in ["a", "b", "a"] { shelf.counted.add(member) }
    shelf.indexes = NSIndexSet(indexSet: IndexSet([1, 2, 9]))

    let copy = try roundTrip(shelf, format: format)
    #expect(copy.numbers == shelf.numbers && copy.price == shelf.price && copy.name == shelf.name)
    #expect(copy.list === copy.sameList && copy.list[1] as? Shelf === copy)
    #expect((copy.list[0] as? Player)?.name == "Ann" && copy.list[2] is NSNull)
    #expect(copy.table == shelf.table && copy.set == shelf.set && copy.ordered == shelf.ordered)
    #expect(copy.counted.count(for: "a") == 2 && copy.indexes == shelf.indexes)
    for model in [shelf, copy] { Archive.dismantle(model) }
  }

  final class Bare: NSCoding {
    init() {}
    init?(coder: NSCoder) {}
    func encode(with coder: NSCoder) {}
  }

  @Test func `a collection may hold any NSCoding object, and come from Core Foundation`() throws {
    #expect(try roundTrip(NSArray(object: Bare()))[0] is Bare)
    let letters = NSCharacterSet(charactersIn: "ab")
    #expect(try roundTrip(letters).characterIsMember(98))
  }

  @Test func `a file cannot choose just any class of Foundation`() throws {
    for name in ["NSNotification", "Foundation.NSNotification"] {
      let data = xmlArchive("<array>@2</array>", xmlObject(class: 3), xmlClass(name))
      #expect(try failure { try Archive.decode(NSArray.self, from: data) }.code == .unknownClass)
    }
  }

  @Test func `what Foundation could not make again is not saved`() throws {
    let insets = try failure { try Archive.encode([NSValue(edgeInsets: NSEdgeInsets())]) }
    #expect(insets.description.hasPrefix("[0]: only an NSValue of a point"))
    let decimals = try failure { try Archive.encode(AutoCoded(["next": Set([Decimal(3)])])) }
    #expect(decimals.description.hasPrefix("next: Foundation cannot hash an NSDecimalNumber"))
  }

  @Test func `a property may change between Swift's collections and Foundation's`() throws {
    #expect(try reload(NSMutableArray(array: [1, 2]), as: [Int].self) == [1, 2])
    #expect(try reload([1, 2], as: NSMutableArray.self) == [1, 2])
    #expect(try failure { try reload("a", as: NSNumber.self) }.code == .mismatch)
  }

  @Test func `deep chains of NSCoding objects and of arrays need no stack`() async throws {
    let depth = 2000
    try await onSmallStack {
      var chain: AutoCoded? = AutoCoded()
      var nest: NSArray? = NSArray()
      for _ in 1..<depth {
        chain = chain.map { AutoCoded(["next": $0]) }
        nest = nest.map { NSArray(object: $0) }
      }
      var copy = try roundTrip(chain)
      #expect(copy?.chainLength == depth)
      var nestCopy = try roundTrip(nest)
      #expect(try ArchiveDocument(data: Archive.encode(nestCopy)).objectCount == depth + 2)
      Archive.release(&chain)
      Archive.release(&copy)
      Archive.release(&nest)
      Archive.release(&nestCopy)
    }
  }

  @Archivable(formerly: "OldPitch") final class Pitch {
    var spot = CGPoint.zero
    var size: CGSize?
    var frames: [CGRect] = []
    var range = NSRange()
    var zone = TimeZone.gmt
    var locale = Locale(identifier: "en")
  }

  @Test func `the values that Foundation boxes load into their Swift types`() throws {
    let frame = CGRect(x: -1.5, y: 2, width: 3, height: 4)
    let old = OldPitch([
      "spot": NSValue(point: CGPoint(x: 1, y: 2)), "size": NSValue(size: frame.size),
      "frames": [NSValue(rect: frame)], "range": NSValue(range: NSRange(3..<7)),
      "zone": try #require(NSTimeZone(name: "Europe/Paris")),
      "locale": NSLocale(localeIdentifier: "fr_FR"),
    ])
    let data = try NSKeyedArchiver.archivedData(withRootObject: old, requiringSecureCoding: false)
    let loaded = try Archive.decode(Pitch.self, from: data)
    for pitch in [loaded, try roundTrip(loaded), try reload(old, as: Pitch.self)] {
      #expect(pitch.spot == CGPoint(x: 1, y: 2) && pitch.size == frame.size)
      #expect(pitch.frames == [frame] && pitch.range == NSRange(3..<7))
      #expect(pitch.zone.identifier == "Europe/Paris" && pitch.locale.identifier == "fr_FR")
    }
    #expect(try reload(NSValue(range: NSRange(3..<7)), as: Range<Int>.self) == 3..<7)
    #expect(
      try failure { try reload(NSValue(size: frame.size), as: CGPoint.self) }.code == .mismatch)
  }

  @Archivable(name: "MortalArchiveTests.OldPitch") @BoxedNumbers final class BoxedPitch {
    var year = 2026
    var isOpen = true
    var spot = CGPoint(x: 1, y: 2)
    var fee: Decimal = 12.5
  }

  @Test func `an auto-coder reads boxed numbers`() throws {
    let pitch = BoxedPitch()
    pitch.year = 2030
    pitch.fee = 0.25
    pitch.spot.y = 7
    let unarchiver = try NSKeyedUnarchiver(forReadingFrom: Archive.encode(pitch))
    unarchiver.requiresSecureCoding = false
    let old = try #require(unarchiver.decodeObject(forKey: "root") as? OldPitch)
    #expect(old.values["year"] as? Int == 2030 && old.values["isOpen"] as? Bool == true)
    #expect((old.values["spot"] as? NSValue)?.pointValue == pitch.spot)
    let copy = try roundTrip(pitch)
    #expect(copy.year == 2030 && copy.fee == 0.25 && copy.spot == pitch.spot)
  }
}
