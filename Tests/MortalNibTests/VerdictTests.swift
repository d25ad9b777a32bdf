import MortalNib
import Testing

@Suite struct VerdictTests {
  private func fates(_ objects: String..., owner: String = "", under policy: NibPolicy = .modernMac)
    throws -> [Verdict.Fate]
  {
    try Nib(xml: Sample.xib(objects.joined(), owner: owner, runtime: "MacOSX.Cocoa")).verdicts(
      under: policy
    ).map(\.fate)
  }

  @Test func theOwnersOutletDependsOnItsDeclaration() throws {
    let views = #"<view id="a"/><view id="b"><subviews><view id="c"/></subviews></view>"#
    let outlets = Sample.outlet("a", "a") + Sample.outlet("c", "c")
    #expect(try fates(views, owner: outlets) == [.keptIfStrong, .freedUnlessKept])
    #expect(
      try fates(views, owner: outlets, under: .legacyMac) == [
        .leakedUnlessReleased, .leakedUnlessReleased,
      ])
  }

  @Test func aFrameworkOutletIsKnown() throws {
    let table = Sample.object(
      "tableView", "t", Sample.outlet("menu", "m"), Sample.outlet("dataSource", "d"))
    let nib = try Nib(
      xml: Sample.xib(table + #"<menu id="m"/><customObject id="d"/>"#, runtime: "MacOSX.Cocoa"))
    let verdicts = nib.verdicts(under: .modernMac)
    #expect(verdicts.map(\.fate) == [.freedUnlessKept, .kept, .freedUnlessKept])
    #expect(verdicts.map(\.unretainedBy) == [[], [], [1]])
  }

  @Test func anOutletOfTheAppsOwnIsNotTakenForTheFrameworks() throws {
    let view = Sample.object("customView", "v", class: "Chart", Sample.outlet("delegate", "d"))
    #expect(try fates(view, #"<customObject id="d"/>"#).last == .keptIfStrong)

    let phone = Sample.xib(
      Sample.object("view", "v", class: "Bar", Sample.outlet("menu", "m")) + #"<view id="m"/>"#)
    #expect(try Nib(xml: phone).verdicts(under: .iOS).last?.fate == .keptIfStrong)
  }

  @Test func objectsDoNotKeepThemselves() throws {
    let pair = [("a", "b"), ("b", "a")].map {
      Sample.object("customObject", $0, Sample.outlet("other", $1))
    }
    #expect(try fates(pair.joined()) == [.freedUnlessKept, .freedUnlessKept])
    #expect(
      try fates(pair.joined(), owner: Sample.outlet("a", "a")) == [.keptIfStrong, .keptIfStrong])
  }

  @Test func theFrameworkKeepsSomeObjectsItself() throws {
    #expect(
      try fates(
        #"<window id="w"/>"#, Sample.object("drawer", "d", Sample.outlet("parentWindow", "w"))) == [
          .kept, .kept,
        ])
    #expect(
      try fates(#"<userDefaultsController representsSharedInstance="YES"/>"#, under: .legacyMac)
        == [.kept])
    for name in ["NSFontManager", "NSApplication"] {
      #expect(try fates(Sample.object("customObject", "f", class: name)) == [.kept])
    }
    #expect(
      try Nib(xml: Sample.macXib).verdicts(under: .modernMac).map(\.fate) == [.keptIfStrong, .kept])
  }

  @Test(arguments: NibPolicy.all) func theMainNibIsNoLeakAndNoLoss(policy: NibPolicy) throws {
    #expect(
      try fates(#"<menu systemMenu="main"/><customObject id="d"/>"#, under: policy) == [
        .kept, .kept,
      ])
  }

  @Test func oneNibOfACompiledStoryboardIsStillAScene() throws {
    var sketch = Sketch()
    let (owner, controller) = (sketch.proxy("IBFilesOwner"), sketch.object("UIViewController"))
    let (helper, outlet) = (
      sketch.object("NSObject"), sketch.outlet("sceneViewController", from: owner, to: controller)
    )
    sketch.setUIKitRoot(top: [controller, helper, owner], connections: [outlet])
    let verdicts = try Nib(bytes: sketch.nibArchive).verdicts(under: .iOS)
    #expect(verdicts.map(\.keepers) == [[.presenter], [.sceneController(0)]])
  }

  @Test func aSceneKeepsItsObjects() throws {
    let verdicts = try Nib(xml: Sample.storyboard).verdicts(under: .iOS)
    #expect(verdicts.map(\.keepers) == [[.sceneController(1)], [.presenter]])
  }
}
