import Testing

@testable import MortalImage
@testable import MortalLinux

@Suite struct MappingTests {
  @Test func aMappingKeepsTheSpacesInItsName() throws {
    let line = "7f00-8f00 r-xp 00001000 fe:00 42      /my app/a b (deleted)"
    let mapping = try #require(Mapping(line: line))
    #expect(mapping.range == 0x7f00..<0x8f00)
    #expect(mapping.fileOffset == 0x1000)
    #expect([mapping.isExecutable, mapping.isWritable, mapping.isShared] == [true, false, false])
    #expect(mapping.name == "/my app/a b (deleted)")
  }

  @Test func aMappingWithNoNameIsAnonymous() {
    #expect(Mapping(line: "7f00-8f00 rw-p 0 00:00 0 ")?.isAnonymous == true)
  }
}
