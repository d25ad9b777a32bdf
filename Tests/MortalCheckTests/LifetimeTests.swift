import MortalCheck
import Testing

/// Cycles that cannot add up, because their code runs once or never.
@Suite struct LifetimeTests {
  private let app = "class App: UIResponder, UIApplicationDelegate {}\n"

  private func controller(_ name: String, member: String = "") -> String {
    """
    class \(name): UIViewController { \(member); var f: (() -> Void)?; \
    override func viewDidLoad() { f = { self.show() } } }\n
    """
  }

  private func storyboard(segue: String) -> String {
    """
    <document type="com.apple.InterfaceBuilder3.CocoaTouch.Storyboard.XIB" \
    targetRuntime="iOS.CocoaTouch" initialViewController="stack"><scenes>
    <scene sceneID="1"><objects><navigationController id="stack" sceneMemberID="viewController">
    <connections><segue destination="home" \(segue) id="s"/></connections>
    </navigationController></objects></scene>
    <scene sceneID="2"><objects>
    <viewController id="home" customClass="Home" sceneMemberID="viewController">
    <view key="view" id="dial" customClass="Dial"/></viewController></objects></scene>
    </scenes></document>
    """
  }

  @Test(arguments: [
    ("kind='relationship' relationship='rootViewController'", "suspect"), ("kind='show'", "proved"),
  ])
  func whatTheFirstControllerContainsMayLast(segue: String, confidence: String) throws {
    let outcome = try check([
      "Main.storyboard": storyboard(segue: segue),
      "App.swift": controller("Home") + leak(in: "Dial"),
    ])
    #expect(outcome.findings.map(\.confidence.rawValue) == [confidence, confidence])
  }

  @Test(arguments: [
    ("init() { show([Pane()]) }", "suspect"),
    ("init() { build() }; func build() { show([Pane()]) }", "suspect"),
    ("init() { for _ in names { show([Pane()]) } }", "proved"),
    ("init() { build() }; init(id: Int) { build() }; func build() { show(Pane()) }", "suspect"),
    ("func open() { show([Pane()]) }", "proved"),
    ("var pane: Pane?; func open() { if pane == nil { pane = Pane() } }", "suspect"),
    ("var pane: Pane?; func open() { if isReady { pane = Pane() } }", "proved"),
  ])
  func whatASingletonMakesOnceMayLast(members: String, confidence: String) throws {
    let owner = "class Settings { static let shared = Settings(); \(members) }"
    let outcome = try check(["App.swift": controller("Pane") + owner])
    #expect(outcome.lines == ["App.swift:1 closure-cycle \(confidence)"])
  }

  @Test(arguments: [
    ("lazy var task = Task { Store() }", "suspect"),
    ("lazy var make = { Store() }", "proved"),
    ("init() { queue.async { show(Store()) } }", "suspect"),
    ("init() { for _ in names { queue.async { show(Store()) } } }", "proved"),
    ("init() { button.onTap { queue.async { show(Store()) } } }", "proved"),
    ("lazy var a = wrap(); lazy var b = wrap(); func wrap() -> Any { Box(Store()) }", "suspect"),
    ("lazy var a = wrap(); func tap() { wrap() }; func wrap() -> Any { Box(Store()) }", "proved"),
    ("init() { start() }; private func start() { show(Store()) }", "suspect"),
    ("init() { start(); run(start) }; private func start() { show(Store()) }", "proved"),
  ])
  func whatAContainerMakesOnlyInItsSetUpMayLast(members: String, confidence: String) throws {
    let container = "class Container { static let shared = Container(); \(members) }\n"
    let stranger = "func other() { unknown.start() }"
    let outcome = try check(["App.swift": leak(in: "Store") + container + stranger])
    #expect(outcome.lines == ["App.swift:1 closure-cycle \(confidence)"])
  }

  @Test(arguments: [
    ("container.register(Store.self) { _ in Store() }.inObjectScope(.container)", "suspect"),
    ("container.register(Store.self) { _ in Store() }.inObjectScope(.transient)", "proved"),
    ("container.register(Store.self) { _ in Store() }", "proved"),
    ("Factory(self) { Store() }.singleton", "suspect"), ("self { Store() }.cached", "suspect"),
    ("shared { Store() }", "suspect"),
  ])
  func whatAContainerSharesMayLast(registration: String, confidence: String) throws {
    let assembly = "class Assembly { func assemble() { _ = \(registration) } }"
    let outcome = try check(["App.swift": leak(in: "Store") + assembly])
    #expect(outcome.lines == ["App.swift:1 closure-cycle \(confidence)"])
  }

  @Test(arguments: [
    ("store: Store = .init()", "static let shared = Service()", "suspect"),
    ("store: Storage = Store()", "static let shared = Service()", "suspect"),
    ("store: Store = .init()", "", "proved"),
  ])
  func aDefaultArgumentLastsAsItsOwnerDoes(parameter: String, member: String, confidence: String)
    throws
  {
    let service = "class Service { init(\(parameter)) {}; \(member) }"
    let outcome = try check(["App.swift": leak(in: "Store") + service])
    #expect(outcome.lines == ["App.swift:1 closure-cycle \(confidence)"])
  }

  @Test(arguments: [("MockContainer", "suspect"), ("Session", "proved")])
  func whatAMockCreatesDoesNotCount(maker: String, confidence: String) throws {
    let makers = """
      class Container { static let shared = Container(); init() { show(Store()) } }
      class \(maker) { func start() { show(Store()) } }
      """
    let outcome = try check(["App.swift": leak(in: "Store") + makers])
    #expect(outcome.lines == ["App.swift:1 closure-cycle \(confidence)"])
  }

  @Test func aControllerThatASceneKeepsMayLastThoughOtherCodeMakesOne() throws {
    let makers = """
      class Scene: UIWindowSceneDelegate { let home = Home() }
      func restore() { show(Home()) }
      """
    let outcome = try check(["App.swift": controller("Home") + makers])
    #expect(outcome.lines == ["App.swift:1 closure-cycle suspect"])
  }

  @Test(arguments: [("let dial = Dial()", "suspect"), ("", "proved")])
  func aViewThatLoadsItsOwnNibLastsAsItsCreatorDoes(member: String, confidence: String) throws {
    let outcome = try check([
      "Dial.xib": """
      <document type="com.apple.InterfaceBuilder3.CocoaTouch.XIB" targetRuntime="iOS.CocoaTouch">
      <objects><view id="dial" customClass="Dial"/></objects></document>
      """,
      "App.swift": leak(in: "Dial: UIView") + "class Map { static let shared = Map(); \(member) }",
    ])
    #expect(outcome.lines == ["App.swift:1 closure-cycle \(confidence)"])
  }

  @Test func anOverrideIsCalledWhereTheOriginalIs() throws {
    let layers = """
      class Layer { func load() {} }
      class Ruler: Layer { static let shared = Ruler(); var dial: Dial?
        override func load() { super.load(); dial = Dial() } }
      func add(_ layer: Layer) { layer.load() }
      """
    let outcome = try check(["App.swift": leak(in: "Dial") + layers])
    #expect(outcome.lines == ["App.swift:1 closure-cycle suspect"])
  }

  @Test func whatTheRootViewOfSwiftUIOwnsMayLast() throws {
    let views = """
      struct Root: View { @StateObject var store = Store() }
      @main struct Main: App { var body: some Scene { WindowGroup { Root() } } }
      #Preview { Other(store: Store()) }
      """
    let outcome = try check(["App.swift": leak(in: "Store") + views])
    #expect(outcome.lines == ["App.swift:1 closure-cycle suspect"])
  }

  @Test func aCycleThatASingletonMakesOnceIsOnlySuspect() throws {
    try expectMarkedFindings(
      in: """
        class Job { var done: (() -> Void)?; func end() {} }
        class Queue {
          static let shared = Queue()
          init() {
            let job = Job()
            job.done = { job.end() }  // expect closure-cycle suspect
          }
          func add() {
            let job = Job()
            job.done = { job.end() }  // expect closure-cycle proved
          }
        }
        """)
  }

  @Test func aControllerThatTheAppKeepsMayLastThoughOtherCodeMakesOne() throws {
    let makers = """
      class App: UIApplicationDelegate { lazy var home = Home() }
      func restore() { show(Home()) }
      """
    let outcome = try check(["App.swift": controller("Home") + makers])
    #expect(outcome.lines == ["App.swift:1 closure-cycle suspect"])
  }

  @Test(arguments: [
    ("", "router.open(Help.self)", "suspect"), ("", "show(Help())", "proved"),
    ("static func make() -> Self { load() }", "show(Help.make())", "proved"),
  ])
  func anAppMustBeSeenToCreateAController(member: String, use: String, confidence: String) throws {
    let outcome = try check([
      "Help.swift": controller("Help", member: member), "App.swift": app + "func f() { \(use) }",
    ])
    #expect(outcome.lines == ["Help.swift:1 closure-cycle \(confidence)"])
  }

  @Test(arguments: [
    ("func start() { show(Poller()) }", "suspect"),
    ("func start() { Poller().poll() }", "probable"),
    ("func start(_ poller: Poller) { poller.poll() }", "suspect"),
  ])
  func anAppMustBeSeenToCreateAnObjectAndCallItsMethod(caller: String, confidence: String) throws {
    let poller = """
      class Poller { func poll() { Timer.scheduledTimer(withTimeInterval: 1, repeats: true) \
      { _ in self.tick() } } }\n
      """
    let outcome = try check(["App.swift": poller + app + caller])
    #expect(outcome.lines == ["App.swift:1 timer-retains-owner \(confidence)"])
  }
}
