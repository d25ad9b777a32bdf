import Foundation
import MortalNib
import Testing

/// Reads, judges, loads and releases deep files on a stack that a frame for each level would burst.
@Suite struct DepthTests {
  /// Unoptimised code is slow, but its frames are larger: 2,000 of 66 bytes would fill the stack.
  private static let depth = _isDebugAssertConfiguration() ? 2000 : 5000

  private static func repeated(_ text: String) -> String { String(repeating: text, count: depth) }

  private static func expectToSurvive(_ bytes: [UInt8], made: Int) async {
    let counts: [Int]? = await withCheckedContinuation { continuation in
      let thread = Thread {
        let nib = try? Nib(bytes: bytes)
        let census = try? nib.map { try Census.expectAllFreed(loading: $0, under: .legacyMac) }
        let unjudged = nib.map { $0.topLevelObjects.count - $0.verdicts(under: .iOS).count }
        continuation.resume(returning: census.map { [$0, unjudged ?? -1] })
      }
      thread.stackSize = 128 << 10
      thread.start()
    }
    #expect(counts == [made, 0])
  }

  @Test func nestedViews() async {
    let views = Self.repeated("<view><subviews>") + Self.repeated("</subviews></view>")
    await Self.expectToSurvive(Array(Sample.xib(views).utf8), made: Self.depth)
  }

  @Test func nestedElementsOfAnOldXib() async {
    let arrays = Self.repeated("<array>") + Self.repeated("</array>")
    let text = Sample.oldMacXib.replacing("</data>", with: arrays + "</data>")
    await Self.expectToSurvive(Array(text.utf8), made: 4)
  }

  @Test(arguments: [Sketch.Form.nibArchive, .keyedBinary]) func compiledViews(form: Sketch.Form)
    async throws
  {
    await Self.expectToSurvive(
      try Sketch.chain(depth: Self.depth).bytes(as: form), made: Self.depth)
  }

  @Test func aChainOfRetainingOutlets() async {
    let views = (0..<Self.depth).map {
      Sample.object("view", "\($0)", Sample.outlet("gestureRecognizers", "\($0 + 1)"))
    }
    await Self.expectToSurvive(Array(Sample.xib(views.reversed().joined()).utf8), made: Self.depth)
  }
}
