import Testing

@testable import MortalHeapReader

@Suite struct CoverageTests {
  @Test(arguments: [(0, 0, false), (1, 1, false), (2, 0, true)])
  func `an object of an unloaded library is never passed over in silence`(
    objects: Int, notes: Int, isGap: Bool
  ) {
    let coverage = Coverage(unloadedObjects: objects)
    #expect(coverage.notes(about: "App").count == notes)
    #expect((coverage.unloadedGap != nil) == isGap)
  }
}
