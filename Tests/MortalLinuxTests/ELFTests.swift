import Foundation
import TestSupport
import Testing

@testable import MortalImage
@testable import MortalLinux

@Suite struct ELFTests {
  private func image(named name: String) throws -> LoadedImage {
    let images = OpenImage.all(in: try ProcFS(thread: getpid()).mappings(), of: getpid()).map(
      \.loaded)
    return try #require(images.first { $0.name == name })
  }

  @Test func anExportLiesWhereTheLoaderPutIt() throws {
    let runtime = try image(named: "libswiftCore.so")
    let address = Address(bitPattern: dlsym(dlopen(nil, RTLD_NOW), "swift_allocObject"))
    #expect(runtime.isSwift)
    #expect(runtime.export(named: "swift_allocObject")?.lowerBound == address)
    #expect(runtime.export(named: "malloc") == nil)
    #expect(
      SymbolIndex(images: [runtime]).symbols(at: address).contains {
        $0.name == "swift_allocObject"
      })
  }

  /// Set `MORTAL_FUZZ_SECONDS` for a long run.
  @Test func aDamagedFileIsReadAsFarAsItMakesSense() throws {
    let original = try Data(contentsOf: URL(filePath: image(named: "libswiftGlibc.so").path))
    let file = FileManager.default.temporaryDirectory.appending(path: "damaged-\(UUID()).so")
    defer { try? FileManager.default.removeItem(at: file) }
    var random = SeededGenerator(seed: 1)
    var symbolCounts = Set<Int>()
    let seconds = ProcessInfo.processInfo.environment["MORTAL_FUZZ_SECONDS"].flatMap(Int.init) ?? 0
    let deadline = ContinuousClock.now + .seconds(seconds)
    for round in (0...).lazy.prefix(while: { $0 < 200 || ContinuousClock.now < deadline }) {
      var bytes = round % 10 == 0 ? original.prefix(random.number(below: 200)) : original
      // The headers lie at both ends of the file.
      for _ in 0..<60 where bytes.count > 4000 {
        let offset = random.number(below: 4000)
        bytes[offset < 600 ? max(offset, 6) : bytes.count - offset] =
          [0, 0x7f, 0xff, UInt8(offset % 256)][round % 4]
      }
      try bytes.write(to: file)
      let mapping = Mapping(line: "1000-9000 r-xp 0 0:0 1 /lib").map { [$0] } ?? []
      for opened in OpenImage.all(
        in: mapping, executable: nil, open: { _, _ in ELFFile(path: file.path) })
      {
        let image = opened.loaded
        _ = (
          image.variables, image.codeRanges, opened.constantRegions, image.export(named: "malloc")
        )
        _ = SymbolIndex(images: [image]).symbol(containing: 0x2000)
      }
      let table = ELFFile(path: file.path).flatMap {
        ELFSymbolTable(file: $0, entries: ".symtab", names: ".strtab", bias: .max - 100)
      }
      symbolCounts.insert(
        table.map { $0.definitions.prefix(50).map(\.position).map($0.symbol).count } ?? 0)
    }
    #expect(symbolCounts.isSuperset(of: [0, 50]))
  }
}
