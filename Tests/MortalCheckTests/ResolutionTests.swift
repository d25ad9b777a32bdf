import Testing

/// Which function a call means, and which value a name has.
@Suite struct ResolutionTests {
  @Test(arguments: [
    ("extension Task { func store(in bag: inout Set<AnyCancellable>) {} }", true),
    ("extension NSKeyValueObservation { func store(in set: inout Set<Token>) {} }", true),
    ("extension Array { func sink(_ f: (Element) -> Void) {} }", true),
    ("extension Cancellable { func store(in bag: inout Set<AnyCancellable>) {} }", false),
    ("extension Publisher { func sink(_ f: (Output) -> Void) -> AnyCancellable { none } }", false),
  ])
  func onlyAnExtensionOfTheReceiversTypeReplacesARow(added: String, isReported: Bool) throws {
    let source = """
      class Gauge {
        var bag = Set<AnyCancellable>()
        let ticks = PassthroughSubject<Int, Never>()
        func start() { ticks.sink { _ in self.start() }.store(in: &bag) }
      }
      """
    #expect(
      try check(["A.swift": source, "B.swift": added]).owners == (isReported ? ["Gauge"] : []))
  }

  @Test func overloadsAndAdoptersAreFollowedIfTheyAgree() throws {
    try expectMarkedFindings(
      in: """
        class Signal {
          var plain: (() -> Void)?, waiting: (() async -> Void)?, counted: ((Int) -> Void)?
          func listen(_ f: @escaping () async -> Void) { waiting = f }
          func listen(_ f: @escaping () -> Void) { plain = f }
          func keep(_ f: @escaping () -> Void) { plain = f }
          func keep(_ f: @escaping (Int) -> Void) { counted = f }
          func maybe(_ f: @escaping () -> Void) { plain = f }
          func maybe(_ f: (Int) -> Void) { f(1) }
        }
        protocol Feed { func watch(_ f: @escaping () -> Void); func poll(_ f: @escaping () -> Void) }
        class Live: Feed { var a, b: (() -> Void)?; func watch(_ f: @escaping () -> Void) { a = f }; func poll(_ f: @escaping () -> Void) { b = f } }
        class Saved: Feed { var a: (() -> Void)?; func watch(_ f: @escaping () -> Void) { a = f }; func poll(_ f: @escaping () -> Void) { f() } }
        class Owner {
          let signal = Signal(), feed: any Feed
          func a() { signal.listen { self.a() } }  // expect closure-cycle proved
          func b() { signal.keep { self.b() } }  // expect closure-cycle probable
          func c() { signal.maybe { self.c() } }
          func d() { feed.watch { self.d() } }  // expect closure-cycle probable
          func e() { feed.poll { self.e() } }
        }
        """)
  }

  @Test func aClosureThatAwaitsNothingTakesThePlainOverload() throws {
    let source = """
      class Signal {
        var plain: (() -> Void)?, waiting: (() async -> Void)?
        func listen(_ f: @escaping () async -> Void) { waiting = f }
        func listen(_ f: @escaping () -> Void) { plain = f }
        func start() { listen { self.start() } }
      }
      """
    #expect(try check(["A.swift": source]).findings.map(\.chain[0].via) == ["plain"])
  }

  @Test func theCallsThatCouldNotBeResolvedAreCounted() throws {
    let source = """
      class Bus { func send(_ f: () -> Void) {} }
      func a() { unknown.send {}; other().send {}; unknown.send(1); Bus().send {} }
      """
    let notes = try check(["A.swift": source]).notes
    #expect(notes.count == 1)
    #expect(notes.first?.contains("not resolve 2 calls") == true)
  }

  @Test func resultsAreFollowedThroughSelfAndThroughEachReturn() throws {
    try expectMarkedFindings(
      in: """
        protocol Loadable {}
        extension Loadable { static func load() -> Self { decode() } }
        extension UIView: Loadable {}
        class Panel: UIView { var onTap: (() -> Void)? }
        class Owner {
          let panel = Panel.load()
          var list: [Panel] = []
          func a() { panel.onTap = { self.a() } }  // expect closure-cycle proved
          func b() { list = make() }
          func make() -> [Panel] {
            let panel = Panel()
            panel.onTap = { self.b() }  // expect closure-cycle proved
            if isCompact { return [panel] }
            return [Panel(), panel]
          }
        }
        """)
  }

  @Test func aVariableHasTheValuesOfAllItsBranches() throws {
    try expectMarkedFindings(
      in: """
        struct Row { var tap: (() -> Void)? }
        class Part { var f: (() -> Void)? }
        class Owner {
          var f, g: (() -> Void)?, rows: [Row] = [], parts: [Part] = [], kept: Part?
          func a() {
            let action: () -> Void
            if flag { action = { self.a() } } else { action = {} }  // expect closure-cycle proved
            f = action
          }
          func b() {
            var all = [Row { self.b() }]  // expect closure-cycle proved
            if flag { all.append(Row {}) }
            rows = all
          }
          func c() {
            let part: Part
            if flag { part = Part(); parts.append(part) } else { part = Part() }
            part.f = { self.c() }  // expect closure-cycle proved
          }
          func d() { var part = Part(); part.f = d; if flag { part = Part(); kept = part } }
        }
        """)
  }

  @Test func elementsSurviveJoiningAndCompacting() throws {
    try expectMarkedFindings(
      in: """
        struct Row { var tap: (() -> Void)? }
        class Owner {
          var first: [Row] = [], second: [Row] = []
          func a() { first = defaults + [Row { self.a() }] }  // expect closure-cycle proved
          func b() { second = [Row { self.b() }, nil].compactMap { $0 } }  // expect closure-cycle proved
        }
        """)
  }

  @Test func aSelectorTellsAClassThatIsChosenAtRunTime() throws {
    try expectMarkedFindings(in: [
      "Feed.m": """
      @interface Entry : NSObject
      @property id feed;  // expect strong-back-reference probable
      - (instancetype)initWithText:(NSString *)text feed:(id)feed;
      @end
      @implementation Entry
      - (instancetype)initWithText:(NSString *)text feed:(id)feed { _feed = feed; return self; }
      @end
      @interface Feed : NSObject
      @property NSMutableArray *entries;
      @end
      @implementation Feed
      - (void)add:(Class)kind { [_entries addObject:[[kind alloc] initWithText:@"" feed:self]]; }
      @end
      """
    ])
  }

  @Test func associatedObjectsAreStorage() throws {
    try expectMarkedFindings(
      in: """
        extension UIButton {
          var onTap: (() -> Void)? {
            get { objc_getAssociatedObject(self, &tapKey) as? () -> Void }
            set { objc_setAssociatedObject(self, &tapKey, newValue, .OBJC_ASSOCIATION_COPY) }
          }
          var host: Owner? {
            get { objc_getAssociatedObject(self, &hostKey) as? Owner }
            set { objc_setAssociatedObject(self, &hostKey, newValue, .OBJC_ASSOCIATION_ASSIGN) }
          }
        }
        class Owner {
          let button = UIButton()
          func a() { button.onTap = { self.a() } }  // expect closure-cycle probable
          func b() { button.host = self }
          func c() { objc_setAssociatedObject(button, &key, { self.c() }, .OBJC_ASSOCIATION_RETAIN) }  // expect closure-cycle suspect
        }
        """)
  }

  @Test func arraysAreValues() throws {
    try expectMarkedFindings(
      in: """
        class Stage { let earlier: [Stage]; init(_ earlier: [Stage]) { self.earlier = earlier } }
        func local() { var all = [Stage([])]; let last = Stage(all); all.append(last) }
        class Line {
          var stages: [Stage] = [], jobs: [() -> Void] = []
          func a() { stages.append(Stage(stages)) }
          func b() { jobs = [{}]; jobs.append { self.b() } }  // expect closure-cycle proved
        }
        """)
  }

  @Test func observersWrappersAndSubscriptsAreFollowed() throws {
    try expectMarkedFindings(
      in: """
        @propertyWrapper struct Locked<T> {
          private var value: T
          var wrappedValue: T { get { value } set { lock.withLock { value = newValue } } }
        }
        @propertyWrapper struct Unkept<T: AnyObject> { weak var wrappedValue: T? }
        class Table<T> { var all: [Int: T] = [:]; subscript(key: Int) -> T? { get { all[key] } set { all[key] = newValue } } }
        class Inner { var listener: AnyObject? }  // expect strong-back-reference proved
        class Part { let inner = Inner(); weak var listener: AnyObject? { didSet { inner.listener = listener } } }
        class Owner {
          let part = Part(), table = Table<() -> Void>()
          @Locked var f: (() -> Void)?
          @Unkept var me: Owner?
          @Elsewhere var g: (() -> Void)?
          func a() { part.listener = self }
          func b() { f = { self.b() } }  // expect closure-cycle probable
          func c() { me = self; g = { self.c() } }
          func d() { table[1] = { self.d() } }  // expect closure-cycle proved
        }
        @propertyWrapper struct Synced {
          class Box { var refresh: (() -> Void)? }
          let box = Box()
          static subscript<T>(_enclosingInstance owner: T, wrapped _: KeyPath<T, Int>, storage path: KeyPath<T, Synced>) -> Int {
            owner[keyPath: path].box.refresh = { print(owner) }  // expect closure-cycle probable
            return 0
          }
        }
        """)
  }

  @Test func aModulesNameTellsNamesakesApart() throws {
    try expectMarkedFindings(in: [
      "Kit/Client.swift":
        "class Client { var delegate: AnyObject? }  // expect strong-back-reference proved",
      "App/Client.swift":
        "class Client { let inner = Kit.Client(); init() { inner.delegate = self } }",
    ])
  }

  @Test func whatIsMadeOnceThroughAFactoryLasts() throws {
    let source =
      ["Once", "Often", "Phased"].map(leak).joined() + """
        class Shape { var f: (() -> Void)? }
        let first: Shape = { let shape = Shape(); shape.f = { print(shape) }; return shape }()
        let second = knot()
        func knot() -> Shape { let shape = Shape(); shape.f = { print(shape) }; return shape }
        func other() -> Shape { Shape() }
        func makeOnce() -> Once { Once() }
        func makeOften() -> Often { Often() }
        protocol Phase { func next() -> Phase }
        struct Cold: Phase { func next() -> Phase { Warm() } }
        struct Warm: Phase { let phased = Phased(); func next() -> Phase { self } }
        class App: UIApplicationDelegate {
          let once = makeOnce(), kept = makeOften()
          var phase: Phase = Cold()
          func applicationDidFinishLaunching() { phase = phase.next() }
          func show() { present(makeOften()) }
        }
        """
    let lines = try check(["A.swift": source]).lines
    #expect(lines == ["A.swift:2 closure-cycle proved", "A.swift:3 closure-cycle suspect"])
  }

  @Test func aMemberwiseInitializerMayMeetAProtocol() throws {
    try expectMarkedFindings(
      in: """
        protocol Stage { init(client: Client) }
        struct Logging: Stage {
          let client: Client  // expect strong-back-reference proved
        }
        class Client {
          var stages: [Stage] = []
          init() { stages.append(Logging(client: self)) }
        }
        """)
  }

  @Test func aProtocolsDefaultMethodIsFollowed() throws {
    try expectMarkedFindings(
      in: """
        class Button { var onTap: (() -> Void)? }
        protocol Wiring { func wire(_ button: Button, to action: @escaping () -> Void) }
        extension Wiring {
          func wire(_ button: Button, to action: @escaping () -> Void) { button.onTap = action }
        }
        class Screen: Wiring {
          let button = Button()
          func f() { wire(button) { self.f() } }  // expect closure-cycle proved
        }
        """)
  }

  @Test func aCycleIsReportedFromOneEndOnly() throws {
    try expectMarkedFindings(
      in: """
        class Engine {
          var responder: Player?  // expect strong-back-reference proved
          func start() { _ = Player(engine: self) }
        }
        class Player {
          let engine: Engine
          init(engine: Engine) { self.engine = engine; self.engine.responder = self }
        }
        """)
  }

  @Test func aTypeMayBeginWithAnUnderscore() throws {
    try expectMarkedFindings(
      in: """
        class _Part { var onTap: (() -> Void)? }
        class Owner {
          let part = _Part()
          func start() { part.onTap = { self.start() } }  // expect closure-cycle proved
        }
        """)
  }
}
