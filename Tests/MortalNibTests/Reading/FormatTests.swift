import Foundation
import MortalNib
import Testing

/// One document in every format, and what is particular to each.
@Suite struct FormatTests {
  private static func inspector(as format: Nib.Format) throws -> Nib {
    switch format {
    case .xib: try Nib(xml: Sample.macXib)
    case .xibArchive: try Nib(xml: Sample.oldMacXib)
    case .keyedXML: try Nib(bytes: Sketch.mac.bytes(as: .keyedXML))
    case .keyedBinary: try Nib(bytes: Sketch.mac.bytes(as: .keyedBinary))
    default: try Nib(bytes: Sketch.mac.nibArchive)
    }
  }

  @Test(arguments: [Nib.Format.xib, .xibArchive, .nibArchive, .keyedXML, .keyedBinary])
  func everyFormatGivesTheSameModel(format: Nib.Format) throws {
    let nib = try Self.inspector(as: format)
    #expect(nib.format == format && nib.platform == .macOS && nib.warnings == [])
    #expect(nib.tree == ["NSWindow", " Canvas", "  NSButton", "Model"])
    #expect(nib.topLevelObjects.map(\.stockClass) == ["NSWindow", "NSObject"])
    #expect(nib.topLevelObjects.map(\.traits) == [[], []])
    #expect(nib.owner?.customClass == "Inspector" && nib.owner?.module == "App")
    #expect(nib.objects.count { $0.role == .application } == 1)
    #expect(
      nib.links == [
        "File's Owner outlet window NSWindow", "NSButton action save: First Responder",
        "NSButton binding enabled (isDirty) Model",
      ])
    let attributes = nib.objects.flatMap(\.attributes).map { [$0.keyPath, $0.type, $0.value] }
    #expect(attributes == [["radius", "number", "4"], ["shaded", "boolean", "true"]])
  }

  @Test(arguments: Sketch.Form.allCases) func aUIKitNibGetsItsTreeFromWhoHoldsWhat(
    form: Sketch.Form
  ) throws {
    let nib = try Nib(bytes: Sketch.phone.bytes(as: form))
    #expect(nib.platform == .iOS)
    #expect(nib.tree == ["List", " UIButton", " UIButton", " NSLayoutConstraint"])
    #expect(
      nib.links == [
        "File's Owner outlet view List", "File's Owner outletCollection buttons UIButton+UIButton",
        "UIButton action tap: (touchUpInside) File's Owner",
      ])
    #expect(nib.prototype("Row")?.tree == ["UILabel"])
  }

  @Test func anObjectThatNothingPlacesIsNotTakenForTopLevel() throws {
    var sketch = Sketch()
    let (view, stray) = (sketch.object("UIView"), sketch.object("NSLayoutConstraint"))
    sketch.setUIKitRoot(top: [view], others: [stray])
    #expect(try Nib(bytes: sketch.nibArchive).tree == ["UIView", " NSLayoutConstraint"])
  }

  @Test func anOldXibMayHaveStringsForIDs() throws {
    let text = Sample.oldMacXib.replacing(#/<int key="objectID">(.*?)</int>/#) {
      #"<string key="id">\#($0.1)</string>"#
    }
    #expect(try "\(Nib(xml: text))" == "\(Nib(xml: Sample.oldMacXib))")
  }

  @Test func xmlKeepsItsLines() throws {
    let (new, old) = (try Nib(xml: Sample.macXib), try Nib(xml: Sample.oldMacXib))
    #expect(new.objects.map(\.line) == [4, 7, 8, 9, 11, 26, 27])
    #expect(new.connections.map(\.line) == [5, 13, 14])
    #expect(old.topLevelObjects.map(\.line) == [6, 12])
    #expect(old.connections.map(\.line) == [17, 18, 19])
  }

  @Test(arguments: [Sample.macXib, Sample.oldMacXib, Sample.storyboard])
  func byteOrderMarksAndLineEndsChangeNothing(text: String) throws {
    let windows = "\u{feff}" + text.replacing("\n", with: "\r\n")
    let utf16 = windows.utf16.flatMap { [UInt8($0 & 255), UInt8($0 >> 8)] }
    for bytes in [Array(windows.utf8), utf16] {
      #expect(try "\(Nib(bytes: bytes))" == "\(Nib(xml: text))")
    }
  }

  @Test(arguments: [
    ("iOS.CocoaTouch.iPad", "ios", "UIButton"), ("AppleTV", "tvos", "UIButton"),
    ("MacOSX.Cocoa", "macos", "NSButton"), ("watchKit", "watchos", "WKInterfaceButton"),
    ("Future", "future", "UIButton"),
  ])
  func theRuntimeGivesThePlatformAndTheClasses(runtime: String, platform: String, button: String)
    throws
  {
    let nib = try Nib(xml: Sample.xib(#"<button id="b"/>"#, runtime: runtime))
    #expect(nib.platform.description == platform && nib.tree == [button])
  }

  @Test func unknownElementsAreKept() throws {
    let nib = try Nib(
      xml: Sample.xib(
        """
        <hologram id="h"><layers><beam id="b"/></layers>
          <lens><connections><tether property="anchor" destination="b"/></connections></lens>
        </hologram><prism/>
        """))
    #expect(nib.tree == ["UIHologram", " UIBeam", " UILens", "UIPrism"])
    #expect(nib.links == ["UILens tether anchor UIBeam"] && nib.warnings == [])
  }

  @Test func attributesOfEveryShapeHaveText() throws {
    let values = [
      ("rect", #"<rect key="value" x="1" y="2.5" width="3" height="4"/>"#, "{{1, 2.5}, {3, 4}}"),
      ("range", #"<range key="value" location="1" length="2"/>"#, "{1, 2}"),
      ("string", "<string key=\"value\">a &amp;\n=======\nb</string>", "a &\n=======\nb"),
      ("color", #"<color key="value" name="Accent"/>"#, "Accent"),
    ]
    let all = values.map {
      #"<userDefinedRuntimeAttribute type="\#($0.0)" keyPath="k">\#($0.1)</userDefinedRuntimeAttribute>"#
    }
    let nib = try Nib(
      xml: Sample.xib(#"<view id="v" userLabel="&lt;A&#10;">\#(all.joined())</view>"#))
    #expect(try nib.object("v").attributes.map(\.value) == values.map(\.2))
    #expect(try nib.object("v").label == "<A\n")
  }

  @Test func aStoryboardHasScenesAndPrototypes() throws {
    let nib = try Nib(xml: Sample.storyboard)
    #expect(nib.format == .storyboard && nib.owner == nil)
    #expect(nib.scenes.map(\.identifier) == ["List", nil])
    #expect(nib.scenes.map(\.isInitial) == [true, false])
    #expect(nib.scenes.map { $0.controller.map { nib.objects[$0].id } } == ["list", "detail"])
    #expect(nib.topLevelObjects.map(\.id) == ["helper", "list"])
    #expect(nib.objects.filter(\.isPrototype).map(\.id) == ["row"])
    #expect(nib.links.contains("UITableViewCell segue open (show) UIViewController"))
  }

  @Test func scenesAndPrototypesAreNibsOfTheirOwn() throws {
    let nib = try Nib(xml: Sample.storyboard)
    let (scene, row) = (try #require(nib.scene("List")), try #require(nib.prototype("Row")))
    #expect(scene.tree == nib.tree && scene.links == nib.links && scene.scenes.count == 1)
    #expect(nib.initialScene?.tree == scene.tree)
    #expect(row.tree == ["UITableViewCell", " UILabel"])
    #expect(row.links.contains("UITableViewCell outlet list File's Owner"))
    #expect(nib.scene("None") == nil && nib.prototype("None") == nil)
  }
}
