import Foundation
import MortalArchive
import Testing

enum Text { @Archivable final class Note: Block { var words = "milk" } }
enum Music { @Archivable final class Note: Block { var pitch = 0 } }
@Archivable class Block {}
@Archivable(formerly: "Note") final class Jotting {}

/// A load gives the value that was saved, or throws.
@Suite struct ConversionTests {
  private func object(ofClass name: String) -> Data {
    xmlArchive(xmlObject(class: 2), xmlClass(name))
  }

  @Test(arguments: ["MortalArchiveTests.Text.Note", "OldApp.Text.Note", "Text.Note"])
  func `only the module of a class may differ`(name: String) throws {
    let data = object(ofClass: name)
    let both: [AnyClass] = [Music.Note.self, Text.Note.self]
    #expect(try Archive.decode(Block.self, from: data, allowing: both) is Text.Note)
    #expect(try failure { try Archive.decode(Music.Note.self, from: data) }.code == .mismatch)
  }

  @Test(arguments: ["Note", "App.Note", "App.Other.Note", "App.Outer.Text.Note"])
  func `a class of another nesting is unknown`(name: String) throws {
    #expect(throws: ArchiveError.self) {
      try Archive.decode(Block.self, from: object(ofClass: name))
    }
  }

  @Archivable(formerly: "Memo") final class Reminder {}

  @Test func `a former name of one word is that of a class at the top or beside the new one`()
    throws
  {
    for name in ["Memo", "App.Memo", "App.ConversionTests.Memo"] {
      #expect(throws: Never.self) { try Archive.decode(Reminder.self, from: object(ofClass: name)) }
    }
    #expect(throws: ArchiveError.self) { try reload(Text.Note(), as: Jotting.self) }
  }

  @Test func `the arguments of a generic class may move to another module too`() throws {
    let data = xmlArchive(
      xmlObject(class: 2, ["value": "<integer>1</integer>"]),
      xmlClass("Old.Holder&lt;Old.Division&gt;"))
    #expect(try Archive.decode(Holder<Division>.self, from: data).value == .first)
  }

  @Test func `a number that would be rounded is refused`() throws {
    let messages = [
      try failure { try reload(16_777_217, as: Float.self) },
      try failure { try reload((1 << 53) + 1, as: Double.self) },
      try failure { try reload(UInt64.max, as: Double.self) },
      try failure { try reload(0.1, as: Float.self) },
      try failure { try reload(1e-60, as: Float.self) },
      try failure { try reload(2049, as: Float16.self) },
    ].map(\.code)
    #expect(messages.allSatisfy { $0 == .mismatch })
    #expect(throws: ArchiveError.self) {
      try reload(String(repeating: "7", count: 50), as: Decimal.self)
    }
  }

  @Test func `a number that fits exactly is converted`() throws {
    #expect(try reload(16_777_216, as: Float.self) == 16_777_216)
    #expect(try reload(0.5, as: Float16.self) == 0.5)
    #expect(try reload(Double.nan, as: Float.self).isNaN)
    #expect(try reload(1.25e20, as: Decimal.self) == Decimal(string: "125000000000000000000"))
  }

  @Test func `an array with repeats does not become a set`() throws {
    struct Lists: Codable { var tags = ["a", "a"] }
    struct Sets: Codable { var tags: Set<String> }
    let error = try failure { try reload(["x": [1, 2, 1]], as: [String: Set<Int>].self) }
    #expect(error.description.hasPrefix("x: two members of a set"))
    #expect(try failure { try reload(Lists(), as: Sets.self) }.path == "tags")
  }

  @Archivable struct Size { var width = 1 }
  @Archivable struct Colour { var red = 0 }
  struct CodableColour: Codable { var red: Int? }

  @Archivable struct Area {
    var squareMetres = 0

    mutating func didLoad(_ context: LoadContext) throws {
      if let width = try context.decode(Int.self, forKey: "width") { squareMetres = width * width }
    }
  }

  @Test func `a struct with no key in common is refused`() throws {
    let error = try failure { try reload([Size()], as: [Colour].self) }
    #expect(
      error.description.hasPrefix("[0]: Colour has none of the keys that the file has here (width)")
    )
    #expect(try failure { try reload(Size(), as: CodableColour.self) }.code == .mismatch)
    #expect(try failure { try reload([1: 2], as: Colour.self) }.code == .mismatch)
    #expect(try failure { try reload(Size(), as: Branch.self) }.code == .mismatch)
  }

  @Test func `a key that the hook reads is in common`() throws {
    #expect(try reload(Size(width: 3), as: Area.self).squareMetres == 9)
  }

  struct CodableLimits: Codable {
    var minutes: Int?
    var label: String?
    var colour: CodableColour?
  }

  @Archivable struct Limits {
    var minutes: Int? = 30
    var label: String? = "daily"
    var colour: Colour? = Colour()
    var added: Int? = 5
  }

  @Test func `a nil that Codable left out stays nil, and a new property takes its default`() throws
  {
    let limits = try reload(CodableLimits(), as: Limits.self)
    #expect(limits.minutes == nil && limits.label == nil && limits.colour == nil)
    #expect(limits.added == 5)
    #expect(try reload(CodableLimits(minutes: 2), as: Limits.self).minutes == 2)
  }

  struct OneOf: Codable {
    var minutes: Int?
    var keyCount = 0

    enum CodingKeys: CodingKey { case minutes }

    init() {}

    init(from decoder: any Decoder) throws {
      keyCount = try decoder.container(keyedBy: CodingKeys.self).allKeys.count
    }
  }

  @Test func `a decoder does not see the keys that its encoder left out`() throws {
    #expect(try roundTrip(OneOf()).keyCount == 0)
  }
}
