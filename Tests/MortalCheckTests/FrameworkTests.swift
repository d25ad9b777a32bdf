import Testing

/// What the frameworks keep, and what makes them let go.
@Suite struct FrameworkTests {
  @Test(arguments: [
    ("var part: Binding<Bool>?", "part = Binding(get: { self.isOn }, set: { _ in })", "probable"),
    ("let part = FileHandle()", "part.readabilityHandler = { _ in self.start() }", "probable"),
    ("let part = Pipe()", "part.fileHandleForReading.readabilityHandler = start", "probable"),
    ("let part = Process()", "part.terminationHandler = { _ in self.start() }", "suspect"),
    ("let part = Progress()", "part.cancellationHandler = start", "probable"),
    ("var part: Operation?", "part = BlockOperation { self.start() }", "probable"),
    ("let part = BlockOperation()", "part.completionBlock = start", "suspect"),
    ("let part = NWListener()", "part.newConnectionHandler = { _ in self.start() }", "probable"),
    ("let part = NSXPCConnection()", "part.invalidationHandler = start", "suspect"),
    ("let part = UIViewPropertyAnimator()", "part.addCompletion { _ in self.start() }", "probable"),
    (
      "let part = AVAudioEngine()", "part.inputNode.installTap(bufferSize: 1) { self.start() }",
      "probable"
    ),
    (
      "var part: UIViewController?",
      "part = UIHostingController(rootView: Page().padding().onAppear(perform: start))", "probable"
    ),
    ("let part = Library()", "part.onDone = { self.start() }", "suspect"),
    ("var part: Library?", "part = Library(onDone: { self.start() })", "suspect"),
    ("var part: Token?", "part = results.observeValues { _ in self.start() }", "suspect"),
  ])
  func aClosureIsKept(property: String, code: String, confidence: String) throws {
    let source = "struct Page: View {}\nclass Owner { \(property)\nfunc start() { \(code) } }"
    #expect(try check(["A.swift": source]).lines == ["A.swift:3 closure-cycle \(confidence)"])
  }

  @Test(arguments: [
    ("let part = NWConnection()", "part.stateUpdateHandler = start", "part.cancel()", true),
    ("let part = NWConnection()", "part.stateUpdateHandler = start", "part.forceCancel()", true),
    ("let part = FileHandle()", "part.readabilityHandler = start", "try? part.close()", true),
    ("let part = FileHandle()", "part.readabilityHandler = start", "part.closeFile()", true),
    ("let part = NSXPCConnection()", "part.exportedObject = self", "part.invalidate()", true),
    (
      "let part = UIViewPropertyAnimator()", "part.addAnimations(start)", "part.startAnimation()",
      true
    ),
    ("let part = Library()", "part.onDone = start", "part.onDone = nil", true),
    ("var part: DispatchWorkItem?", "part = DispatchWorkItem(block: start)", "part = nil", true),
    (
      "var part: DispatchWorkItem?", "part = DispatchWorkItem(block: start)", "part?.cancel()",
      false
    ),
    ("var part: Operation?", "part = BlockOperation(block: start)", "part?.cancel()", false),
  ])
  func aCallLetsGo(property: String, start: String, stop: String, letsGo: Bool) throws {
    let source = "class Owner { \(property)\nfunc start() { \(start) }\nfunc stop() { \(stop) } }"
    #expect(try check(["A.swift": source]).owners == (letsGo ? [] : ["Owner"]))
  }

  @Test func aPageControllerDoesNotKeepItsCompletionHandler() throws {
    let source = """
      class Owner {
        let pages = UIPageViewController()
        func show() {
          pages.setViewControllers([], direction: .forward, animated: true) { _ in self.show() }
        }
      }
      """
    #expect(try check(["A.swift": source]).lines == [])
  }

  @Test(
    arguments: ["stack.addArrangedSubview(row)", "stack = NSStackView(views: [row])"],
    [("removeView", true), ("removeArrangedSubview", false)])
  func aStackLetsGoOfAViewThatItRemoves(code: String, removal: (call: String, letsGo: Bool)) throws
  {
    let source = """
      class Row: NSView { var onClick: (() -> Void)? }
      class Owner {
        var stack = NSStackView()
        func start() { let row = Row(); row.onClick = { self.start() }; \(code) }
        func stop(row: Row) { stack.\(removal.call)(row) }
      }
      """
    #expect(try check(["A.swift": source]).owners == (removal.letsGo ? [] : ["Owner"]))
  }

  @Test func aButtonKeepsItsActionAndNotItsLabel() throws {
    try expectMarkedFindings(
      in: """
        class Owner {
          var first, second: AnyView
          func a() { first = AnyView(Button(action: a) { Text("") }) }  // expect closure-cycle probable
          func b() { second = AnyView(Button(action: {}) { Text(self.title) }) }
        }
        """)
  }

  @Test func clearingAFrameworksPropertyClearsNoNamesake() throws {
    try expectMarkedFindings(
      in: """
        class Part { var delegate: AnyObject? }  // expect strong-back-reference proved
        class Owner {
          let part = Part(), list = UITableView()
          func start() { part.delegate = self }
          func stop() { list.delegate = nil }
        }
        """)
  }

  @Test func aFrameworksOwnBackReferenceIsBlamed() throws {
    let outcome = try check([
      "A.swift": """
      class Bookmark { let item = NSMenuItem(); init() { item.representedObject = self } }
      class Spinner { let turn = CABasicAnimation(); init() { turn.delegate = self } }
      """
    ])
    #expect(outcome.findings.map(\.fix.changes[0].action) == [.clear, .clear])
    #expect(outcome.findings.map(\.fix.changes[0].subject) == ["representedObject", "delegate"])
  }

  @Test func stateObservationAndContainersAreOnlySuspect() throws {
    try expectMarkedFindings(
      in: """
        struct Banner: View {
          @State var item: DispatchWorkItem?
          @State var sheet: (() -> Void)?
          func a() { item = DispatchWorkItem { a() } }  // expect closure-cycle suspect
          func b() { sheet = { b() }; present($sheet) }
        }
        @Observable class Form { var isOpen = false }
        class Sheet: UIViewController {
          let form = Form()
          var onDone: (() -> Void)?
          func a() { withObservationTracking { _ = form.isOpen } onChange: { self.a() } }  // expect closure-cycle suspect
          func b() { withObservationTracking { _ = form.isOpen } onChange: { [weak self] in self?.b() } }
          func c() { let stack = navigationController; onDone = { print(stack) } }  // expect closure-cycle suspect
        }
        """)
  }

  @Test func swiftNIOKeepsHandlersAndRepeatedTasks() throws {
    try expectMarkedFindings(
      in: """
        class Relay: ChannelInboundHandler {
          var context: ChannelHandlerContext?  // expect strong-back-reference probable
          var beat: RepeatedTask?
          func handlerAdded(context: ChannelHandlerContext) {
            self.context = context
            beat = context.eventLoop.scheduleRepeatedTask(initialDelay: a, delay: b) { _ in self.ping() }  // expect timer-retains-owner probable
          }
          deinit { beat?.cancel() }
        }
        class Tidy: ChannelInboundHandler {
          var context: ChannelHandlerContext?
          func handlerAdded(context: ChannelHandlerContext) { self.context = context }
          func handlerRemoved(context: ChannelHandlerContext) { self.context = nil }
        }
        """)
  }

  @Test func aViewThatLeavesKeepsItsOwnSubviews() throws {
    try expectMarkedFindings(
      in: """
        class Knob: UIControl { var onTurn: (() -> Void)? }
        class Cell: UITableViewCell { var onTap: (() -> Void)? }
        class Screen: UIViewController {
          @IBOutlet weak var first: Knob!
          @IBOutlet weak var second: Knob!
          func a() { first.onTurn = a }  // expect closure-cycle probable
          func b() { second.onTurn = b }
          func close() { removeFromParent(); view.removeFromSuperview(); second.removeFromSuperview() }
          func tableView(_ list: UITableView, willDisplay cell: Cell) { cell.onTap = a }  // expect closure-cycle probable
        }
        class Panel: UIView {
          func a() { let button = UIButton(primaryAction: UIAction { _ in self.a() }); addSubview(button) }  // expect closure-cycle probable
          func close() { removeFromSuperview() }
        }
        """)
  }

  @Test(arguments: [
    ("if isDown { timer?.invalidate() }", "suspect"),
    ("switch state { case .off: halt(); default: break }", "suspect"),
    ("if let timer { log(); timer.invalidate() }", nil),
    ("if isMovingFromParent { halt() }", nil),
    ("guard isReady else { return }; halt()", nil),
    ("defer { halt() }", nil),
  ])
  func aStopOnOneBranchIsOnlyADoubt(code: String, confidence: String?) throws {
    let source = """
      class Clock {
        var timer: Timer?
        func start() { timer = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true) }
        func change() { \(code) }
        private func halt() { timer?.invalidate() }
      }
      """
    #expect(try check(["A.swift": source]).findings.first?.confidence.rawValue == confidence)
  }

  @Test func aTimerThatIsNeverScheduledKeepsNothing() throws {
    try expectMarkedFindings(
      in: """
        class Clock {
          var link: CADisplayLink?, idle: Timer?
          func a() { _ = Timer(timeInterval: 1, repeats: true) { _ in self.a() } }
          func b() { idle = Timer(timeInterval: 1, repeats: true) { _ in self.b() } }
          func c() { link = CADisplayLink(target: self, selector: tick) }  // expect timer-retains-owner probable
          func resume() { link?.add(to: .main, forMode: .common) }
          func forget() { idle = nil; link = nil }
        }
        """)
  }

  @Test func workThatSchedulesItselfNeverEnds() throws {
    try expectMarkedFindings(
      in: """
        class Poller {
          var task: Task<Void, Never>?
          func a() { Task { try? await Task.sleep(for: second); self.a() } }  // expect task-retains-owner probable
          func b() { queue.asyncAfter(deadline: soon) { self.tick() } }  // expect timer-retains-owner probable
          func tick() { b() }
          func c() { queue.asyncAfter(deadline: soon) { if self.isOn { self.c() } } }
          func d() { guard isOn else { return }; queue.asyncAfter(deadline: soon) { self.d() } }
          func e() { queue.asyncAfter(deadline: soon) { [weak self] in self?.e() } }
          func f() { Task { try await fetch(); self.f() } }
          func g() { task = Task { try await Task.sleep(for: second); self.g() } }
          func stop() { task?.cancel() }
        }
        """)
  }

  @Test func groupsAndListenersMustBeAbleToEnd() throws {
    try expectMarkedFindings(
      in: """
        class Server {
          var task: Task<Void, Never>?
          func a() async { await withTaskGroup { group in while true { await next(); group.addTask {} } } }  // expect task-retains-owner probable
          func b(_ jobs: AsyncStream<Int>) async { await withTaskGroup { group in for await _ in jobs { group.addTask {} } } }  // expect task-retains-owner suspect
          func c() async { await withTaskGroup { group in while true { group.addTask {}; await group.next() } } }
          func d() async { await withDiscardingTaskGroup { group in while true { await next(); group.addTask {} } } }
          func e() { Task { [weak self] in for await _ in center.notifications() { self?.e() } } }  // expect task-retains-owner suspect
          func f() { task = Task { [weak self] in for await _ in center.notifications() { self?.f() } } }
        }
        """)
  }

  @Test func aHelperLeaksWithItsSessionOrObserver() throws {
    try expectMarkedFindings(
      in: """
        class Helper { func work() {} }
        class Counter { func work() {} }
        class Leaky {
          let helper = Helper(), counter = Counter()
          func a() { _ = URLSession(configuration: .default, delegate: helper) }  // expect session-retains-delegate probable
          func b() { center.addObserver(forName: name) { [counter] _ in counter.work() } }  // expect observer-retains-owner probable
        }
        class Tidy {
          let session = URLSession(configuration: .default, delegate: Helper())
          deinit { session.finishTasksAndInvalidate() }
        }
        class Single { static let shared = Single(); init() { _ = URLSession(configuration: .default, delegate: Helper()) } }
        """)
  }

  @Test func aSharedRegistryMustLoseEntries() throws {
    try expectMarkedFindings(
      in: """
        class Hub {
          static let shared = Hub()
          var first: [() -> Void] = [], second: [Int: () -> Void] = [:], last: (() -> Void)?
          var screens: [Screen] = []
          var streams: [AsyncStream<Int>.Continuation] = []
          func subscribe(_ f: @escaping () -> Void) { first.append(f) }
          func unsubscribe(_ key: Int) { second[key] = nil }
          func add(_ stream: AsyncStream<Int>.Continuation) { streams.append(stream) }  // expect observer-retains-owner suspect
        }
        class Screen {
          func a() { Hub.shared.subscribe { self.a() } }  // expect observer-retains-owner probable
          func b() { Hub.shared.subscribe { [weak self] in self?.b() } }
          func c() { Hub.shared.second[1] = { self.c() } }
          func d() { Hub.shared.last = { self.d() } }  // expect observer-retains-owner suspect
          func e() { Hub.shared.screens.append(self) }  // expect observer-retains-owner suspect
        }
        """)
  }

  @Test(arguments: [
    ("", "probable"), ("class Other { func stop() { Hub.shared.remove(2) } }", "suspect"),
  ])
  func deinitCannotTakeAnObjectOutOfARegistry(other: String, confidence: String) throws {
    try expectMarkedFindings(
      in: """
        class Hub {
          static let shared = Hub()
          var handlers: [Int: () -> Void] = [:]
          func add(_ key: Int, _ f: @escaping () -> Void) { handlers[key] = f }
          func remove(_ key: Int) { handlers.removeValue(forKey: key) }
        }
        class Screen {
          func start() { Hub.shared.add(1) { self.start() } }  // expect observer-retains-owner \(confidence)
          deinit { Hub.shared.remove(1) }
        }
        \(other)
        """)
  }

  @Test func aContainerKeepsItsBar() throws {
    try expectMarkedFindings(
      in: """
        class Bar: UINavigationBar {
          var source: Stack?  // expect strong-back-reference probable
        }
        class Stack: UINavigationController {
          override func viewDidLoad() { (navigationBar as? Bar)?.source = self }
        }
        """)
  }

  @Test func whatIsMadeAtLaunchMayLast() throws {
    try expectMarkedFindings(
      in: """
        class Root: UIViewController {
          var f: (() -> Void)?
          func g() { f = { self.g() } }  // expect closure-cycle suspect
        }
        class Detail: UIViewController {
          var f: (() -> Void)?
          func g() { f = { self.g() } }  // expect closure-cycle proved
        }
        class Scenes: UIResponder, UIWindowSceneDelegate {
          func scene(_ scene: UIScene, willConnectTo session: UISceneSession, options: Options) {
            UIWindow().rootViewController = Root()
          }
          func scene(_ scene: UIScene, continue activity: NSUserActivity) { show(Detail()) }
        }
        """)
  }

  @Test func aButtonKeepsTheTransformersOfItsConfiguration() throws {
    try expectMarkedFindings(
      in: """
        class Pill: UIButton {
          func style() {
            var style = UIButton.Configuration.plain()
            style.imageColorTransformer =
              UIConfigurationColorTransformer { _ in self.tint }  // expect closure-cycle probable
            configuration = style
          }
          func restyle() {
            configuration?.titleTextAttributesTransformer =
              UIConfigurationTextAttributesTransformer {  // expect closure-cycle probable
                self.apply($0)
              }
          }
        }
        """)
  }

  @Test(arguments: [
    "source.reorderingHandlers.didReorder = { _ in self.save() }",
    "source.sectionSnapshotHandlers.willExpandItem = { _ in self.save() }",
    "navigationItem.backAction = UIAction { _ in self.save() }",
    "navigationItem.titleMenuProvider = { _ in self.menu() }",
    "view.accessibilityCustomActions = [UIAccessibilityCustomAction(name: n) { _ in self.ok() }]",
    """
    var list = UICollectionLayoutListConfiguration(appearance: .plain); \
    list.trailingSwipeActionsConfigurationProvider = { _ in self.actions() }; \
    collectionView.collectionViewLayout = UICollectionViewCompositionalLayout.list(using: list)
    """,
    """
    let section = NSCollectionLayoutSection(group: group); \
    section.visibleItemsInvalidationHandler = { _, _, _ in self.save() }; \
    collectionView.collectionViewLayout = UICollectionViewCompositionalLayout(section: section)
    """,
    """
    swipe = UISwipeActionsConfiguration(actions: \
    [UIContextualAction(style: .normal, title: nil) { _, _, _ in self.save() }])
    """,
  ])
  func aScreenKeepsTheHandlersOfItsListsAndBars(statements: String) throws {
    try expectMarkedFindings(
      in: """
        class Screen: UICollectionViewController {
          var source: UICollectionViewDiffableDataSource<Int, Int>!
          var swipe: UISwipeActionsConfiguration?
          func start() { \(statements) }  // expect closure-cycle probable
        }
        """)
  }

  @Test func aPresentationControllerKeepsThePresentedScreen() throws {
    try expectMarkedFindings(
      in: """
        class Sheet: UIViewController {
          var presenter: UIPresentationController?  // expect strong-back-reference probable
          func start() {
            presenter = UIPresentationController(presentedViewController: self, presenting: nil)
          }
        }
        """)
  }
}
