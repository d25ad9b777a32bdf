import MortalReport
import Testing

@testable import MortalCheck

@Suite struct AnalysisTests {
  /// `retry()` is analysed while `start(_:)` is still open, and so is analysed again.
  private let recursive = IndexedSource(
    """
    class Poller {
      var handler: Handler?
      func start(_ next: Handler) { handler = next; retry(next) }
      func retry(_ next: Handler) { handler = nil; start(next) }
    }
    class Handler {}
    """)

  /// Checks source that is in no file.
  private func check(_ source: String, adding rows: [FrameworkRow] = []) -> Checker.Outcome {
    var configuration = Configuration()
    configuration.rows = rows
    let facts = SourceReader.facts(of: Array(source.utf8), kind: .swift)
    let contents = ProjectContents(sources: [ParsedSource(path: "A.swift", facts: facts)])
    let judgement = Checker(configuration: configuration).judge(contents)
    return Checker.Outcome(findings: judgement.findings.map(\.finding))
  }

  @Test func theManualsFrameworkRowFindsACycle() {
    typealias Row = FrameworkRow
    let row = Row(
      "Bus.subscribe", keeps: "handler", by: .receiver, as: "handlers", until: "unsubscribe")
    let source = """
      class Screen {
        let bus = Bus()
        func open() { bus.subscribe(handler: { self.open() }) }
      }
      """
    #expect(check(source).findings.map(\.confidence) == [.suspect])
    #expect(check(source, adding: [row]).findings.map(\.confidence) == [.probable])
  }

  @Test func aRecursiveCallerGetsItsCalleesEffects() throws {
    let analysis = Analysis(of: recursive.project)
    let effects = analysis.summary(of: try recursive.function("Poller.retry(_:)")).effects
    #expect(effects.map(\.held) == [AccessPath(root: .parameter(0))])
  }

  @Test func aFunctionThatIsAnalysedTwiceIsCountedOnce() throws {
    let usage = Analysis(of: recursive.project).usage
    #expect(usage.releases.releases.count == 1)
    #expect(usage.calls.calls(to: try recursive.function("Poller.start(_:)")).count == 1)
  }

  @Test func anAnalysisLeavesTheIndexAsItWas() throws {
    let start = try recursive.function("Poller.start(_:)")
    let types = recursive.project.types
    _ = Analysis(of: recursive.project)
    let second = Analysis(of: recursive.project)
    #expect(second.usage.calls.calls(to: start).count == 1)
    #expect(recursive.project.types == types)
  }

  @Test func aFixSaysWhatToChangeAndWhere() throws {
    let outcome = check(
      """
      class Owner { let part = Part(); init() { part.owner = self } }
      class Part { var owner: Owner? }
      """)
    let changes = try #require(outcome.findings.first).fix.changes
    #expect(changes.map(\.action) == [.declareWeak, .clear])
    #expect(changes.map(\.subject) == ["owner", "owner"])
    #expect(changes.map(\.location?.line) == [2, 2])
  }

  @Test func aNameDecidesTheBlameIfTheCodeDoesNot() {
    let outcome = check(
      """
      class Page { var hostBook: Book? }
      class Book { var firstPage: Page? }
      func bind(_ book: Book, _ page: Page) { page.hostBook = book; book.firstPage = page }
      """)
    #expect(outcome.findings.map(\.chain.last?.via) == ["hostBook"])
  }

  @Test func aSubscriptionIsFoundHoweverLongTheWayToItsBag() {
    let outcome = check(
      """
      class A {
        var a: A!
        let bag = DisposeBag()
        func f() { button.rx.tap.bind { self.f() }.disposed(by: a.a.a.a.a.a.a.a.bag) }
      }
      """)
    #expect(outcome.lines == ["A.swift:4 closure-cycle probable"])
  }

  @Test(arguments: [1, 20])
  func aGuardedReleaseBeforeARestartEndsNothing(clearCount: Int) {
    let clears = String(repeating: "self.other = nil; ", count: clearCount)
    let outcome = check(
      """
      class A {
        var timer: Timer?
        var other: A?
        func start() {
          if let timer { timer.invalidate(); \(clears) }
          timer = Timer.scheduledTimer(withTimeInterval: 1, repeats: true) { _ in self.tick() }
        }
        func tick() {}
      }
      """)
    #expect(outcome.lines == ["A.swift:6 timer-retains-owner probable"])
  }
}
