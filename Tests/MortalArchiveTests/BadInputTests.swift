import Foundation
import MortalArchive
import Testing

@Suite struct BadInputTests {
  private func message<Root>(_ data: Data, as type: Root.Type = Branch.self) throws -> String {
    try failure { try Archive.decode(type, from: data) }.description
  }

  @Test(arguments: [
    ("", "the file is empty"), ("bpl", "truncated"), (#"{"teams": []}"#, "neither a binary nor"),
    ("version https://git-lfs.github.com/spec/v1", "Git LFS"), ("hello", "neither a binary nor"),
    ("<plist><dict/></plist>", "a plain property list"), ("<html/>", "whose root is <html>"),
    ("<plist>\n<dict></array></plist>", "line 2: mismatched tags"),
    ("<plist><dict>\n<<<<<<< HEAD\n", "line 2: expected a name, found '<<<<<<< HEAD'"),
    ("<plist version='1' version='2'/>", "line 1: <plist> has the attribute 'version' twice"),
    ("<\0p\0", "line 1: the text has zero bytes"), ("\0<\0p", "line 1: the text has zero bytes"),
    ("<plist><integer>99999999999999999999</integer></plist>", "does not fit"),
    ("<plist>" + String(repeating: "<array>", count: 210), "nests more than 200 deep"),
    (
      #"<!DOCTYPE plist [<!ENTITY e SYSTEM "other.xml">]><plist><string>&e;</string></plist>"#,
      "no other is ever loaded"
    ),
  ])
  func `what is no archive is named`(text: String, expected: String) throws {
    #expect(try message(Data(text.utf8)).contains(expected))
  }

  @Test(arguments: bothFormats) func `a file cut short at any byte is refused`(
    format: Archive.Format
  ) throws {
    let data = try Archive.encode(Branch.chain(depth: 2), format: format)
    let rootTag = Data(#"<plist version="1.0">"#.utf8)
    for length in 1..<data.count - 1 {
      let text = try message(data.prefix(length))
      let hasNoElement = format == .xml && !data.prefix(length).contains(rootTag)
      #expect(text.contains(hasNoElement ? "ends before" : "truncated"), "\(length): \(text)")
    }
  }

  @Test func `an error gives the path to the value`() throws {
    let league = League(teamCount: 4)
    let document = try ArchiveDocument(data: Archive.encode(league))
    let team = try #require(document.root?["teams"]?[3])
    func replacingHome(with number: Int) throws -> Data {
      var text = try xmlText(of: league)
      let homes = text.matches(
        of: /<key>home<\/key>\s*<dict>\s*<key>CF\$UID<\/key>\s*<integer>(\d+)/
      ).map(\.1)
      let home = try #require(homes.first { $0 == "\(team.id)" })
      text.replaceSubrange(home.startIndex..<home.endIndex, with: "\(number)")
      return Data(text.utf8)
    }
    let player = try #require(team["players"]?[0])
    #expect(
      try message(replacingHome(with: player.id), as: League.self)
        == "teams[0].games[1].home: expected Team, found Player")
    #expect(
      try message(replacingHome(with: 0), as: League.self)
        == "teams[0].games[1].home: expected Team, found nil")
    #expect(
      try message(replacingHome(with: 999), as: League.self)
        == "teams[0].games[1].home: the reference to object 999 is out of range: there are \(document.objectCount)"
    )
  }

  @Test func `values that do not fit are refused`() throws {
    func message<New>(_ old: some Any, as type: New.Type) throws -> String {
      try failure { try reload(old, as: type) }.description
    }
    #expect(try message([1, 300], as: [UInt8].self) == "[1]: the number 300 does not fit in UInt8")
    #expect(
      try message(["a b": 1.5], as: [String: Int].self)
        == #"["a b"]: the number 1.5 does not fit in Int"#)
    #expect(try message(1e300, as: Float.self) == "the number 1e+300 does not fit in Float")
    #expect(try message("7", as: Int.self) == "expected Int, found a string")
    #expect(try message("coach", as: Position.self) == #""coach" is not a value of Position"#)
    #expect(try message("party", as: Event.self).hasPrefix("Event has no case 'party'"))
    #expect(
      try message([["street": [1]]], as: [Address].self)
        == "[0].street: expected String, found an array")
    #expect(
      try message(["years": 1], as: Contract.self).hasPrefix("player: the file has no such key"))
  }

  @Test func `a class that the property cannot hold is never made`() throws {
    try Census.expectAllFreed {
      let branch = xmlArchive(xmlObject(class: 2), xmlClass("MortalArchiveTests.Branch"))
      #expect(try message(branch, as: Player.self) == "expected Player, found Branch")
      let unknown = try failure {
        try Archive.decode(
          Player.self, from: xmlArchive(xmlObject(class: 2), xmlClass("App.Coach")))
      }
      #expect(
        unknown.code == .unknownClass && unknown.message.contains("unknown class 'App.Coach'"))
    }
  }

  @Test func `a broken structure is named`() throws {
    #expect(try message(xmlArchive(xmlObject(class: 7))).contains("class is out of range"))
    #expect(try message(xmlArchive("@1")) == "object 1 is itself a reference")
    let uneven = xmlObject(class: 2, ["NS.keys": "<array>@0</array>", "NS.objects": "<array/>"])
    #expect(
      try message(xmlArchive(uneven, xmlClass("NSDictionary")))
        == "the counts of keys (1) and values (0) differ")
  }

  @Test func `a cycle that the types cannot express is named`() throws {
    let cell = xmlObject(
      class: 2,
      [
        "number": "<integer>1</integer>", "older": "<array>@1</array>",
        "choice": "<string>none</string>",
      ])
    #expect(
      try message(xmlArchive(cell, xmlClass("Cell")), as: Cell.self).hasPrefix(
        "a cycle that the types cannot express: each Cell"))
    let event = "<dict><key>after</key><dict><key>_0</key><array>@1</array></dict></dict>"
    #expect(try message(xmlArchive(event), as: Event.self).hasSuffix("this one contains itself"))
  }

  @Test func `a small file cannot stand for a huge model`() throws {
    func repeating(_ number: Int) -> String {
      "<array>" + String(repeating: "@\(number)", count: 300) + "</array>"
    }
    let cube = xmlArchive(repeating(2), repeating(3), repeating(4), "<array/>")
    #expect(try failure { try Archive.decode([[[[Int]]]].self, from: cube) }.code == .tooLarge)

    let doubling = (2...60).map {
      "<dict><key>after</key><dict><key>_0</key><array>@\($0)@\($0)</array></dict></dict>"
    }
    let events = xmlArchive(doubling.joined(), "<string>none</string>")
    #expect(try failure { try Archive.decode(Event.self, from: events) }.code == .tooLarge)
  }

  @Test(
    arguments: [
      (
        [0xaf, 0x13, 0x7f, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff],
        "out of range for the file's size"
      ),
      ([0xa1, 0x05], "the reference to value 5 is out of range"),
      ([0xa1, 0x00], "contains itself"),
      ([0x13, 0x01], "cut short"), ([0x70], "begins no kind of value"),
    ] as [([UInt8], String)])
  func `counts and references of the binary form are checked`(value: [UInt8], expected: String)
    throws
  {
    let trailer = [0x101, 1, 0, UInt64(8 + value.count)].flatMap {
      withUnsafeBytes(of: $0.bigEndian, Array.init)
    }
    let parts: [[UInt8]] = [Array("bplist00".utf8), value, [8], trailer]
    #expect(try message(Data(parts.joined())).contains(expected))
  }

  @Test func `XML reads the same however an editor saved it`() throws {
    let value = ["é🏈": "two\nlines"]
    let text = try xmlText(of: value)
    let commented = text.replacing("<dict>", with: "<!-- <a> --><dict>").replacing(
      "two", with: "<![CDATA[two]]>")
    let wide = "\u{feff}" + text.replacing("UTF-8", with: "UTF-16")
    let variants = [
      Data(("\u{feff}" + text).utf8), Data(text.replacing("\n", with: "\r\n").utf8),
      Data(commented.utf8),
      wide.data(using: .utf16LittleEndian), wide.data(using: .utf16BigEndian),
      wide.data(using: .utf32LittleEndian), wide.data(using: .utf32BigEndian),
    ]
    for data in variants {
      #expect(try Archive.decode([String: String].self, from: data ?? Data()) == value)
    }
  }

  @Test(arguments: [
    ("ISO-8859-1", String.Encoding.isoLatin1), ("iso-8859-1", .isoLatin1),
    ("UTF-16LE", .utf16LittleEndian), ("UTF-16BE", .utf16BigEndian),
  ])
  func `without a byte-order mark the declaration names the encoding`(
    name: String, encoding: String.Encoding
  ) throws {
    let data = try #require(
      xmlText(of: "café").replacing("UTF-8", with: name).data(using: encoding))
    #expect(try Archive.decode(String.self, from: data) == "café")
  }

  @Test func `text that is not in its encoding is refused`() throws {
    let latin1 = try #require("<plist>\n<string>é".data(using: .isoLatin1))
    #expect(try message(latin1) == "line 2: the text is not valid UTF-8; save it as UTF-8")
    let loneSurrogate = Data([0xff, 0xfe, 0x3c, 0x00, 0x00, 0xd8, 0x3e, 0x00])
    #expect(try message(loneSurrogate) == "line 1: the text is not valid UTF-16; save it as UTF-8")
  }

  @Test func `an attribute that is repeated among very many is refused`() throws {
    let attributes = (0..<1000).map { "a\($0)=''" }.joined(separator: " ")
    let text = "<plist \(attributes) a7=''/>"
    #expect(try message(Data(text.utf8)) == "line 1: <plist> has the attribute 'a7' twice")
  }

  class Plain { var hidden = 0 }
  @Archivable final class OnPlain: Plain { init(_: Int) {} }
  final class Unmarked: Player {}
  @Archivable final class Both: Codable {}
  struct Envelope: Codable { let inside: Both }

  @Test func `a model that would lose something is not saved`() throws {
    #expect(
      try failure { try Archive.encode(OnPlain(0)) }.message.contains(
        "from Plain, which needs @Archivable"))
    #expect(
      try failure { try Archive.encode(["a": Unmarked(name: "") as Player]) }.description.hasPrefix(
        "a: Unmarked needs @Archivable"))
    #expect(
      try failure { try Archive.encode(Envelope(inside: Both())) }.description.hasPrefix(
        "inside: Both would lose its identity"))
    #expect(try failure { try Archive.encode(Plain()) }.code == .unsupported)
  }
}
