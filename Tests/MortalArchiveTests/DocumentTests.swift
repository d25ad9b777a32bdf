import Foundation
import MortalArchive
import TestSupport
import Testing

@Suite struct DocumentTests {
  /// Every value that the top reaches, with the objects that it refers to by their order.
  private func graph(of document: ArchiveDocument) -> [String] {
    var (values, numbers, lines) = (document.top.map(\.value), [Int: Int](), [String]())
    while let value = values.popLast() {
      if value.className != nil {
        lines.append("#\(numbers[value.id] ?? numbers.count)")
        guard numbers[value.id] == nil else { continue }
        numbers[value.id] = numbers.count
      }
      lines.append("\(value) \(value.data?.base64EncodedString() ?? "") \(value.fields.map(\.key))")
      values += value.elements ?? value.entries?.flatMap { [$0, $1] } ?? value.fields.map(\.value)
    }
    return lines
  }

  @Test(.enabled(if: Workspace.hasSharedData, "the real archives are not beside the repository"))
  func `real archives read as another reader read them, in either form`() throws {
    #expect(Corpus.rows.count == 57)
    for row in Corpus.rows {
      let original = try ArchiveDocument(contentsOf: row.url)
      let other = try ArchiveDocument(
        data: original.data(as: original.format == .xml ? .binary : .xml))
      let back = try ArchiveDocument(data: other.data(as: original.format))
      #expect(other.format != original.format)
      let expected = graph(of: original)
      for document in [original, other, back] {
        #expect(
          document.objectCount == row.objectCount && document.top.map(\.key) == row.top, "\(row)")
        #expect(document.classNames == row.classes && graph(of: document) == expected, "\(row)")
      }
    }
  }

  @Test func `a model can be read with none of its classes`() throws {
    let league = try #require(try ArchiveDocument(data: Archive.encode(League(teamCount: 2))).root)
    let team = try #require(league["teams"]?[1])
    #expect(team.className == "MortalArchiveTests.Team" && team["name"]?.string == "Team 1")
    #expect(team["prestige"]?.int == 50 && team["league"]?.id == league.id)
    #expect(
      team["games"]?[0]?["score"]?.isNil == true && team["nothing"] == nil
        && league["teams"]?[2] == nil)
  }

  @Test func `the forms of Foundation's classes are understood`() throws {
    func root(_ className: String, _ fields: KeyValuePairs<String, String>) throws -> ArchivedValue
    {
      let data = xmlArchive(
        xmlObject(class: 2, fields), xmlClass(className), "<string>a</string>",
        "<string>$null</string>")
      return try #require(try ArchiveDocument(data: data).root)
    }
    #expect(
      try root("NSOrderedSet", ["NS.object.1": "@4", "NS.object.0": "@3"]).decode([String?].self)
        == ["a", nil])
    #expect(try root("NSDictionary", ["NS.key.0": "@3", "NS.object.0": "@3"])["a"]?.string == "a")
    let two = "<integer>2</integer>"
    #expect(
      try root("NSCountedSet", ["NS.count": two, "NS.object0": "@3", "NS.count0": two]).decode(
        [String: Int].self) == ["a": 2])
    #expect(try root("NSMutableString", ["NS.string": "<string>b</string>"]).string == "b")
    #expect(try root("NSMutableData", ["NS.data": "<data>AQI=</data>"]).data == Data([1, 2]))
    #expect(try root("NSNumber", ["NS.dblval": "<real>0.5</real>"]).double == 0.5)
    #expect(try root("NSURL", ["NS.base": "@1", "NS.relative": "@3"]).url == nil)
    let decimal = try root(
      "NSDecimalNumberPlaceholder",
      [
        "NS.exponent": "<integer>-2</integer>", "NS.length": "<integer>1</integer>",
        "NS.negative": "<true/>",
        "NS.mantissa": "<data>OTAAAAAAAAAAAAAAAAAAAA==</data>",
        "NS.mantissa.bo": "<integer>1</integer>",
      ])
    #expect(decimal.decimal?.description == "-123.45")
  }
}
