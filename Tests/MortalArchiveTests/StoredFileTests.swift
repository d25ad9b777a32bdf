import Foundation
import MortalArchive
import TestSupport
import Testing

/// Files that a released version wrote. Never change them or these types: add new ones.
@Suite struct StoredFileTests {
  @Archivable class Person {
    let name: String
    weak var club: Club?

    init(name: String) { self.name = name }
  }

  @Archivable final class Captain: Person { var caps = 0 }

  @Archivable struct Loan {
    let person: Person
    unowned let lender: Club
  }

  @Archivable enum Status {
    case free
    case signed(Person, until: Int)
  }

  enum Kit: String { case home, away }

  struct Ground: Codable, Equatable {
    var seats: Int
    var gates: [Int: String]
    var roof: Bool?
  }

  @Archivable final class Club {
    var integers: [Int64] = []
    var large: UInt64 = 0
    var huge: Int128 = 0
    var real = 0.0
    var single: Float = 0
    var flag = false
    var boxed: Int?
    var twice: Int??
    var texts: [String?] = []
    var initial: Character = " "
    var fee: Decimal = 0
    var crest = Data()
    var founded: Date?
    var site: URL?
    var id: UUID?
    var kit = Kit.home
    var colours: Set<String> = []
    var ground: Ground?
    var people: [String: Person] = [:]
    var loans: [Loan] = []
    var statuses: [Status] = []
    var rival: Club?
  }

  private static let texts = ["Owls 🦉", "$null", nil, "", "a\r\n\u{7}"]
  private static let ground = Ground(seats: 9000, gates: [1: "North", 2: "South"])
  private static let id = UUID(uuidString: "71DC068E-3420-45FF-919E-3A267D55EC22")

  private func data(_ name: String) throws -> Data {
    try Data(contentsOf: Workspace.package.appending(path: "Tests/Fixtures/Archives/\(name)"))
  }

  @Test(arguments: ["version-1.archive", "version-1.xml", "version-2.archive"])
  func `a stored file opens whole`(name: String) throws {
    let club = try Archive.decode(Club.self, from: data(name))
    #expect(club.integers == [.min, 0, 300] && club.large == .max && club.huge == .min)
    #expect(club.real == 0.1 && club.single == 0.1 && club.fee.description == "12.34")
    #expect(club.flag && club.boxed == 7 && club.twice == .some(nil))
    #expect(club.texts == Self.texts && club.initial == "é" && club.crest == Data([0, 255]))
    #expect(club.founded?.timeIntervalSinceReferenceDate == 1.25 && club.id == Self.id)
    #expect(club.site?.absoluteString == "https://example.com/a/b")
    #expect(
      club.kit == .away && club.colours == ["red", "white", "blue"] && club.ground == Self.ground)

    let captain = try #require(club.people["captain"] as? Captain)
    #expect(captain.name == "Ann" && captain.caps == 12 && captain.club === club)
    #expect(club.rival?.rival === club && club.loans.first?.lender === club.rival)
    #expect(
      club.loans.first?.person === club.people["keeper"] && club.people["keeper"]?.name == "Bob")
    guard case .free = club.statuses.first,
      case .signed(let signed, until: 2030) = club.statuses.last
    else {
      return #expect(Bool(false), "found \(club.statuses)")
    }
    #expect(signed === captain)
  }

  @Test(arguments: ["version-1.archive", "version-1.xml", "version-2.archive"])
  func `another process writes the same bytes`(name: String) throws {
    let club = try Archive.decode(Club.self, from: data(name))
    #expect(try Archive.encode(club) == data("version-2.archive"))
  }

  /// It was only `Codable`, and its `minutes` were nil.
  @Archivable struct Limits: Codable {
    var minutes: Int? = 30
    var label: String?
  }

  /// It was only `Codable`, and one object was in the array twice.
  @Archivable final class Account { var balance = 0 }

  /// It was archivable already, and had no `overtime`.
  @Archivable struct Rules: Codable {
    var rounds = 0
    var draws = false
    var overtime: Int? = 5
  }

  @Archivable final class Season {
    let version = 3
    @Doubling var score = 0
    var limits = Limits()
    var accounts: [Account] = []
    var rules = Rules()
    var spot = CGPoint.zero
    var zone: TimeZone?
    var half: Float16 = 0
  }

  @Test func `a stored file with Codable values opens once its types are archivable`() throws {
    let loaded = try Archive.decode(Season.self, from: data("version-1-codable.archive"))
    for season in [loaded, try roundTrip(loaded)] {
      #expect(season.limits.minutes == nil && season.limits.label == "daily")
      #expect(season.rules.rounds == 9 && season.rules.draws && season.rules.overtime == 5)
      #expect(
        season.score == 6 && season.accounts.map(\.balance) == [12, 12] && season.half == 0.5)
      #expect(season.spot == CGPoint(x: 1, y: 2) && season.zone?.identifier == "Europe/Paris")
    }
    #expect(try ArchiveDocument(data: Archive.encode(loaded)).root?["removed"]?.string == "old")
  }

  /// It was archivable already, and had no `minutes`. Its keys happen to be in sorted order.
  @Archivable struct Match: Codable {
    var label: String?
    var rounds = 0
    var minutes: Int? = 30
  }

  @Test func `a struct that stored a nil was not Codable, so a new optional gets its default`()
    throws
  {
    let data = xmlArchive(
      xmlObject(class: 2, ["NS.keys": "<array>@3@4</array>", "NS.objects": "<array>@5@7</array>"]),
      xmlClass("NSDictionary"), "<string>label</string>", "<string>rounds</string>",
      xmlObject(class: 6), xmlClass("NSNull"), "<integer>9</integer>")
    #expect(try Archive.decode(Match.self, from: data).minutes == 30)
  }
}
