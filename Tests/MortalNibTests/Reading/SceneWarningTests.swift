import MortalNib
import Testing

@Suite struct SceneWarningTests {
  @Test func aBadMergeOfScenesIsReported() throws {
    let nib = try Nib(
      xml: """
        <document targetRuntime="iOS.CocoaTouch" initialViewController="gone"><scenes>
          <scene><objects><viewController storyboardIdentifier="List" id="a"/></objects></scene>
          <scene><objects><viewController storyboardIdentifier="List" id="b"/></objects></scene>
        </scenes></document>
        """)
    #expect(nib.warnings.map(\.code) == [.missingObject, .damaged])
    #expect(nib.warnings.map(\.line) == [1, 3])
    #expect(nib.initialScene == nil && nib.scene("List")?.objects.map(\.id) == ["a"])
  }
}
