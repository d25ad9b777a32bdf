import MortalReport
import Testing

/// The ways in which code lets go of a link, or never makes it.
@Suite struct ReleaseTests {
  @Test(
    arguments: [
      ("jobs = jobs.filter { _ in false }", .suspect),
      ("jobs = Array(jobs.dropFirst())", .suspect),
      ("let rest = jobs.filter { _ in false }; jobs = rest", .suspect),
      ("var rest = jobs; rest.removeFirst(); jobs = rest", .suspect),
      ("var old: [() -> Void] = []; swap(&old, &jobs)", nil),
      ("jobs = Array()", nil),
      ("jobs.replaceSubrange(0..<1, with: [])", .suspect),
      ("empty(&jobs)", nil),
      ("drain(&jobs)", nil),
      ("relay(&jobs)", nil),
      ("fill(&jobs)", .proved),
      ("var rest = jobs; rest.removeFirst()", .proved),
      ("var more = jobs; more.append { print() }; jobs = more", .proved),
      ("jobs.removeLast()", .suspect),
      ("while !jobs.isEmpty { jobs.removeLast() }", nil),
    ] as [(String, Confidence?)])
  func aCollectionCanBeEmptiedInManyWays(code: String, confidence: Confidence?) throws {
    let source = """
      class A {
        var jobs: [() -> Void] = []
        func start() { jobs.append { self.start() } }
        func stop() { \(code) }
      }
      func empty<T>(_ list: inout [T]) { list = [] }
      func drain<T>(_ list: inout [T]) { list.removeAll() }
      func relay<T>(_ list: inout [T]) { drain(&list) }
      func fill(_ list: inout [() -> Void]) { list.append {} }
      """
    #expect(try check(["A.swift": source]).findings.first?.confidence == confidence)
  }

  @Test(
    arguments: [
      ("jobs.removeFirst()(); next()", "", nil),
      ("let job = jobs.removeFirst(); Library.run(job) { [weak self] in self?.next() }", "", nil),
      ("jobs.removeFirst()(); done()", "private func done() { next() }", nil),
      ("jobs.removeFirst()()", "func flush() { while !jobs.isEmpty { next() } }", nil),
      ("jobs.removeFirst()()", "", .suspect),
      ("jobs.removeFirst()(); start()", "", .suspect),
      ("jobs.remove(at: 3); next()", "", .suspect),
      ("jobs.removeFirst()", "func fill() { for _ in 0..<9 { start(); next() } }", .suspect),
    ] as [(String, String, Confidence?)])
  func aQueueIsDrainedOneElementAtATime(code: String, member: String, confidence: Confidence?)
    throws
  {
    let source = """
      class A {
        var jobs: [() -> Void] = []
        func start() { jobs.append { print(self) }; next() }
        private func next() { guard !jobs.isEmpty else { return }; \(code) }
        \(member)
      }
      """
    #expect(try check(["A.swift": source]).findings.first?.confidence == confidence)
  }

  @Test(arguments: [
    ("func stop() { line.set(nil) }", false), ("func restart() { line.set(nil); start() }", true),
  ])
  func aSetterClearsWhenItIsGivenNil(member: String, isReported: Bool) throws {
    let source = """
      class Line { var f: (() -> Void)?; func set(_ new: (() -> Void)?) { f = new } }
      class A { let line = Line(); func start() { line.set { self.start() } }; \(member) }
      """
    #expect(try check(["A.swift": source]).owners == (isReported ? ["A"] : []))
  }

  @Test func aValueMayResetItselfAndASubjectMayFinish() throws {
    try expectMarkedFindings(
      in: """
        struct Hooks { var all: [() -> Void] = []; mutating func reset() { self = Hooks() } }
        class A {
          var hooks = Hooks(), bag = Set<AnyCancellable>(), f: () -> Void = {}
          let first = PassthroughSubject<Int, Never>(), second = PassthroughSubject<Int, Never>()
          func a() { hooks.all.append { self.end() } }
          func b() { first.sink { _ in self.end() }.store(in: &bag) }
          func c() { second.sink { _ in self.end() }.store(in: &bag) }  // expect closure-cycle probable
          func d() { f = { self.end() } }  // expect closure-cycle suspect
          func end() { hooks.reset(); first.send(completion: .finished); f = Self.idle }
          static func idle() {}
        }
        """)
  }

  @Test func takingAnOptionalClearsIt() throws {
    let source = leak(in: "A").replacing("var f", with: "func fire() { f.take()?() }; var f")
    #expect(try check(["A.swift": source]).owners == [])
  }

  @Test(arguments: [
    "children.removeAll { $0 === child }", "children = children.filter { $0 !== child }",
  ])
  func aProtocolsExtensionLetsGoForEveryAdopter(code: String) throws {
    let adopters = ["First", "Second", "Third"].map { name in
      """
      class \(name): Flow {
        var children: [Step] = []
        func start() { let step = Step(); step.onEnd = { self.remove(nil) }; children.append(step) }
      }

      """
    }
    let source = """
      class Step { var onEnd: (() -> Void)? }
      protocol Flow: AnyObject { var children: [Step] { get set } }
      extension Flow { func remove(_ child: Step?) { \(code) } }

      """
    let careful = try check(["A.swift": source + adopters.joined()])
    #expect(careful.findings.map(\.confidence) == [.suspect, .suspect, .suspect])
    let careless = source.replacing(code, with: "") + adopters.joined()
    #expect(
      try check(["A.swift": careless]).findings.map(\.confidence) == [.proved, .proved, .proved])
  }

  @Test func relinkingNodesMakesNoCycle() throws {
    try expectMarkedFindings(
      in: """
        class Node {
          var left, right: Node?
          var children: [Node] = []
          func rotated() -> Node { let top = right!; right = top.left; top.left = self; return top }
          func skip() { right = right?.left }
          func lifted() -> Node { let top = right!; skip(); top.left = self; return top }
          func demoted() -> Node { let top = children[0]; children[0] = Node(); top.children.append(self); return top }
        }
        class Link { var next: Link? }
        func swapped(_ a: Link) -> Link { let b = a.next!; if flag { a.next = b.next }; b.next = a; return b }
        func reversed(_ head: Link?) -> Link? {
          var previous: Link?, current = head
          while let link = current { current = link.next; link.next = previous; previous = link }
          return previous
        }
        class Twin {
          var next: Twin?
          var previous: Twin?  // expect strong-back-reference proved
          func add(_ new: Twin) { new.next = next; next = new; new.previous = self }
        }
        class Branch {
          var twigs: [Branch] = []
          var parent: Branch?  // expect strong-back-reference proved
          func add(_ twig: Branch) { twig.parent = self; twigs.append(twig) }
        }
        class Watched {
          var next: Watched? { didSet { next?.previous = self } }
          var previous: Watched?  // expect strong-back-reference proved
        }
        """)
  }

  @Test func aLinkThatIsSureToBeReplacedIsGone() throws {
    try expectMarkedFindings(
      in: """
        class Part { var f: (() -> Void)? }
        class A {
          var f, g: (() -> Void)?
          var part = Part()
          func a() {
            f = { self.a() }
            f = { [weak self] in self?.a() }
          }
          func b() {
            g = { self.b() }  // expect closure-cycle suspect
            if flag { g = { [weak self] in self?.b() } }
          }
          func c() { let old = part; part = Part(); old.f = { self.c() } }
          func d() { part.f = { self.part = Part() } }  // expect closure-cycle suspect
        }
        """)
  }

  @Test func aLinkThatItsOwnerMayReplaceIsOnlySuspect() throws {
    try expectMarkedFindings(
      in: """
        class Part { var f: (() -> Void)? }
        class Flow {
          var part = Part()
          func start() { part.f = { self.reset() } }  // expect closure-cycle suspect
          func reset() { part = Part() }
        }
        class Client {
          let line = Part(), other = Part()
          func greet() { line.f = { self.ready() } }  // expect closure-cycle suspect
          func ready() { line.f = { [weak self] in self?.greet() } }
          func open() { other.f = { self.open() } }  // expect closure-cycle proved
          func close() { other.f = { self.close() } }  // expect closure-cycle proved
        }
        class Player { struct Hooks { var f: (() -> Void)? }; var hooks = Hooks(); func stop() { hooks = Hooks() } }
        class Page {
          let player = Player()
          func start() { player.hooks.f = { self.start() } }  // expect closure-cycle suspect
          func leave() { player.stop() }
        }
        class Careless {
          let player = Player()
          func start() { player.hooks.f = { self.start() } }  // expect closure-cycle proved
        }
        class Screen: UIViewController {
          var first = Part(), second: Part!
          override func viewDidLoad() { first = Part() }
          func build() { second = Part() }
          func a() { first.f = { self.a() } }  // expect closure-cycle proved
          func b() { second.f = { self.b() } }  // expect closure-cycle proved
        }
        """)
  }

  @Test func aHelperOrAChoiceMayStopATimer() throws {
    try expectMarkedFindings(
      in: """
        extension Timer { func stop() { invalidate() } }
        func halt(_ timer: Timer?) { timer?.invalidate() }
        class Clock {
          var a, b, c, d: Timer?
          func start() {
            a = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true)
            b = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true)
            d = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true)  // expect timer-retains-owner probable
          }
          func end() { a?.stop(); halt(b) }
          func toggle() {
            c?.invalidate()
            c = isOn ? Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true) : nil  // expect timer-retains-owner suspect
          }
        }
        """)
  }

  @Test func workThatIsCancelledOrAwaitedKeepsNothing() throws {
    try expectMarkedFindings(
      in: """
        class Once {
          func start() { let s = DispatchSource.makeTimerSource(); s.setEventHandler { s.cancel() } }
        }
        class Search {
          var item: DispatchWorkItem?
          func type() {
            let work = DispatchWorkItem { [unowned self] in type() }
            item = work
            queue.asyncAfter(deadline: soon, execute: work)
          }
          func wait() async { let task = Task { [unowned self] in type() }; await task.value }
          deinit { item?.cancel() }
        }
        class Bag { var tasks: [Task<Void, Never>] = []; public func end() { for task in tasks { task.cancel() } } }
        extension Task { func add(to bag: Bag) { bag.tasks.append(self) } }
        class Model {
          let bag = Bag()
          func start() { Task { while true { await pause(); start() } }.add(to: bag) }
        }
        """)
  }

  @Test func aFlagCanRuleOutTheBranchThatKeeps() throws {
    try expectMarkedFindings(
      in: """
        class Loader {
          var kept: [() -> Void] = []
          func load(keep: Bool = false, _ f: @escaping () -> Void) { if keep { kept.append(f) } else { f() } }
          func show(once: Bool, _ f: @escaping () -> Void) { guard !once else { return f() }; kept.append(f) }
          func run(now: Bool, _ f: @escaping () -> Void) { if now { return f() }; kept.append(f) }
          func relay(keep: Bool, _ f: @escaping () -> Void) { load(keep: keep, f) }
          func always(log: Bool, _ f: @escaping () -> Void) { if log { print() }; kept.append(f) }
        }
        class A {
          let loader = Loader()
          func work() {}
          func a() { loader.load(keep: false) { self.work() } }
          func b() { loader.load { self.work() } }
          func c() { loader.load(keep: true) { self.work() } }  // expect closure-cycle proved
          func d() { loader.show(once: true) { self.work() } }
          func e() { loader.show(once: false) { self.work() } }  // expect closure-cycle proved
          func f() { loader.run(now: true) { self.work() } }
          func g() { loader.relay(keep: false) { self.work() } }
          func h() { loader.relay(keep: true) { self.work() } }  // expect closure-cycle proved
          func i() { loader.always(log: false) { self.work() } }  // expect closure-cycle proved
        }
        """)
  }

  @Test func handlesAreFollowedThroughCollectionsAndBags() throws {
    try expectMarkedFindings(
      in: """
        class Listed {
          var tokens: [NSObjectProtocol] = []
          func start() { tokens = names.map { center.addObserver(forName: $0) { _ in self.start() } } }
          func stop() { tokens.forEach(center.removeObserver) }
        }
        class Monitor {
          var monitor: Any?
          func start() { monitor = NSEvent.addLocalMonitorForEvents(matching: .keyDown) { self.start() } }
          func stop() { monitor.map(NSEvent.removeMonitor) }
        }
        extension Task { func store(in bag: inout Set<AnyCancellable>) { bag.insert(AnyCancellable(cancel)) } }
        class Bagged {
          var bag = Set<AnyCancellable>(), other = Set<AnyCancellable>()
          func a() { Task { while true { await pause(); a() } }.store(in: &bag) }
          func b() { Task { while true { await pause(); b() } }.store(in: &other) }  // expect task-retains-owner probable
          func stop() { bag.removeAll() }
        }
        """)
  }

  @Test func anErrorMayEndALoop() throws {
    try expectMarkedFindings(
      in: """
        class Reader {
          func a() { Task { while true { try await socket.receive(); a() } } }  // expect task-retains-owner suspect
          func b() { Task { while true { try await Task.sleep(for: second); b() } } }  // expect task-retains-owner probable
          func c() { Task { while true { try? await socket.receive(); c() } } }  // expect task-retains-owner probable
          func d() { Task { while true { do { try await socket.receive() } catch { d() } } } }  // expect task-retains-owner probable
          func e() { Task { do { while true { try await socket.receive() } } catch { e() } } }  // expect task-retains-owner suspect
        }
        """)
  }

  @Test(arguments: [("", 1), ("func reset() { view.clear() }", 0)])
  func aHelperForAllViewsCountsOnlyWhereItIsCalled(member: String, count: Int) throws {
    let outcome = try check([
      "App.swift": """
      extension UIView { func clear() { for view in subviews { view.removeFromSuperview() } } }
      class Banner: UIView { var onTap: (() -> Void)? }
      class Screen: UIViewController {
        @IBOutlet weak var banner: Banner!
        func f() { banner.onTap = { self.f() } }
        \(member)
      }
      """
    ])
    #expect(outcome.findings.count == count)
  }

  @Test(arguments: [
    (#""save""#, #""save""#, 0), (#""save""#, #""log""#, 1), ("Names.save", "Names.log", 1),
    ("Names.save", "Names.save", 0), (#""save""#, "name", 0),
  ])
  func aMessageHandlerIsRemovedByItsOwnName(added: String, removed: String, count: Int) throws {
    let source = """
      enum Names { static let save = "save"; static let log = "log" }
      class Page: UIViewController {
        let content = WKUserContentController()
        override func viewDidLoad() { content.add(self, name: \(added)) }
        public func close(name: String) { content.removeScriptMessageHandler(forName: \(removed)) }
      }
      """
    let lines = try check(["App.swift": source]).lines
    #expect(lines == Array(repeating: "App.swift:4 observer-retains-owner suspect", count: count))
  }
}
