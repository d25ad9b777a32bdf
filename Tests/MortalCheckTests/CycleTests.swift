import MortalCheck
import MortalReport
import Testing

@Suite struct CycleTests {
  private let child = """
    class Child {
      var onTap: (() -> Void)?
      private var handlers: [() -> Void] = []
      private var hidden: (() -> Void)?
      var setter: (() -> Void)? { get { hidden } set { hidden = newValue } }
      init(onTap: (() -> Void)? = nil) { self.onTap = onTap }
      func add(_ handler: @escaping () -> Void) { handlers.append(handler) }
      func run(_ work: () -> Void) { work() }
    }
    struct Options { var title = ""; var action: () -> Void }
    enum Action { case none, tap(() -> Void) }
    """

  private func expectMarked(inOwner body: String) throws {
    let owner = "class Owner {\nlet child = Child()\nfunc work() {}\n\(body)\n}"
    try expectMarkedFindings(in: ["Child.swift": child, "Owner.swift": owner])
  }

  @Test func closuresAreFollowedThroughAnotherFile() throws {
    try expectMarked(
      inOwner: """
        var options: Options?
        var actions: [Action] = []
        var children: [Child] = []
        lazy var a = Child { self.work() }  // expect closure-cycle proved
        func b() { child.add { self.work() } }  // expect closure-cycle proved
        func c() { child.setter = { [self] in work() } }  // expect closure-cycle proved
        func d() { child.onTap = work }  // expect closure-cycle proved
        func e() { options = .init(action: { self.work() }) }  // expect closure-cycle proved
        func f() { actions.append(.tap { self.work() }) }  // expect closure-cycle proved
        func g() { children.forEach { $0.onTap = self.work } }  // expect closure-cycle proved
        func make() -> Child { Child(onTap: { self.work() }) }  // expect closure-cycle proved
        func h() { children = [make()] }
        var queue = [() -> Void]()
        func j() { queue.append(work) }  // expect closure-cycle proved
        func pick() -> () -> Void { if flag { { self.work() } } else { {} } }  // expect closure-cycle proved
        func k() { child.onTap = pick() }
        func again() -> () -> Void { { self.l() } }  // expect closure-cycle proved
        func l() { child.onTap = again() }
        func i() { let other = Child(); other.onTap = { other.add {} } }  // expect closure-cycle proved
        """)
  }

  @Test func harmlessClosuresAreNotReported() throws {
    try expectMarked(
      inOwner: """
        weak var stranger: Child?
        var options = Options {}
        lazy var once: Int = { self.work(); return 1 }()
        var names: [String] = []
        func a() { child.run { self.work() } }
        func b() { child.onTap = { [weak self] in self?.work() } }
        func c() { child.onTap = { [unowned self] in work() } }
        func d() { stranger?.onTap = { self.work() } }
        func e() { Child().onTap = { self.work() } }
        func f() { var copy = options; copy.action = { self.work() }; print(copy) }
        func g() { unknown.handler = { self.work() }; mystery { self.work() } }
        func h() { weak var me = self; child.onTap = { me?.work() } }
        var kept: Child?
        func k() { let new = Child(); if flag { kept = new } else { new.onTap = work } }
        func l() { let new = Child(); if flag { kept = new; return }; new.onTap = work }
        func m() { let new = Child(); switch mode { case 1: kept = new; default: new.onTap = work } }
        func i() { names = names.map { self.work(); return $0 } }
        func j() { child.onTap = { [weak self] in guard let self else { return }; child.run { self.work() } } }
        """)
  }

  @Test func anOuterClosureHoldsWhatAnInnerOneCapturesWeakly() throws {
    let source = leak(in: "A").replacing(
      "{ self.g() }", with: "{ later { [weak self] in self?.g() } }")
    let finding = try #require(try check(["A.swift": source]).findings.first)
    #expect(finding.fix.text == "move [weak self] to this outer closure")
    #expect(finding.chain.map(\.holder) == ["A", "closure in A.g()"])
    #expect(finding.chain.map(\.via) == ["f", "self"])
    #expect(finding.site?.column == 48)
  }

  @Test func variablesAndLocalFunctionsCanCloseACycle() throws {
    try expectMarked(
      inOwner: """
        func a() { var f: (() -> Void)!; f = { f() }; f() }  // expect closure-cycle proved
        func b() { var f: (() -> Void)!; f = { f() }; f(); f = nil }
        func c() { func f() { f() }; f() }
        func d() { func f() { work() }; child.onTap = { f() } }  // expect closure-cycle proved
        """)
  }

  @Test(arguments: [
    ("func stop() { f = nil }", false),
    ("func stop() { f = {} }", false),
    ("func finish() { later { self.f = nil } }", false),
    ("func stop() { f = .none }", false),
    ("func stop() { f = Optional.none }", false),
    ("deinit { f = nil }", true),
    ("deinit { stop() }; func stop() { f = nil }", true),
    ("public func stop() { f = nil }", false),
    ("deinit { stop() }; public func stop() { f = nil }", true),
    ("func restart() { stop(); g() }; private func stop() { f = nil }", true),
    ("override func prepareForReuse() { f = nil }", true),
  ])
  func onlyAReleaseThatCanRunBreaksACycle(release: String, isReported: Bool) throws {
    let source = leak(in: "A").replacing("var f", with: "\(release); var f")
    #expect(try check(["A.swift": source]).owners == (isReported ? ["A"] : []))
  }

  @Test func aStrangerMayBreakACycleOnlyAtItsOwner() throws {
    try expectMarkedFindings(
      in: """
        class Part { var a, b: (() -> Void)? }
        class Model {
          let part = Part()
          @Published var sheet: Part?
          func f() { part.a = { self.f() } }  // expect closure-cycle suspect
          func g() { sheet?.b = { self.g() } }
        }
        class Stranger { let part = Part(); func close() { part.a = nil } }
        struct Page: View {
          @StateObject var model: Model
          var body: some View { Text("").sheet(item: $model.sheet) { _ in } }
        }
        """)
  }

  @Test func equalMethodReferencesInTwoFunctionsHaveTheirOwnFingerprints() throws {
    let source = "class A { var f: (() -> Void)?; func g() { f = g }; func h() { f = g } }"
    #expect(Set(try check(["A.swift": source]).findings.map(\.fingerprint)).count == 2)
  }

  @Test func aQueueThatIsDrainedIsNoCycle() throws {
    try expectMarkedFindings(
      in: """
        class Client {
          var queue: [() -> Void] = []
          func add(_ work: @escaping () -> Void) { queue.append(work) }
          private func next() { while let work = queue.popLast() { work() } }
          func send() { add { self.next() } }
        }
        """)
  }

  @Test func objectsThatLastAreNotFaults() throws {
    let source =
      ["Single", "Part", "Plain", "Both", "Dropped"].map(leak).joined() + """
        extension Single { static let shared = Single() }
        extension Both { static let shared = Both(); func copy() -> Both { Both() } }
        class AppDelegate: UIApplicationDelegate { let part = Part(); func f() { _ = Plain() } }
        var dropped: Dropped? = Dropped()
        dropped = nil
        """
    let outcome = try check(["App.swift": source])
    #expect(outcome.owners == ["Both", "Dropped", "Plain"])
    #expect(outcome.findings.filter { $0.confidence == .suspect }.map(\.site?.line) == [4])
  }

  @Test func whatALastingObjectMakesOnceLastsToo() throws {
    let source =
      ["Pane", "Listed", "Tidy", "Fresh"].map(leak).joined()
      .replacing("Tidy {", with: "Tidy { deinit {};") + """
        class Hub {
          static let shared = Hub()
          static var all: [Listed] = []
          static func add() { all.append(Listed()) }
          lazy var window = { Window(panes: [Pane()]) }()
          lazy var factory = { Fresh() }
          let tidy = Tidy()
        }
        """
    let outcome = try check(["App.swift": source, "AppTests/A.swift": leak(in: "Mock")])
    #expect(
      outcome.lines == [
        "A.swift:1 closure-cycle suspect", "App.swift:3 closure-cycle suspect",
        "App.swift:4 closure-cycle proved",
      ])
  }

  @Test func backReferencesAreFollowedThroughInitialisers() throws {
    try expectMarkedFindings(
      in: """
        class Scene { lazy var provider = Provider(scene: self); lazy var guest = Guest(self) }
        class Provider { let handler: Handler; init(scene: Scene) { handler = Handler(scene) } }
        class Handler {
          let scene: Scene  // expect strong-back-reference proved
          init(_ scene: Scene) { self.scene = scene }
        }
        class Guest { weak var scene: Scene?; init(_ scene: Scene) { self.scene = scene } }
        class Picker { var delegate: AnyObject? }  // expect strong-back-reference suspect
        class Screen: UIViewController {
          func show() { let picker = Picker(); picker.delegate = self; present(picker) }
        }
        class List { var head: Link?; func push() { let new = Link(); new.next = head; head = new } }
        class Link { var next: Link? }
        """)
  }

  @Test func whatABuilderReturnsIsTheOwner() throws {
    try expectMarkedFindings(
      in: """
        class Screen { var presenter: Presenter? }
        class Presenter {
          var view: Screen?  // expect strong-back-reference proved
          var interactor: Interactor?
        }
        class Interactor { var output: Presenter? }  // expect strong-back-reference proved
        func build() -> Screen {
          let screen = Screen(), presenter = Presenter(), interactor = Interactor()
          presenter.view = screen
          interactor.output = presenter
          presenter.interactor = interactor
          screen.presenter = presenter
          return screen
        }
        """)
  }

  @Test func ofTwoPartsTheOneThatIsToldLaterRefersBack() throws {
    try expectMarkedFindings(
      in: """
        class Settings { var status: Device? }  // expect strong-back-reference proved
        func start() { let settings = Settings(); settings.status = Device(settings) }
        class Device { let settings: Settings; init(_ settings: Settings) { self.settings = settings } }
        """)
  }

  @Test func rxSwiftKeepsTrailingClosuresThatGoInABag() throws {
    try expectMarkedFindings(
      in: """
        class Screen {
          let bag = DisposeBag(), button = UIButton(), store = Store()
          var request: Request?
          func a() { button.rx.tap.bind { self.a() }.disposed(by: bag) }  // expect closure-cycle probable
          func b() { button.rx.tap.subscribe { _ in self.b() }.disposed(by: self.bag) }  // expect closure-cycle probable
          func c() { button.rx.tap.subscribe(with: self) { owner, _ in owner.c() }.disposed(by: bag) }
          func d() { button.rx.tap.take(1).bind { self.d() }.disposed(by: bag) }
          func e() { request = store.fetch { self.e() } }
        }
        """)
  }

  @Test func containersKeepTheirScreensAndModels() throws {
    try expectMarkedFindings(
      in: """
        class Screen: UIViewController { var onDone: (() -> Void)? }
        class Tabs: UITabBarController {
          func load() {
            let screen = Screen()
            screen.onDone = { self.load() }  // expect closure-cycle suspect
            viewControllers = [UINavigationController(rootViewController: screen)]
          }
        }
        class Model { var onDone: (() -> Void)? }
        struct Page: View {
          @StateObject var model = Model()
          func close() {}
          func appear() { model.onDone = { close() } }  // expect closure-cycle proved
        }
        """)
  }

  @Test func aCellMayBeDequeuedByAGenericHelper() throws {
    try expectMarkedFindings(
      in: """
        extension UITableView {
          func dequeue<T>(for row: IndexPath) -> T { dequeueReusableCell(withIdentifier: "", for: row) as! T }
          func dequeue<T>(_ type: T.Type, for row: IndexPath) -> T { dequeue(for: row) }
        }
        class Cell: UITableViewCell { var onTap: (() -> Void)? }
        class Screen: UITableViewController {
          func a() {
            let cell: Cell = tableView.dequeue(for: row)
            cell.onTap = { self.a() }  // expect closure-cycle probable
          }
          func b() { tableView.dequeue(Cell.self, for: row).onTap = b }  // expect closure-cycle probable
        }
        """)
  }

  @Test func subscriptionsAreCyclesUnlessTheyEnd() throws {
    try expectMarkedFindings(
      in: """
        class Model {
          @Published var text = ""
          @Published var copy = ""
          var bag = Set<AnyCancellable>()
          var one: AnyCancellable?
          func a() { $text.sink { self.copy = $0 }.store(in: &bag) }  // expect closure-cycle probable
          func b() { $text.assign(to: \\.copy, on: self).store(in: &bag) }  // expect closure-cycle probable
          func c() { $text.map { self.text + $0 }.assign(to: &$copy) }  // expect closure-cycle probable
          func d() { fetch().sink { self.copy = $0 }.store(in: &bag) }  // expect closure-cycle suspect
          func e() { $text.first().sink { self.copy = $0 }.store(in: &bag) }
          func f() { $text.sink { [weak self] in self?.copy = $0 }.store(in: &bag) }
          func g() { one = $text.sink { self.copy = $0 } }
          func stop() { one?.cancel() }
        }
        """)
  }

  @Test func viewsKeepTheirSubviewsAndCells() throws {
    try expectMarkedFindings(
      in: """
        class Banner: UIView { var onTap: (() -> Void)? }
        class Toast: UIView { var onTap: (() -> Void)?; @objc func hide() { removeFromSuperview() } }
        class Cell: UITableViewCell { var onTap: (() -> Void)? }
        class Screen: UIViewController {
          @IBOutlet weak var banner: Banner!
          func work() {}
          func a() { banner.onTap = work }  // expect closure-cycle probable
          func b() { let b = Banner(); b.onTap = work; view.addSubview(b) }  // expect closure-cycle probable
          func c() { let t = Toast(); t.onTap = work; view.addSubview(t) }
          func tableView(_ list: UITableView, cellForRowAt row: IndexPath) -> UITableViewCell {
            let cell = list.dequeueReusableCell(withIdentifier: "", for: row) as! Cell
            cell.onTap = { self.work() }  // expect closure-cycle probable
            return cell
          }
        }
        """)
  }

  @Test func aProtocolIsTakenToBeItsAdopterOnlyIfThatIsSure() throws {
    try expectMarkedFindings(
      in: """
        protocol Feed: AnyObject { func watch(_ f: @escaping () -> Void) }
        protocol Part: AnyObject { var owner: Owner? { get set } }
        class Live: Feed, Part {
          var f: (() -> Void)?, owner: Owner?
          func watch(_ f: @escaping () -> Void) { self.f = f }
        }
        class Light: Part { weak var owner: Owner? }
        class Owner {
          let feed: any Feed, part: any Part
          func a() { feed.watch { self.a() } }  // expect closure-cycle probable
          func b() { part.owner = self }
        }
        """)
  }

  @Test func eachTargetMeansItsOwnClass() throws {
    let owner = "class Owner { let child = Child(); func f() { child.parent = self } }"
    try expectMarkedFindings(in: [
      "Mac/Child.swift":
        "class Child { var parent: Owner? }  // expect strong-back-reference proved",
      "Phone/Child.swift": "class Child { weak var parent: Owner? }",
      "Mac/Owner.swift": owner, "Phone/Owner.swift": owner,
    ])
  }

  @Test func objectiveCDeclarationsGiveStrengths() throws {
    try expectMarkedFindings(in: [
      "Parts.h": """
      @interface Part : NSObject
      @property (nonatomic, strong) id<PartDelegate> delegate; // expect strong-back-reference probable
      @property (nonatomic, weak, nullable) id owner;
      @property (copy) void (^ _Nullable completion)(BOOL done);
      @end
      """,
      "Parts.m": "@implementation Part\n- (void)finish { self.completion = nil; }\n@end",
      "Owner.swift": """
      class Owner {
        let part = Part()
        func f() { part.delegate = self; part.owner = self; part.completion = { _ in self.f() } }
      }
      """,
    ])
  }
}
