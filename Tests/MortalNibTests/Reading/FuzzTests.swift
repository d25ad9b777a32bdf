import Foundation
import MortalNib
import Testing

@Suite struct FuzzTests {
  /// `MORTAL_FUZZ_ROUNDS` makes the run longer.
  private static let rounds =
    ProcessInfo.processInfo.environment["MORTAL_FUZZ_ROUNDS"].flatMap { Int($0) } ?? 400

  @Test(arguments: Sketch.Form.allCases) func damagedNibsAreReadOrRefused(form: Sketch.Form) throws
  {
    fuzz(try [Sketch.mac, .phone].map { try $0.bytes(as: form) })
  }

  @Test func damagedSourcesAreReadOrRefused() {
    fuzz([Sample.macXib, Sample.oldMacXib, Sample.storyboard].map { Array($0.utf8) })
  }

  @Test func damagedCompiledStoryboardsAreReadOrRefused() throws {
    let files = FolderTests.storyboard().sorted { $0.key < $1.key }
    var mutator = Mutator(seed: 5)
    let folder = try folder(of: FolderTests.storyboard())
    for round in 0..<Self.rounds / 2 {
      let (name, original) = files[round % files.count]
      try Data(mutator.mutant(of: original)).write(to: folder.appending(path: name))
      mutator.exercise(try? Nib(contentsOf: folder))
      try Data(original).write(to: folder.appending(path: name))
    }
    #expect(mutator.faults == [])
    #expect(mutator.opened > 0 && mutator.refused > 0)
  }

  private func fuzz(_ originals: [[UInt8]]) {
    var mutator = Mutator(seed: 5)
    for round in 0..<Self.rounds {
      mutator.exercise(try? Nib(bytes: mutator.mutant(of: originals[round % originals.count])))
    }
    #expect(mutator.faults == [])
    #expect(mutator.opened > 0 && mutator.refused > 0)
  }
}
