import MortalCheck
import Testing

@Suite struct NibRuleTests {
  /// A xib whose owner is a `Screen`. Each outlet of that leads to the object of its own name.
  private func xib(outlets: [String], objects: String, forMac: Bool = false) -> String {
    let runtime = forMac ? "MacOSX.Cocoa" : "iOS.CocoaTouch"
    let connections = outlets.map { "<outlet property='\($0)' destination='\($0)' id='c\($0)'/>" }
    return """
      <document type="com.apple.InterfaceBuilder3.CocoaTouch.XIB" targetRuntime="\(runtime)"><objects>
      <placeholder placeholderIdentifier="IBFilesOwner" id="-1" customClass="Screen">
      <connections>\(connections.joined())</connections></placeholder>\(objects)</objects></document>
      """
  }

  private func view(with labels: [String]) -> String {
    "<view id='view'><subviews>\(labels.map { "<label id='\($0)'/>" }.joined())</subviews></view>"
  }

  @Test(arguments: [("valueChanged", "suspect"), ("editingChanged", "probable")])
  func anActionThatATextFieldNeverSendsIsOnlySuspect(event: String, confidence: String) throws {
    let action = "<action selector='gone:' destination='-1' eventType='\(event)' id='a'/>"
    let field = "<textField id='field'><connections>\(action)</connections></textField>"
    let outcome = try check([
      "Screen.xib": xib(
        outlets: ["view"], objects: "<view id='view'><subviews>\(field)</subviews></view>"),
      "Screen.swift": "class Screen: UIViewController {}",
    ])
    #expect(outcome.lines == ["Screen.xib:3 action-missing \(confidence)"])
  }

  @Test func outletsMayComeFromAncestorsExtensionsAndObjectiveC() throws {
    let labels = ["property", "variable", "setter", "added", "renamed", "hidden", "imageView"]
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"] + labels, objects: view(with: labels)),
      "Base.h": """
      @interface Base : UIViewController <Thing> { @private IBOutlet UILabel *other, *_variable; }
      @property (weak) IBOutlet UILabel *property API_AVAILABLE(ios(13));
      - (void)setSetter:(UILabel *)label; // @property id imageView;
      @end
      """,
      "Screen.swift": """
      class Screen: Base { @IBOutlet @objc(renamed) var label: UILabel?; var hidden: UILabel? }
      """,
      "More.swift": "extension Screen { @IBOutlet var added: UILabel? { get { nil } set {} } }",
    ])
    #expect(outcome.findings.map(\.chain[0].via) == ["hidden", "imageView"])
  }

  @Test(arguments: [
    "class Screen: LibraryController {}",
    "class Screen: UIViewController { func f( }",
    "class Screen: UIViewController { func setValue(_ v: Any?, forUndefinedKey k: String) {} }",
    "class Other {}",
  ])
  func whatCannotBeSeenIsNotMissing(source: String) throws {
    let nib = xib(outlets: ["view", "gone"], objects: view(with: ["gone"]))
    #expect(try check(["Screen.xib": nib, "Screen.swift": source]).lines == [])
  }

  @Test func onlyAForcedUseOfAnUnconnectedOutletIsReported() throws {
    try expectMarkedFindings(in: [
      "Screen.xib": xib(outlets: ["view", "wired"], objects: view(with: ["wired"])),
      "Screen.swift": """
      class Screen: UIViewController {
        @IBOutlet var forced: UILabel!  // expect outlet-unconnected probable
        @IBOutlet var wired, unused, chained, checked, assigned: UILabel!
        func f() {
          (forced.text, wired.text, chained?.text) = ("", "", "")
          if checked != nil { checked.text = "" }
          assigned = UILabel()
          assigned.text = ""
        }
      }
      """,
    ])
  }

  @Test(arguments: [("", 1), ("override func loadView() {}", 0)])
  func aControllerNeedsAView(member: String, count: Int) throws {
    let outcome = try check([
      "Screen.xib": xib(outlets: [], objects: view(with: [])),
      "Screen.swift": "class Screen: UIViewController { \(member) }",
    ])
    #expect(
      outcome.lines == Array(repeating: "Screen.xib:2 outlet-unconnected probable", count: count))
  }

  @Test func aWeakOutletMustNotBeAllThatKeepsItsObject() throws {
    let labels = ["toggled", "moved", "dropped"]
    try expectMarkedFindings(in: [
      "Screen.xib": xib(
        outlets: ["view", "loose", "header"] + labels,
        objects: view(with: labels) + "<view id='loose'/><view id='header'/>"),
      "Screen.swift": """
      class Screen: UIViewController {
        @IBOutlet weak var loose: UIView!  // expect outlet-weak-sole-owner probable
        @IBOutlet weak var toggled: UIView!  // expect outlet-weak-sole-owner probable
        @IBOutlet weak var header, moved, dropped: UIView!
        override func viewDidLoad() { view.addSubview(header) }
        func hide() { toggled.removeFromSuperview(); dropped.removeFromSuperview() }
        func show() { view.addSubview(toggled) }
        func move() { moved.removeFromSuperview(); view.addSubview(moved) }
      }
      """,
    ])
  }

  @Test(arguments: [
    ("nib.instantiate(withOwner: self, topLevelObjects: nil)", "probable"),
    ("bundle.loadNibNamed(name, owner: self, options: nil)", "probable"),
    ("nib.instantiate(withOwner: self, topLevelObjects: &objects)", "suspect"),
    ("objects = bundle.loadNibNamed(name, owner: self, options: nil)", "suspect"),
  ])
  func anOwnerThatDropsItsObjectsNeedsStrongOutlets(load: String, confidence: String) throws {
    let outcome = try check([
      "Screen.xib": xib(outlets: ["loose"], objects: "<view id='loose'/>"),
      "Screen.swift":
        "class Screen: NSObject { @IBOutlet weak var loose: NSView!\nfunc f() { \(load) } }",
    ])
    #expect(outcome.lines == ["Screen.swift:1 outlet-weak-sole-owner \(confidence)"])
  }

  @Test func aMacControllerKeepsItsTopLevelObjects() throws {
    try expectMarkedFindings(in: [
      "Screen.xib": xib(
        outlets: ["view", "loose"], objects: "<view id='view'/><view id='loose'/>", forMac: true),
      "Screen.swift": "class Screen: NSViewController { @IBOutlet weak var loose: NSView! }",
    ])
  }

  @Test(arguments: [
    ("IBOutlet id owner;", "", 1), ("__weak IBOutlet id owner;", "", 0),
    ("IBOutlet id owner;", "[thing release];", 0), ("IBOutlet id owner;", "owner = nil;", 0),
  ])
  func anObjectiveCOutletIsStrongOnlyIfItRetains(variable: String, code: String, count: Int) throws
  {
    let helper = """
      <customObject id='helper' customClass='Helper'>
      <connections><outlet property='owner' destination='-1' id='back'/></connections></customObject>
      """
    let outcome = try check([
      "Screen.xib": xib(outlets: ["helper"], objects: helper, forMac: true),
      "Screen.m": """
      @interface Screen : NSObject @property (strong) IBOutlet id helper; @end
      @interface Helper : NSObject { \(variable) } @end
      @implementation Helper - (void)close { \(code) } @end
      """,
    ])
    #expect(outcome.lines == Array(repeating: "Screen.m:2 outlet-cycle probable", count: count))
  }

  @Test func legacyLoadsLeakUnlessTheyAreBalanced() throws {
    try expectMarkedFindings(in: [
      "Panes.m": """
      @implementation Leaky
      - (void)load { [nib instantiateNibWithOwner:self topLevelObjects:&all]; } // expect top-level-leak probable
      - (void)modern { [nib instantiateWithOwner:self topLevelObjects:&all]; }
      - (void)phone { [bundle loadNibNamed:@"Cell" owner:self options:nil]; }
      @end
      @implementation Balanced
      - (void)load { [NSBundle loadNibNamed:name() owner:self]; CFRelease((__bridge CFTypeRef)view); }
      @end
      """,
      "Pane.swift": """
      class Cell { func load() { view = Bundle.main.loadNibNamed("Cell", owner: self)?.first } }
      class Pane { func load() { Bundle.loadNibNamed("Pane", owner: self) } }  // expect top-level-leak probable
      """,
    ])
  }

  @Test func selectorsAreMatchedAsTheCompilerNamesThem() throws {
    let selectors = [
      "plain", "tap:", "openWithSender:", "goFrom:", "old:", "base:event:", "tap", "gone:",
    ]
    let actions = selectors.map { "<action selector='\($0)' destination='-1' id='a\($0)'/>" }
    let button = "<view id='view'><connections>\(actions.joined())</connections></view>"
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"], objects: button),
      "Base.h": "@interface Base : UIViewController\n- (IBAction)base:(id)a event:(id)b;\n@end",
      "Screen.swift":
        "class Screen: Base { @IBAction func plain() {}; @IBAction func tap(_ a: Any) {} }",
      "More.swift": """
      extension Screen {
        @IBAction func open(sender: Any) {}
        @IBAction func go(from: Any) {}
        @IBAction @objc(old:) func new(_ sender: Any) {}
      }
      """,
    ])
    let finding = try #require(outcome.findings.first)
    #expect(outcome.findings.count == 1)
    #expect(finding.message.hasPrefix("the actions 'tap' and 'gone:' are connected"))
    #expect(finding.otherChains.map(\.chain[0].via) == ["gone:"])
  }

  @Test(arguments: [("", "proved"), ("static let shared = Screen()", "suspect")])
  func whatANibMakesLastsAsLongAsItsOwner(member: String, confidence: String) throws {
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"], objects: "<view id='view' customClass='Dial'/>"),
      "Screen.swift": leak(in: "Dial") + "class Screen: UIViewController { \(member) }",
    ])
    #expect(outcome.lines == ["Screen.swift:1 closure-cycle \(confidence)"])
  }

  @Test func anOutletsFirstLetterMayHaveEitherCase() throws {
    try expectMarkedFindings(in: [
      "Screen.xib": xib(outlets: ["view", "Title"], objects: view(with: ["Title"])),
      "Screen.swift":
        "class Screen: UIViewController { @IBOutlet var title: UILabel!; func f() { title.hide() } }",
    ])
  }

  @Test(arguments: [
    ("iOS.CocoaTouch", ["probable"]), ("MacOSX.Cocoa", ["suspect"]), ("AppleTV", []),
  ])
  func aMissingOutletDependsOnThePlatform(runtime: String, confidences: [String]) throws {
    let outlet = "preferredFocusedView"
    let nib = xib(outlets: ["view", outlet], objects: view(with: [outlet]))
    let outcome = try check([
      "Screen.xib": nib.replacing("\"iOS.CocoaTouch\"", with: "\"\(runtime)\""),
      "Screen.swift": "class Screen: UIViewController {}",
    ])
    #expect(outcome.findings.map(\.confidence.rawValue) == confidences)
  }

  @Test func aConstraintThatIsSetOnceNeedsNoOwner() throws {
    let constraints = "<constraint id='once'/><constraint id='often'/><constraint id='old'/>"
    try expectMarkedFindings(in: [
      "Screen.xib": xib(
        outlets: ["view", "once", "often", "old"],
        objects: "<view id='view'><constraints>\(constraints)</constraints></view>"),
      "Base.m": """
      @interface Base : UIViewController
      @property (weak) IBOutlet NSLayoutConstraint *old; // expect outlet-weak-sole-owner suspect
      @end
      @implementation Base
      - (void)change:(BOOL)isWide { self.old.active = isWide; }
      @end
      """,
      "Screen.swift": """
      class Screen: Base {
        @IBOutlet weak var once: NSLayoutConstraint! { didSet { once.isActive = isWide } }
        @IBOutlet weak var often: NSLayoutConstraint!  // expect outlet-weak-sole-owner probable
        func change() { often.isActive = isWide }
      }
      """,
    ])
  }

  @Test func anActionThatTheCodeMayReplaceIsOnlySuspect() throws {
    let action = "<connections><action selector='gone' destination='-1' id='a'/></connections>"
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"], objects: "<view id='view'>\(action)</view>"),
      "Screen.swift": """
      class Screen: UIViewController {
        func f() { item.action = #selector(f) }
      }
      """,
    ])
    #expect(outcome.findings.map(\.confidence) == [.suspect])
  }

  @Test(arguments: [
    ("", "", "probable"), ("", "enabled='NO'", "suspect"), ("hidden='YES'", "", "suspect"),
  ])
  func aMissingActionIsFirmIfItsControlCanBeUsed(
    ofView: String, ofButton: String, confidence: String
  ) throws {
    let action = "<connections><action selector='gone' destination='-1' id='a'/></connections>"
    let button = "<button id='button' \(ofButton)>\(action)</button>"
    let outcome = try check([
      "Screen.xib": xib(
        outlets: ["view"],
        objects: "<view id='view' \(ofView)><subviews>\(button)</subviews></view>"),
      "Screen.swift": "class Screen: UIViewController {}",
    ])
    #expect(outcome.lines == ["Screen.xib:3 action-missing \(confidence)"])
  }

  @Test(arguments: [(true, "suspect"), (false, "probable")])
  func onlyAppKitMayAddAMissingColon(forMac: Bool, confidence: String) throws {
    let action = "<connections><action selector='save' destination='-1' id='a'/></connections>"
    let outcome = try check([
      "Screen.xib": xib(
        outlets: ["view"], objects: "<view id='view'>\(action)</view>", forMac: forMac),
      "Screen.swift": "class Screen: NSViewController { @IBAction func save(_ sender: Any) {} }",
    ])
    #expect(outcome.lines == ["Screen.xib:3 action-missing \(confidence)"])
  }

  @Test func aDetachedOutletIsFirmIfItIsSureToTrap() throws {
    let labels = ["optional", "chosen"]
    try expectMarkedFindings(in: [
      "Screen.xib": xib(outlets: ["view"] + labels, objects: view(with: labels)),
      "Screen.swift": """
      class Screen: UIViewController {
        @IBOutlet weak var optional: UIView?  // expect outlet-weak-sole-owner suspect
        @IBOutlet weak var chosen: UIView!  // expect outlet-weak-sole-owner suspect
        func hide() { optional?.removeFromSuperview(); if isCompact { chosen.removeFromSuperview() } }
        func show() { view.addSubview(optional!); view.addSubview(chosen) }
      }
      """,
    ])
  }

  @Test func theOwnerMayBeOfASubclassThatHasTheOutlet() throws {
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view", "badge"], objects: view(with: ["badge"])),
      "Screen.swift": """
      class Screen: UIViewController {}
      class Inbox: Screen { @IBOutlet var badge: UILabel? }
      """,
    ])
    #expect(outcome.findings.map(\.confidence) == [.suspect])
  }

  @Test(arguments: [
    ("if isWide { label.sizeToFit() }", "suspect"), ("style(label)", "suspect"),
    ("if isWide { label.sizeToFit() }; label.sizeToFit()", "probable"),
  ])
  func anUnconnectedOutletIsFirmIfItsUseIsSureToTrap(use: String, confidence: String) throws {
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"], objects: view(with: [])),
      "Screen.swift":
        "class Screen: UIViewController { @IBOutlet var label: UILabel!; func f() { \(use) } }",
    ])
    #expect(outcome.lines == ["Screen.swift:1 outlet-unconnected \(confidence)"])
  }

  @Test(arguments: [("", "probable"), ("static let shared = Screen()", "suspect")])
  func outletsMayFormACycleInAnOwnerThatLasts(member: String, confidence: String) throws {
    let field = """
      <view id='view' customClass='Field'>
      <connections><outlet property='next' destination='view' id='n'/></connections></view>
      """
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"], objects: field),
      "Screen.swift": """
      class Field: UIView { @IBOutlet var next: UIView? }
      class Screen: UIViewController { \(member) }
      """,
    ])
    #expect(outcome.lines == ["Screen.swift:1 outlet-cycle \(confidence)"])
  }

  @Test func aFindingInANibIsSilencedAtItsClass() throws {
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view", "gone"], objects: view(with: ["gone"])),
      "Screen.swift": "// mortal:ignore outlet-missing-property\nclass Screen: UIViewController {}",
    ])
    #expect(outcome.lines == [])
    #expect(outcome.summary.silenced == 1)
  }

  @Test func theObserversOfAnUnconnectedOutletNeverRun() throws {
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"], objects: view(with: [])),
      "Screen.swift": """
      class Screen: UIViewController {
        @IBOutlet var label: UILabel! { didSet { label.text = "" } }
      }
      """,
    ])
    #expect(outcome.lines == [])
  }

  @Test(arguments: [
    ("", "suspect"),
    ("<outletCollection property='gestureRecognizers' destination='tap' id='o'/>", "probable"),
  ])
  func aGestureRecognizerNeedsAViewToSendItsAction(outlet: String, confidence: String) throws {
    let objects = """
      <view id='view'><connections>\(outlet)</connections></view><tapGestureRecognizer id='tap'>\
      <connections><action selector='gone' destination='-1' id='a'/></connections>\
      </tapGestureRecognizer>
      """
    let outcome = try check([
      "Screen.xib": xib(outlets: ["view"], objects: objects),
      "Screen.swift": "class Screen: UIViewController {}",
    ])
    #expect(outcome.lines == ["Screen.xib:3 action-missing \(confidence)"])
  }

  @Test(arguments: [("tableViewCell", "suspect"), ("view", "probable")])
  func theNibOfACellMayHaveNoOwner(container: String, confidence: String) throws {
    let action = "<action selector='gone:' destination='-1' eventType='touchUpInside' id='a'/>"
    let button = "<button id='button'><connections>\(action)</connections></button>"
    let objects = "<\(container) id='top'><subviews>\(button)</subviews></\(container)>"
    let outcome = try check([
      "Row.xib": xib(outlets: [], objects: objects),
      "Screen.swift": "class Screen: UIViewController {}",
    ])
    #expect(outcome.lines == ["Row.xib:3 action-missing \(confidence)"])
  }

  @Test(arguments: [("Badge.xib", 0), ("Other.xib", 1)])
  func aRenamedClassStillGetsTheOutletsOfItsOwnNib(nibName: String, findingCount: Int) throws {
    let outcome = try check([
      nibName: xib(outlets: ["caption"], objects: view(with: ["caption"])),
      "Host.xib": xib(outlets: [], objects: "<view id='badge' customClass='Badge'/>"),
      "Badge.swift": """
      class Badge: UIView { @IBOutlet var caption: UILabel!; func show() { caption.text = "" } }
      """,
    ])
    #expect(outcome.findings.count == findingCount)
  }
}
