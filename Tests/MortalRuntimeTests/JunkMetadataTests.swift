import ImageSupport
import TestSupport
import Testing

@testable import MortalHeapReader
@testable import MortalImage
@testable import MortalLinux
@testable import MortalRuntime

@Suite struct JunkMetadataTests {
  @Test func randomNamesAreParsedOrRefused() throws {
    let engine = LayoutEngine(reflection: try OwnProcess.reflection())
    let pieces = """
      Si SS Sa Sq SD y G t _ c Sg x q_ Qz 1a 03abcA0 s V C O P p Xw Xo Xl XP m XMt Xp A AA Ab3C A9_ \
      Bo Bi64_ Bi_ Bf0_ Bv9_ BV $9_ $99999999999_ Ieg_ Iegnr_ l r_l Rz Rsz QP Qp K Ya E F LL fU_ HC g_ S999i
      """.split(separator: " ")
    var random = SeededGenerator(seed: 2)
    var laidOut = 0
    for _ in 0..<30_000 {
      let name = (0...random.number(below: 7)).map { _ in pieces[random.number(below: pieces.count)]
      }
      let type = MangledNameParser.parse(Array(name.joined().utf8), at: nil, in: engine.reflection)
      if let type, engine.layout(of: type) != nil, !type.name.isEmpty { laidOut += 1 }
    }
    #expect(laidOut > 500)
  }

  @Test func aTypeThatNestsTooDeeplyIsUnknown() throws {
    let reflection = try OwnProcess.reflection()
    let name = "Si" + String(repeating: "Sg", count: 5000)
    let type = try #require(MangledNameParser.parse(Array(name.utf8), at: nil, in: reflection))
    #expect(type.depth <= TypeTable.depthLimit)
    #expect(LayoutEngine(reflection: reflection).layout(of: type) == nil)
  }

  /// Overwrites parts of this process's own reflection data, in a copy, and reads 500 of its types.
  @Test(arguments: 0..<4) func damagedDescriptorsAreSurvived(seed: Int) throws {
    let classes = [LayoutEngine.self, Reflection.self, ValueLayout.self, Tracer.self, TypeRef.self]
      .map { (type: AnyClass) in OwnProcess.metadata(of: type) }
    let healthy = try OwnProcess.reflection()
    let image = healthy.images[0]
    let targets = [
      "swift5_fieldmd", "swift5_typeref", "swift5_builtin", "swift5_mpenum", ".rodata",
    ]
    .compactMap(image.section(named:))
    var contents: [Address: [UInt8]] = [:]
    for range in (healthy.images.map(\.range)).merged() {
      var address = range.lowerBound
      while address < range.upperBound {
        let bytes = healthy.memory.bytes(from: address)
        if let bytes, bytes.count < 30 << 20 || image.range.contains(address) {
          contents[address] = Array(bytes)
        }
        address = address.offset(by: bytes?.count ?? 1).roundedUp(to: bytes == nil ? 4096 : 1)
      }
    }
    var random = SeededGenerator(seed: seed)
    for section in targets {
      let region = try #require(contents.keys.filter { $0 <= section.lowerBound }.max())
      for _ in 0..<section.count / (20 << seed) {
        let offset = Int(section.lowerBound - region) + random.number(below: section.count)
        contents[region]?[offset] = UInt8(random.number(below: 256))
      }
    }

    let damaged = Reflection(memory: FrozenMemory(contents: contents), images: healthy.images)
    var catalog = ShapeCatalog(reflection: damaged)
    for metadata in classes {
      let word = withUnsafeBytes(of: metadata, Array.init)
      _ = word.withUnsafeBytes { catalog.shape(of: $0, at: 0) }
    }
    let descriptors = damaged.descriptorsByName(in: image).values.joined().sorted()
    let layouts = descriptors.shuffled(using: &random).prefix(500)
      .compactMap(damaged.declaration(at:)).filter { $0.kind != .protocol }
      .map { catalog.layouts.layout(of: damaged.type(.nominal($0, arguments: []))) }
    #expect(layouts.contains { $0 == nil })
    #expect(layouts.contains { $0?.hasReferences == true })
  }
}
