import Foundation
import MortalArchive
import TestSupport
import Testing

@Archivable struct Login: Codable {
  var user = ""
  var password = ""
}

extension Login {
  private enum CodingKeys: String, CodingKey { case user }
}

@Archivable struct Invoice: Codable {
  var fee = 0
  @ArchiveKey("note") var note = ""
  @NotArchived var draft = ""
}

extension Invoice {
  enum CodingKeys: String, CodingKey { case fee = "amount" }
}

@Archivable final class Vault<Content: Codable> {
  var content: Content?
  var password = ""
}

extension Vault: Encodable where Content: Equatable {
  fileprivate enum CodingKeys: CodingKey { case content }

  func encode(to encoder: any Encoder) throws {
    var container = encoder.container(keyedBy: CodingKeys.self)
    try container.encode(content, forKey: .content)
  }
}

/// A save writes all of a model in a way that loads, or throws.
@Suite struct OmissionTests {
  @Archivable(name: "Format") final class FixedFormat {
    let version = 3
    let units = ["m", "s"]
  }

  @Archivable(name: "Format") final class OpenFormat {
    var version = 4
    var units: [String] = []
  }

  @Test func `a constant is written`() throws {
    let format = try reload(FixedFormat(), as: OpenFormat.self)
    #expect(format.version == 3 && format.units == ["m", "s"])
    #expect(try reload(OpenFormat(), as: FixedFormat.self).version == 3)
  }

  @Archivable class Base { let id = 1 }
  @Archivable final class Derived: Base { @ArchiveKey("id") var number = 0 }

  @Test func `a superclass's constant leaves its key to a variable`() throws {
    let data = xmlArchive(
      xmlObject(class: 2, ["id": "<integer>9</integer>"]), xmlClass("OmissionTests.Derived"))
    #expect(try roundTrip(Archive.decode(Derived.self, from: data)).number == 9)
  }

  @Test func `coding keys in an extension are obeyed`() throws {
    let error = try failure { try Archive.encode(["a": Login()]) }
    #expect(
      error.description.hasPrefix("a.password: the CodingKeys of Login leave this property out"))
    #expect(try failure { try Archive.encode(Vault<Int>()) }.path == "password")
    #expect(try reload(["amount": 42], as: Invoice.self).fee == 42)
    #expect(try roundTrip(Invoice(note: "paid")).note == "paid")
  }

  class Account: Codable { var balance = 0 }
  final class Savings: Account {}
  struct Card: Codable { var account: Account }
  @Archivable final class MovedAccount { var balance = 0 }

  @Test func `a Codable object that is shared or subclassed is refused`() throws {
    let account = Account()
    let shared = try failure { try Archive.encode([account, account]) }
    #expect(shared.description.hasPrefix("[1]: this Account is also held elsewhere"))
    let nested = try failure {
      try Archive.encode([Card(account: account), Card(account: account)])
    }
    #expect(nested.path == "[1].account")
    let subclassed = try failure { try Archive.encode([Savings() as Account]) }
    #expect(subclassed.description.hasPrefix("[0]: this Savings would load as a Account"))
  }

  @Test func `a Codable class that becomes archivable opens its old files`() throws {
    let account = Account()
    account.balance = 12
    #expect(try reload([account, Account()], as: [MovedAccount].self).map(\.balance) == [12, 0])
  }

  @Archivable final class Tag: Hashable {
    var name = ""
    @NotArchived var session = 0

    static func == (left: Tag, right: Tag) -> Bool {
      left.name == right.name && left.session == right.session
    }

    func hash(into hasher: inout Hasher) { hasher.combine(name) }
  }

  @Archivable struct Stamp: Hashable { @NotArchived var session = 0 }

  struct Ticket: Codable, Hashable {
    var seat = 0
    var session = 0

    enum CodingKeys: CodingKey { case seat }
  }

  @Test func `members that would be equal once loaded are refused`() throws {
    let tags = [Tag(), Tag()]
    tags[1].session = 1
    let errors = [
      try failure { try Archive.encode(["all": Set(tags)]) },
      try failure { try Archive.encode(["all": [tags[0]: 1, tags[1]: 2]]) },
      try failure { try Archive.encode(["all": Set([Stamp(), Stamp(session: 1)])]) },
      try failure {
        try Archive.encode(["all": [Ticket(): Branch(), Ticket(session: 1): Branch()]])
      },
    ]
    for error in errors { #expect(error.description.hasPrefix("all: two members of a set")) }
  }

  struct Percentage: Codable {
    var value: Int

    init(value: Int) { self.value = value }

    init(from decoder: any Decoder) throws {
      value = try decoder.container(keyedBy: CodingKeys.self).decode(Int.self, forKey: .value)
      if value > 100 { throw CancellationError() }
    }
  }

  struct Grade: RawRepresentable {
    var rawValue: Int

    init?(rawValue: Int) {
      guard rawValue < 6 else { return nil }
      self.rawValue = rawValue
    }
  }

  @Test func `a value that its own type would not read is refused, and the old file stays`() throws
  {
    let url = Workspace.newFolder().appending(path: "marks")
    try Archive.save([Percentage(value: 1)], to: url)
    let error = try failure {
      try Archive.save([Percentage(value: 2), Percentage(value: 200)], to: url)
    }
    #expect(error.path == "[1]" && error.underlyingError is CancellationError)
    #expect(try Archive.load([Percentage].self, from: url).map(\.value) == [1])

    var grade = try #require(Grade(rawValue: 5))
    grade.rawValue += 1
    #expect(try failure { try Archive.encode([grade]) }.path == "[0]")
  }

  @Archivable final class Plain: NSObject {
    @NotArchived private let construction: Void = CallCount.add()
  }

  @Test func `a set of objects that hash by identity is saved with no trial load`() throws {
    let objects = Set([Plain(), Plain()])
    #expect(try CallCount.calls { _ = try Archive.encode(objects) } == 0)
  }
}
