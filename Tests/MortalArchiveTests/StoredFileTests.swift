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

  private func data(_ format: Archive.Format) throws -> Data {
    let name = format == .xml ? "version-1.xml" : "version-1.archive"
    return try Data(
      contentsOf: Workspace.package.appending(path: "Tests/Fixtures/Archives/\(name)"))
  }

  @Test(arguments: bothFormats) func `a file of version 1 opens whole`(format: Archive.Format)
    throws
  {
    let club = try Archive.decode(Club.self, from: data(format))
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

  @Test(arguments: bothFormats) func `another process writes the same bytes`(format: Archive.Format)
    throws
  {
    #expect(
      try Archive.encode(Archive.decode(Club.self, from: data(format)), format: format)
        == data(format))
  }
}
