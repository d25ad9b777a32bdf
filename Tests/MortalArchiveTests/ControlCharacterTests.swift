import Foundation
import MortalArchive
import Testing

/// XML 1.0 has no way to write most control characters, and a strict reader refuses `&#7;`.
@Suite struct ControlCharacterTests {
  private let text = "bell\u{7} \u{ffff}"

  private func isLegalXML(_ data: Data) -> Bool {
    let text = String(decoding: data, as: UTF8.self)
    return !text.contains("&#") && !text.unicodeScalars.contains("\u{ffff}")
  }

  @Test func `a conversion to XML is legal, and keeps each string and its number`() throws {
    let original = try ArchiveDocument(data: Archive.encode([text: text]))
    let data = try original.data(as: .xml)
    #expect(isLegalXML(data))
    #expect(try Archive.decode([String: String].self, from: data) == [text: text])
    #expect(try ArchiveDocument(data: data).root?[text]?.id == original.root?[text]?.id)
  }

  @Test func `a mutable string is legal XML too, saved or converted`() throws {
    let string = NSMutableString(string: text)
    let saved = try Archive.encode(string, format: .xml)
    let converted = try ArchiveDocument(data: Archive.encode(string)).data(as: .xml)
    for data in [saved, converted] {
      #expect(isLegalXML(data))
      #expect(try Archive.decode(String.self, from: data) == text)
    }
  }

  @Test func `a conversion to binary gives Foundation the exact string back`() throws {
    let data = try ArchiveDocument(data: Archive.encode(text, format: .xml)).data(as: .binary)
    let unarchiver = try NSKeyedUnarchiver(forReadingFrom: data)
    unarchiver.requiresSecureCoding = false
    #expect(unarchiver.decodeObject(forKey: NSKeyedArchiveRootObjectKey) as? String == text)
  }

  @Test func `a control character in the key of an object is refused`() throws {
    let data = xmlArchive(xmlObject(class: 2, ["bell&#7;": "<true/>"]), xmlClass("Door"))
    let error = try failure { try ArchiveDocument(data: data).data(as: .xml) }
    #expect(error.message.contains("U+0007"))
  }
}
