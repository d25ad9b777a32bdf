import Foundation
import MortalNib
import Testing

@Suite struct BadInputTests {
  @Test(arguments: [
    ("", "the file is empty"),
    ("version https://git-lfs.github.com/spec/v1\n", "this is a Git LFS pointer"),
    ("\u{4}\u{b}typedstream", "this nib is a typedstream"),
    ("\u{4}\u{b}streamtyped", "this nib is a typedstream"),
    ("hello", "this is not a xib, a storyboard or a nib"),
    ("<html/>", "line 1: this is not a xib or a storyboard: its root is <html>"),
    ("<document/>", "line 1: this is not a xib or a storyboard: <document> has no targetRuntime"),
    ("<archive/>", "this is not a xib: <archive> has no IBDocument.Objects"),
    (Sample.xib("<view>\n</label>"), "line 4: mismatched tags: </label> ends <view> of line 3"),
    (Sample.xib("\n<<<<<<< HEAD\n"), "line 4: expected a name, found '<<<<<<< HEAD'"),
    (Sample.xib("\n=======\n\n<view/>"), "line 4: there is text between elements: '======='"),
    (Sample.xib("\n>>>>>>> main"), "line 4: there is text between elements: '>>>>>>> main"),
    ("<<<<<<< HEAD\n", "line 1: expected a name, found '<<<<<<< HEAD'"),
    (Sample.xib("<view id='a' id='b'/>"), "line 3: <view> has the attribute 'id' twice"),
    (
      Sample.oldMacXib.replacing("</data>", with: "\n>>>>>>> main\n</data>"),
      "line 45: there is text between elements"
    ),
    (
      #"<!DOCTYPE document [<!ENTITY e SYSTEM "other.xml">]>"# + Sample.xib("&e;"),
      "line 3: the entity '&e;' is not one of XML's own"
    ),
    (Sample.xib("<view id='\(String(repeating: "x", count: 2001))'/>"), "line 3: the name 'xxx"),
  ])
  func theErrorNamesTheCause(text: String, start: String) throws {
    let error = try refusal(text.utf8)
    #expect(error.description.hasPrefix(start), "\(error)")
  }

  @Test func anErrorNamesItsFile() throws {
    let url = try folder(of: ["A.xib": Array(Sample.macXib.utf8.prefix(135))]).appending(
      path: "A.xib")
    let error = #expect(throws: NibError.self) { try Nib(contentsOf: url) }
    #expect(
      error?.description
        == "\(url.path):3: the file ends inside <objects> of line 3; it is truncated")
  }

  @Test func noTruncatedFileIsRead() throws {
    let sources = [Sample.macXib, Sample.oldMacXib].map { Array($0.utf8) }
    for bytes in try sources + Sketch.Form.allCases.map(Sketch.mac.bytes) {
      for length in stride(from: bytes.count - 1, to: 0, by: -(1 + bytes.count / 100)) {
        let error = try refusal(bytes.prefix(length))
        #expect(error.code == .damaged, "\(length): \(error)")
      }
    }
  }

  @Test(arguments: [
    (18, "offset 18: the object table's count, 2147483647, is out of range"),
    (30, "offset 30: the key table's offset, 2147483647, is out of range"),
    (10, "offset 10: NIBArchive version 2147483647 is unknown"),
    (50, "offset 50: class 127 is out of range"),
  ])
  func aNumberOutOfRangeIsPlaced(offset: Int, start: String) throws {
    var bytes = Sketch.mac.nibArchive
    bytes.replaceSubrange(offset..<offset + 4, with: Sketch.word(0x7fff_ffff))
    let error = try refusal(bytes)
    #expect(error.description.hasPrefix(start), "\(error)")
  }

  @Test func aConnectionToNothingIsAWarning() throws {
    let connections = Sample.outlet("lost", "gone") + Sample.outlet("view", "v")
    let nib = try Nib(xml: Sample.xib(#"<view id="v"/>"#, owner: connections))
    #expect(nib.links == ["File's Owner outlet view UIView"])
    #expect(
      nib.warnings.map(\.description) == [
        "line 2: the outlet 'lost' leads to an id, 'gone', that does not exist"
      ])

    let old = try Nib(
      xml: Sample.oldMacXib.replacing(#"destination" ref="13"#, with: #"destination" ref="99"#))
    #expect(old.connections.count == 2 && old.warnings.map(\.line) == [17])
  }

  @Test func aRepeatedIDIsAWarning() throws {
    let nib = try Nib(
      xml: Sample.xib("<view id='v'/>\n<label id='v'/>", owner: Sample.outlet("view", "v")))
    #expect(nib.links == ["File's Owner outlet view UIView"] && nib.tree == ["UIView", "UILabel"])
    #expect(nib.warnings.map(\.line) == [4] && Set(nib.objects.map(\.id)).count == 3)
  }

  @Test func parentsThatContainEachOtherAreRefused() throws {
    let text = Sample.oldMacXib.replacing(
      #"ref="13"/><reference key="parent" ref="0""#,
      with: #"ref="13"/><reference key="parent" ref="15""#)
    #expect(try refusal(text.utf8).message.hasSuffix("contain each other"))
  }

  @Test func anArchiveOfSomethingElseIsNoNib() throws {
    for form in Sketch.Form.allCases {
      #expect(try refusal(Sketch().bytes(as: form)).code == .notANib)
    }
  }

  @Test func aSmallFileCannotDemandMuchMemory() throws {
    var sketch = Sketch()
    let view = sketch.object("UIView")
    let members = sketch.array(Array(repeating: view, count: 1000))
    let collection = sketch.object(
      "UIRuntimeOutletCollectionConnection", ["UISource": view, "UIDestination": members])
    sketch.setUIKitRoot(top: [view], connections: Array(repeating: collection, count: 1000))
    #expect(try refusal(sketch.nibArchive).code == .tooLarge)
  }

  @Test func nibsInsideNibsHaveALimit() throws {
    var bytes = Sketch.chain(depth: 1).nibArchive
    for depth in 1...9 {
      var outer = Sketch.chain(depth: 1)
      _ = outer.object("UINib", ["archiveData": .data(bytes)])
      bytes = outer.nibArchive
      if depth == 8 { #expect(try Nib(bytes: bytes).embedded.count == 1) }
    }
    #expect(try refusal(bytes).code == .tooLarge)
  }
}
