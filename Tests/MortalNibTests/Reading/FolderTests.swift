import Foundation
import MortalNib
import Testing

@Suite struct FolderTests {
  private static let typedStream = [4, 11] + Array("typedstream".utf8)

  static func storyboard(width: Double = 375, height: Double = 667) -> [String: [UInt8]] {
    let index = """
      <plist><dict><key>UIStoryboardDesignatedEntryPointIdentifier</key><string>B</string>
      <key>UIViewControllerIdentifiersToNibNames</key>
      <dict><key>A</key><string>a</string><key>B</key><string>b</string></dict></dict></plist>
      """
    let view = Sketch.sceneView(width: width, height: height).nibArchive
    return [
      "Info.plist": Array(index.utf8),
      "a.nib": Sketch.scene(view: "a-view-1", next: "B").nibArchive, "a-view-1.nib": view,
      "b.nib": Sketch.scene(view: "b-view-2", next: "Far").nibArchive,
      "b-view-2~iphone.nib": view, "b-view-2~ipad.nib": view,
    ]
  }

  @Test func aBundleOpensItsNewestCompiledForm() throws {
    var files = ["objects.nib": Self.typedStream, "info.nib": []]
    #expect(throws: NibError.self) { try Nib(contentsOf: folder(of: files)) }
    files["designable.nib"] = Array(Sample.oldMacXib.utf8)
    #expect(try Nib(contentsOf: folder(of: files)).format == .xibArchive)
    files["keyedobjects.nib"] = try Sketch.mac.bytes(as: .keyedBinary)
    #expect(try Nib(contentsOf: folder(of: files)).format == .keyedBinary)
    files["keyedobjects-101300.nib"] = Sketch.mac.nibArchive
    #expect(try Nib(contentsOf: folder(of: files)).format == .nibArchive)

    let uiKit = [
      "runtime.nib": [], "objects-8.0+.nib": [], "objects-11.0+.nib": Sketch.phone.nibArchive,
    ]
    #expect(try Nib(contentsOf: folder(of: uiKit)).platform == .iOS)
  }

  @Test(arguments: ["", "Info.plist"]) func aCompiledStoryboardIsJoinedUp(file: String) throws {
    let nib = try Nib(contentsOf: folder(of: Self.storyboard()).appending(path: file))
    let scene = ["UIViewController", " UIStoryboardShowSegueTemplate", " UIButton"]
    #expect(nib.format == .compiledStoryboard && nib.platform == .iOS && nib.warnings == [])
    #expect(nib.tree == scene + scene)
    #expect(
      nib.scenes.map(\.identifier) == ["A", "B"] && nib.scenes.map(\.isInitial) == [false, true])
    #expect(
      nib.initialScene?.links == [
        "Storyboard outlet sceneViewController UIViewController",
        "UIViewController outlet view UIButton",
        "UIButton action perform: UIStoryboardShowSegueTemplate",
        "UIViewController segue onward (show) NSObject",
      ])
    let segues = nib.connections.filter { $0.kind == .segue }
    #expect(segues.first?.destination == nib.scenes[1].controller)
    #expect(segues.map { nib.objects[$0.destination].role } == [.object, .sceneReference])
    #expect(Set(nib.objects.map(\.id)).count == nib.objects.count)
  }

  @Test(arguments: ["", "a.nib", "a-view-1.nib"]) func tvOSIsToldByTheSizeOfItsViews(file: String)
    throws
  {
    let folder = try folder(of: Self.storyboard(width: 1920, height: 1080))
    #expect(try Nib(contentsOf: folder.appending(path: file)).platform == .tvOS)
  }

  @Test func eachSceneGetsAViewThatTwoShare() throws {
    var files = Self.storyboard()
    (files["b.nib"], files["b-view-2~ipad.nib"], files["b-view-2~iphone.nib"]) = (
      files["a.nib"], nil, nil
    )
    let nib = try Nib(contentsOf: folder(of: files))
    #expect(nib.tree.count { $0 == " UIButton" } == 1 && nib.warnings == [])
    #expect(["A", "B"].map { nib.scene($0)?.tree.last } == [" UIButton", " UIButton"])
  }

  @Test func aMissingPartIsAWarningAndADamagedOneIsNamed() throws {
    var files = Self.storyboard()
    files["a-view-1.nib"] = nil
    let warnings = try Nib(contentsOf: folder(of: files)).warnings
    #expect(
      warnings.map(\.message) == ["the folder has no 'a-view-1.nib', so part of a scene is missing"]
    )
    files["b.nib"]?.removeLast(9)
    let error = #expect(throws: NibError.self) { try Nib(contentsOf: folder(of: files)) }
    #expect(error?.file?.hasSuffix("/b.nib") == true && error?.offset != nil)
  }

  @Test func whatIsNoNibSaysSo() throws {
    let empty = try folder(of: [:])
    #expect(#expect(throws: NibError.self) { try Nib(contentsOf: empty) }?.code == .notANib)
    let missing = #expect(throws: NibError.self) { try Nib(contentsOf: empty.appending(path: "x")) }
    #expect(missing?.description == "\(empty.path)/x: cannot read: no such file or directory")
    #expect(
      try refusal(#require(Self.storyboard()["Info.plist"])).message.hasSuffix("open its folder"))
  }
}
