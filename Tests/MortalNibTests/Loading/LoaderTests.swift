import MortalNib
import Testing

@Suite struct LoaderTests {
  private final class Journal {
    var entries: [String] = []
  }

  private final class Recorder: NibObject {
    let journal: Journal
    var radius = 0.0
    var shaded = false
    var count = 0

    init(_ journal: Journal) {
      self.journal = journal
      journal.entries.append("make")
    }

    override var members: [NibMember] {
      [
        outlet("window") { (_: NibObject) in self.journal.entries.append("connect") },
        attribute("radius", \.radius), attribute("shaded", \.shaded), action("save:", save),
        action("tap") { self.count += 1 },
      ]
    }

    func save(_ sender: NibObject) {
      journal.entries.append("save from \(sender.source?.id ?? "")")
    }

    override func awakeFromNib() { journal.entries.append("wake \(source?.className ?? "owner")") }
  }

  private let journal = Journal()

  @Test(arguments: [NibPolicy.iOS, .modernMac]) func objectsAreMadeThenConnectedThenWoken(
    policy: NibPolicy
  ) throws {
    var loader = NibLoader(policy: policy)
    let owner = Recorder(journal)
    journal.entries = []
    for name in ["Canvas", "Model"] {
      loader.register({ [journal] in Recorder(journal) }, as: name)
    }
    let objects = try loader.load(Nib(xml: Sample.macXib), owner: owner)
    #expect(
      journal.entries == ["make", "make", "connect", "wake Canvas", "wake Model"]
        + (policy == .iOS ? [] : ["wake owner"]))
    #expect(objects.map { $0.source?.id } == ["w", "m"])

    let canvas = try #require(objects[0].children.first as? Recorder)
    #expect(canvas.radius == 4 && canvas.shaded && canvas.parent === objects[0])
    try canvas.children[0].sendActions()
    #expect(journal.entries.last == "save from b")
  }

  @Test func aClassWithItsModuleIsPreferred() throws {
    var loader = NibLoader(policy: .iOS)
    loader.register(NibObject.init, as: "Row")
    loader.register({ [journal] in Recorder(journal) }, as: "Kit.Row")
    let rows = ["Kit", "App"].map { #"<view customClass="Row" customModule="\#($0)"/>"# }
    #expect(
      try loader.load(Nib(xml: Sample.xib(rows.joined()))).map { $0 is Recorder } == [true, false])
  }

  @Test func anActionDoesNotKeepItsTarget() throws {
    let actions = [("tap", "touchUpInside"), ("lost:", "valueChanged")].map {
      #"<action selector="\#($0)" destination="owner" eventType="\#($1)"/>"#
    }
    var owner: Recorder? = Recorder(journal)
    let nib = try Nib(xml: Sample.xib(Sample.object("button", "b", actions.joined())))
    let button = try NibLoader(policy: .iOS).load(nib, owner: owner)[0]
    try button.sendActions(for: "touchUpInside")
    #expect(owner?.count == 1)
    #expect(
      #expect(throws: NibError.self) { try button.sendActions(for: "valueChanged") }?.code
        == .missingAction)
    owner = nil
    #expect(#expect(throws: NibError.self) { try button.sendActions() }?.code == .dangling)
  }

  @Test func externalObjectsAreConnectedOrLogged() throws {
    let nib = try Nib(
      xml: Sample.xib(
        #"<placeholder placeholderIdentifier="Store" id="s"/>"#
          + Sample.object("tableView", "t", Sample.outlet("dataSource", "s"))))
    var (loader, log, store) = (NibLoader(policy: .iOS), [NibError.Code](), Optional(NibObject()))
    loader.log = { log.append($0.code) }
    let table = try loader.load(nib, externalObjects: store.map { ["Store": $0] } ?? [:])[0]
    #expect(table[outlet: "dataSource"].first === store && log == [])
    store = nil
    #expect(table.danglingOutlets == ["dataSource"])
    #expect(try loader.load(nib)[0][outlet: "dataSource"].isEmpty && log == [.missingObject])
  }

  @Test func aStandInKeepsWhatItsFrameworkClassWould() throws {
    let outlets = [Sample.outlet("gestureRecognizers", "g"), Sample.outlet("unknown", "o")]
    let others = #"<tapGestureRecognizer id="g"/><customObject id="o"/>"#
    let nib = try Nib(
      xml: Sample.xib(Sample.object("view", "v", class: "Card", outlets.joined()) + others))
    let view = try NibLoader(policy: .iOS).load(nib)[0]
    #expect(view[outlet: "gestureRecognizers"].count == 1)
    // The real class may well retain it, so it is not called dangling.
    #expect(view[outlet: "unknown"].isEmpty && view.danglingOutlets == [])
  }

  @Test(arguments: NibPolicy.all) func standInsNeverFormACycle(policy: NibPolicy) throws {
    let objects = [("view", "a", "menu", "b"), ("menuItem", "b", "view", "a")].map {
      Sample.object($0, $1, Sample.outlet($2, $3))
    }
    let nib = try Nib(xml: Sample.xib(objects.joined(), runtime: "MacOSX.Cocoa"))
    #expect(try Census.expectAllFreed(loading: nib, under: policy) == 2)
  }

  @Test func aSceneKeepsItsLooseObjectsAndMakesNoPrototype() throws {
    var loader = NibLoader(policy: .iOS)
    let census = Census()
    loader.register({ census.watch(NibObject()) }, as: "Helper")
    let nib = try Nib(xml: Sample.storyboard)
    var controller = try loader.load(#require(nib.initialScene)).last
    #expect(census.alive == 1)
    #expect(controller?.children[0].children.map { $0.source?.id } == ["section"])

    let row = try loader.load(#require(nib.prototype("Row")), owner: controller)[0]
    #expect(row[outlet: "list"].first === controller && row[outlet: "title"].count == 1)
    controller = nil
    #expect(census.alive == 0)
  }

  @Test func aControllerInsideALooseObjectDoesNotKeepIt() throws {
    var sketch = Sketch()
    let (owner, controller) = (sketch.proxy("IBFilesOwner"), sketch.object("UIViewController"))
    let container = sketch.object("UINavigationController", ["UIRoot": controller])
    let outlet = sketch.outlet("sceneViewController", from: owner, to: controller)
    sketch.setUIKitRoot(top: [container, owner], others: [controller], connections: [outlet])
    #expect(try Census.expectAllFreed(loading: Nib(bytes: sketch.nibArchive), under: .iOS) == 2)
  }

  @Test func aControllerLoadsOnceAndTriesAgainAfterAFailure() throws {
    final class Eager: NibController {
      var loads = 0
      override func awakeFromNib() { #expect((try? window) != nil) }
      override func didLoad() { loads += 1 }
    }
    var (loader, failures) = (NibLoader(policy: .legacyMac), [CancellationError()])
    loader.register({ try failures.popLast().map { throw $0 } ?? NibObject() }, as: "Model")
    let controller = Eager(nib: try Nib(xml: Sample.macXib), loader: loader)
    #expect(throws: CancellationError.self) { try controller.loadIfNeeded() }
    #expect(!controller.isLoaded)
    #expect(try controller.window === controller.topLevelObjects[0] && controller.loads == 1)
  }
}
