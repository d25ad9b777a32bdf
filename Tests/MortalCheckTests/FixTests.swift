import Foundation
import MortalReport
import TestSupport
import Testing

@testable import MortalCheck

@Suite struct FixTests {
  private static let parts = """
    class Part {
      var onTap: (() -> Void)?, onText: ((String) -> Void)?, count: (() -> Int)?
      func add(_ f: @escaping () -> Void) { onTap = f }
    }
    class Cell: UITableViewCell { var onTap: (() -> Void)? }
    """

  /// Fixes a file, and checks that a second fix would change nothing.
  private func fixed(_ source: String) throws -> String {
    let folder = try Workspace.newFolder(with: ["A.swift": source, "Parts.swift": Self.parts])
    for change in try Checker().planFixes([folder.path]).changes { try change.write() }
    #expect(try Checker().planFixes([folder.path]).changes.isEmpty)
    return String(decoding: try Data(contentsOf: folder.appending(path: "A.swift")), as: UTF8.self)
  }

  @Test(arguments: [
    (
      "@property (nonatomic, strong) id<Host> delegate;",
      "@property (nonatomic, weak) id<Host> delegate;"
    ),
    ("@property (nonatomic) Owner *delegate;", "@property (nonatomic, weak) Owner *delegate;"),
    ("@property id<Host> delegate;", "@property (weak) id<Host> delegate;"),
    ("@property (strong, nonnull) Owner *delegate;", nil),
    ("@property (strong) Owner *other, *delegate;", nil),
    ("{ Owner *_delegate; } @property (strong) Owner *delegate;", nil),
  ])
  func anObjectiveCPropertyIsMadeWeakIfThatCompiles(declaration: String, fixed: String?) throws {
    let source = """
      @protocol Host @end
      @interface Part : NSObject \(declaration) @end
      @interface Owner : NSObject <Host> @property Part *part; @end
      @implementation Owner - (void)start { self.part.delegate = self; } @end
      """
    let folder = try Workspace.newFolder(with: ["A.m": source])
    let plan = try Checker().planFixes([folder.path])
    #expect(plan.outcome.findings.map(\.rule) == [.strongBackReference])
    let expected = fixed.map { [source.replacing(declaration, with: $0)] } ?? []
    #expect(plan.changes.map { String(decoding: $0.edited, as: UTF8.self) } == expected)
  }

  private func owner(with code: String) -> String {
    """
    class Owner: UIViewController {
      let part = Part()
      func work() {}
      func show(text: String) {}
      func start(_ list: UITableView) {
        \(code)
      }
    }
    """
  }

  @Test(arguments: [
    ("part.onTap = { self.work() }", "part.onTap = { [weak self] in self?.work() }"),
    ("part.add {self.work()}", "part.add { [weak self] in self?.work()}"),
    (
      "part.onText = { text in self.title = text }",
      "part.onText = { [weak self] text in self?.title = text }"
    ),
    (
      "part.onTap = { @MainActor in self.work() }",
      "part.onTap = { @MainActor [weak self] in self?.work() }"
    ),
    (
      "part.onTap = { [self] in work() }",
      "part.onTap = { [weak self] in guard let self else { return }; work() }"
    ),
    (
      "part.onTap = { [id] in print(self, id) }",
      "part.onTap = { [id, weak self] in guard let self else { return }; print(self, id) }"
    ),
    (
      "part.onTap = {  // Why.\n\t\t// How.\n\t\tself.work()\n\t\tself.work()\n\t}",
      "part.onTap = { [weak self] in  // Why.\n\t\tguard let self else { return }\n\t\t// How.\n\t\tself.work()\n\t\tself.work()\n\t}"
    ),
    (
      "part.onTap = { later { [weak self] in self?.work() } }",
      "part.onTap = { [weak self] in later { [weak self] in self?.work() } }"
    ),
    (
      "part.onTap = { self.run { Task { work() } } }",
      "part.onTap = { [weak self] in guard let self else { return }; self.run { Task { work() } } }"
    ),
    ("part.onTap = work", "part.onTap = { [weak self] in self?.work() }"),
    ("part.onText = self.show", "part.onText = { [weak self] in self?.show(text: $0) }"),
    (
      "queue.asyncAfter(deadline: soon) { [unowned self] in work() }",
      "queue.asyncAfter(deadline: soon) { [weak self] in guard let self else { return }; work() }"
    ),
    (
      "let cell: Cell = list.dequeueReusableCell(); cell.onTap = { self.work(); list.reload() }",
      "let cell: Cell = list.dequeueReusableCell(); cell.onTap = { [weak self, weak list] in guard let self, let list else { return }; self.work(); list.reload() }"
    ),
  ])
  func aClosureCapturesWeakly(code: String, expected: String) throws {
    #expect(try fixed(owner(with: code)) == owner(with: expected))
  }

  @Test(arguments: [
    // It must return a value.
    "part.count = { self.total }",
    "part.count = { log(); return self.total }",
    "part.count = { self.first; self.second }",
    // `super` cannot be used with `[weak self]`.
    "part.onTap = { super.work() }",
    // It is only suspect.
    "part.onTap = { self.work() }; if flag { part.onTap = nil }",
    // Only the closure keeps the object, which a library calls back later.
    "let other = Owner(); other.part.onTap = { other.work() }; library.delegate = self",
  ])
  func whatNeedsADecisionIsLeft(code: String) throws {
    let source = owner(with: code)
    #expect(try check(["A.swift": source, "Parts.swift": Self.parts]).findings.count == 1)
    #expect(try fixed(source) == source)
  }

  @Test(arguments: [
    ("done: @escaping () -> Void", "self.work(); done()"),
    ("done: @escaping Handler", "self.pass(done)"),
    ("done: Handler?", "self.work(); done?()"),
    ("group: DispatchGroup", "self.work(); group.leave()"),
    ("waiter: Waiter", "self.work(); waiter.resume()"),
  ])
  func aClosureThatSomebodyWaitsForIsLeft(parameter: String, body: String) throws {
    let source = """
      class Saver {
        let part = Part()
        func start(\(parameter)) { part.onTap = { \(body) } }
      }
      """
    let findings = try check(["A.swift": source, "Parts.swift": Self.parts]).findings
    #expect(findings.map(\.confidence) == [.proved])
    #expect(try fixed(source) == source)
  }

  @Test(arguments: [("", true), (": AnyObject", false), (": UITableViewDelegate", false)])
  func adviceSaysWhenAProtocolMustBeForClasses(bound: String, isMentioned: Bool) throws {
    let source = """
      protocol Host\(bound) {}
      class Child { var delegate: Host? }
      class Parent: Host { let child = Child(); init() { child.delegate = self } }
      """
    let finding = try #require(try check(["A.swift": source]).findings.first)
    #expect("\(finding.fix)".contains("inherit from AnyObject") == isMentioned)
  }

  @Test(arguments: [("let kept = Poller()", true), ("func run() { Poller().start() }", false)])
  func aTimerThatIsAnObjectsOnlyOwnerIsLeft(use: String, isFixed: Bool) throws {
    let source = """
      class Screen { \(use) }
      class Poller {
        func start() { Timer.scheduledTimer(withTimeInterval: 1, repeats: true) { _ in self.start() } }
      }
      """
    #expect(try fixed(source).contains("[weak self]") == isFixed)
  }

  @Test(arguments: [
    ("private(set) var parent: Owner?", "", "private(set) weak var parent: Owner?"),
    ("var parent: Bound!", "", "weak var parent: Bound!"),
    ("var parent: Unbound?", "", nil), ("var parent: Owner", "", nil),
    ("@Published var parent: Owner?", "", nil), ("var parent, other: Owner?", "", nil),
    ("var parent: Owner?", "func adopt(_ child: Child) { child.parent = Owner() }", nil),
  ])
  func aBackReferenceBecomesWeakIfItCan(property: String, more: String, expected: String?) throws {
    func source(_ property: String) -> String {
      """
      protocol Bound: AnyObject {}
      protocol Unbound {}
      class Child { \(property) }
      class Owner: Bound, Unbound { let child = Child(); init() { child.parent = self } }
      \(more)
      """
    }
    #expect(try check(["A.swift": source(property)]).findings.count == 1)
    #expect(try fixed(source(property)) == source(expected ?? property))
  }

  @Test(arguments: ["\r\n", "\r"])
  func lineEndsAndAByteOrderMarkStay(lineEnd: String) throws {
    func file(_ code: String) -> String {
      "\u{feff}" + ("// é\n" + owner(with: code)).replacing("\n", with: lineEnd)
    }
    let body = "\n  self.work()\n  self.work()\n}"
    let expected = file("part.onTap = { [weak self] in\n  guard let self else { return }" + body)
    #expect(Array(try fixed(file("part.onTap = {" + body)).utf8) == Array(expected.utf8))
  }

  @Test func aFileThatHasChangedOrIsDamagedIsLeftAlone() throws {
    let folder = try Workspace.newFolder(with: [
      "A.swift": leak(in: "A"), "B.swift": leak(in: "B") + "func (",
    ])
    let changes = try Checker().planFixes([folder.path]).changes
    try #require(changes.count == 1)
    let newer = Data(("\n" + leak(in: "A")).utf8)
    try newer.write(to: folder.appending(path: "A.swift"))
    let error = #expect(throws: CheckError.self) { try changes[0].write() }
    #expect(error?.description.contains("changed since it was read") == true)
    #expect(try Data(contentsOf: folder.appending(path: "A.swift")) == newer)
  }

  @Test func aWeakOutletBecomesStrongAndAStrongOneWeak() throws {
    for rule in ["outlet-weak-sole-owner", "outlet-cycle"] {
      let page = try RulePage(rule: rule)
      let folder = try Workspace.newFolder(with: page.faulty)
      let changes = try Checker().planFixes([folder.path]).changes
      #expect(
        changes.map { String(decoding: $0.edited, as: UTF8.self) } == [page.cured["Example.swift"]])
    }
  }

  @Test func aDiffHasAHunkForEachPlace() {
    let lines = (1...12).map { "line \($0)" }
    let old = lines.joined(separator: "\n")
    let new = (["first"] + lines.dropLast() + ["last"]).joined(separator: "\n")
    let diff = UnifiedDiff.render(path: "a b.swift", from: Array(old.utf8), to: Array(new.utf8))
    let expected = #"""
      --- "a b.swift"
      +++ "a b.swift"
      @@ -1,3 +1,4 @@
      +first
       line 1
       line 2
       line 3
      @@ -9,4 +10,4 @@
       line 9
       line 10
       line 11
      -line 12
      \ No newline at end of file
      +last
      \ No newline at end of file

      """#
    #expect(String(decoding: diff, as: UTF8.self) == expected)
  }

  @Test(arguments: [
    ("part.count = { self.hashValue }", Obstacle.closureResult),
    ("part.onTap = { self.work(); super.viewDidLoad() }", .captureSyntax),
    ("part.onTap = { self.work(); group.leave() }", .completion),
    ("func tap() { work() }; part.onTap = tap", .localFunction),
    ("Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true)", .timing),
  ])
  func aFindingThatIsLeftAloneHasAReason(code: String, obstacle: Obstacle) throws {
    let files = ["A.swift": owner(with: code), "Parts.swift": Self.parts]
    let folder = try Workspace.newFolder(with: files)
    let notes = try Checker().planFixes([folder.path]).outcome.obstacleNotes
    #expect(notes == ["did not fix \(folder.path)/A.swift:6: \(obstacle.rawValue)"])
  }

  @Test func aFindingThatIsFixedNeedsNoReason() throws {
    let folder = try Workspace.newFolder(with: ["A.swift": leak(in: "Owner")])
    #expect(try Checker().planFixes([folder.path]).outcome.obstacleNotes == [])
  }
}
