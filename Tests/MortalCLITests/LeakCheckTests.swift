import Foundation
import Synchronization
import TestSupport
import Testing

/// MortalTesting and MortalWatch in a package that depends on this one.
///
/// Set `MORTAL_CHECKS_CONFIGURATION=release` to build that package with optimisation.
@Suite struct LeakCheckTests {
  private static let fixture = "Tests/Fixtures/LeakChecks"
  private static let configuration =
    ProcessInfo.processInfo.environment["MORTAL_CHECKS_CONFIGURATION"] ?? "debug"
  private static let built = Mutex<URL?>(nil)

  private static let cycle = ["a cycle keeps", ".onTap", "captures self", "Screen.swift:33"]
  private static let registry = ["a global keeps", "static Registry.screens"]
  private static let stuckTask = ["suspended in Screen.awaitReply()", ".waiter", "resume the"]
  private static let stream = ["suspended in Screen.listen()", "cancel the task"]
  private static let timer = ["a repeating timer", "closure in Screen.startTimer()"]

  private static let stoppedTimer = [
    "closure in Screen.stopTimerEarly()", "never releases its block",
  ]
  private static let workItem = ["a cycle keeps", ".search", "closure in Screen.debounce()"]
  private static let seventeenthPart = ["Item, which Box owned, was", ".onChange"]
  private static let singletonsProperty = [".lastViewed", "whatItOwns(except:)"]
  private static let couldNotTell = ["could not tell", "Write `await expectNoLeaks { }`"]

  /// The tests that must fail, and what each must say.
  private static let swiftTestingFailures: [String: [String]] = [
    "closure": cycle, "registry": registry, "stuckTask": stuckTask, "stream": stream,
    "timer": timer,
    "sleeper": ["suspended in Screen.poll()"],
    "source": ["a dispatch source (timer)", "closure in Screen.startSource()"],
    "observer": ["an observer of sale", "closure in Screen.observe()"],
    "retain": ["Unmanaged"], "actor": ["closure in Basket.watchItself()"],
    "behindACycle": cycle + ["Cart was not freed", "and from the cycle", ".cart"],
    "blocking": cycle, "awaited": cycle, "oneCaseOfTwo": cycle, "inAChildTask": cycle,
    "many": cycle + ["2,000 × Screen"], "shortWait": ["within 0 ms", "asyncAfter"],
    "madeOutside": ["a variable of the test"], "argument": ["the test framework keeps"],
    "tracksNothing": ["tracked nothing"], "closureTracksNothing": ["tracked nothing"],
    "promisesToTrack": ["tracked nothing"], "noCheck": ["Add .noLeaks"],
    "throwsEarly": ["the test's own error"], "throwsTheObject": ["the test's own error"],
    "throwsAndLeaks": cycle, "leaksInASuite": cycle, "leaksAProperty": cycle,
    "ownedPart": ["Item, which Screen owned,", ".onChange"], "ownerOnly": cycle,
    "partBehindSharedBoxes": [".onChange"], "workItem": workItem,
    "operation": ["a cycle keeps", ".queue", "closure in Screen.enqueue()"],
    "stoppedTimer": stoppedTimer, "seventeenthPart": seventeenthPart,
    "singletonsProperty": singletonsProperty, "behindASharedPart": [".lastPacked"],
    "staticVariable": ["static Warehouse.featured"], "globalVariable": ["global itemOfTheDay"],
    "mutex": [".reserved"], "partMadeOutside": ["a variable of the test", "whatItOwns(except:)"],
  ]
  private static let xcTestFailures: [String: [String]] = [
    "testClosure": cycle, "testRegistry": registry, "testStuckTask": stuckTask, "testTimer": timer,
    "testWorkItem": workItem, "testStoppedTimer": stoppedTimer, "testBlocking": cycle,
    "testAwaited": cycle, "testLeaksPastTearDown": cycle,
    "testSeventeenthPart": seventeenthPart, "testSingletonsProperty": singletonsProperty,
    "testBlockingTheMainActor": couldNotTell, "testUnclearedWithACycle": cycle,
    "testUnclearedAndRegistered": registry, "testConstantWithACycle": cycle,
    "testConstantAndRegistered": registry + ["ConstantCases.screen could not be released"],
    "testLeakingPartOfAConstant": ["Item, which Screen owned,", ".onChange"],
    "testSetInsideAClosureCheck": ["set UnclearedCases.owner to nil"],
    "testFallbackWithACycle": cycle, "testLaterLeakIsFound": cycle,
    "testFailsInItsPlace": ["WorkaroundCases.testEndsUnchecked was not checked"],
    "testFreeFunction": ["call it on the test case"],
  ]

  @Test func swiftTestingFailsTheLeakingTestsAndNamesTheirLinks() throws {
    let log = try Self.swiftTesting(["--skip", "Crowd|MainActorBlocker"])
    try Self.expect(Self.swiftTestingFailures, in: log)
    #expect(
      log.passed.isSuperset(of: [
        "cured", "releasedLater", "blockingAndClean", "awaitedOnTheMainActor", "onTheMainActor",
        "nested", "longWait", "nothingToTrack", "keepsAProperty", "sharedPart", "constants",
        "curedProperty", "exception",
      ]))
    // A whole suite that tracks nothing gets a warning.
    #expect(log.issues.filter(\.isWarning).map(\.test) == ["IdleSuite"])
  }

  @Test func aCheckThatCouldNotTellFails() throws {
    let log = try Self.swiftTesting(["--filter", "MainActorBlocker"])
    try Self.expect(["blockingTheMainActor": Self.couldNotTell], in: log)
  }

  @Test func xcTestDoesTheSameAfterTearDown() throws {
    let log = TestLog(try Self.run([Self.tests()]))
    try Self.expect(Self.xcTestFailures, in: log)
    #expect(
      log.passed == [
        "testCured", "testReleasedLater", "testMainQueue", "testReleasedInTearDown",
        "testClosedInATeardownBlock", "testConstants", "testCuredProperty",
        "testAwaitedOnTheMainActor", "testUncleared", "testUnclearedAndItsParts",
        "testUnclearedWithPendingWork",
        "testInsideAnUntrackedProperty", "testInAnArray", "testInAClosure",
        "testCapturesTheTestCase", "testConstant", "testPartOfAConstant", "testFallback",
        "testEndsUnchecked",
      ])
  }

  @Test func amongAThousandCleanTestsTheTenLeakingOnesFail() throws {
    let log = try Self.swiftTesting(["--filter", "Crowd"])
    #expect(log.passed == ["clean"] && log.issues.count == 10)
    for words in [Self.cycle, Self.registry, Self.stuckTask, Self.stream, Self.timer] {
      #expect(log.messages(of: "leaking").count { words.allSatisfy($0.contains) } == 2, "\(words)")
    }
  }

  @Test(arguments: [("abort()", "crashed"), ("pause()", "took more than 5 s")])
  func aHelperThatFailsCostsOnlyTheChain(fault: String, reason: String) throws {
    let library = try Fixture.c("broken_reader", ["-shared", "-DFAULT=\(fault)"])
    let seconds = fault == "pause()" ? "5" : "600"
    try Self.expectNoChain(
      because: reason, environment: ["LD_PRELOAD": library, "MORTAL_LOOK_SECONDS": seconds])
  }

  @Test func aSandboxCostsOnlyTheChain() throws {
    try Self.expectNoChain(
      because: "forbids reading", under: [Fixture.c("sandbox", ["-DDENIED=SYS_ptrace"])])
  }

  @Test func anotherTracerCostsOnlyTheChain() throws {
    try Self.expectNoChain(because: "is tracing", under: [Workspace.mortal, "run", "--"])
  }

  @Test func theWatchLogsOrCallsBack() throws {
    let result = try Self.run([Self.products().appending(path: "Kiosk").path])
    #expect(result.status == 0 && result.output.hasPrefix("called for Screen on line 10\n"))
    #expect(result.output.contains("global forgotten") == (Self.configuration == "debug"))
    #expect(!result.output.contains("wrongly"))
    #expect(result.errors.contains("Kiosk/main.swift:10: warning: "))
    #expect(Self.cycle.allSatisfy(result.errors.contains))
  }

  @Test func theGuideShowsARealFailure() throws {
    let message = try #require(Self.swiftTesting(["--filter", "Holders/closure"]).issues.first)
      .message
    #expect(try Workspace.text(of: "docs/testing.md").contains(message), "\(message)")
  }

  /// Checks that just these tests failed, each once and with these words, on the line that tracked.
  private static func expect(_ expected: [String: [String]], in log: TestLog) throws {
    #expect(log.issues.filter { !$0.isWarning }.map(\.test).sorted() == expected.keys.sorted())
    for issue in log.issues where !issue.isWarning {
      for words in expected[issue.test] ?? [] { #expect(issue.message.contains(words), "\(issue)") }
      guard issue.message.contains("not freed") else { continue }
      #expect(!issue.message.contains(/Track|LeakCheck\b|Mortal(Watch|Testing)|fMp_/), "\(issue)")
      let source = try Workspace.text(of: "\(fixture)/Tests/ShopTests/\(issue.file)")
      #expect(source.components(separatedBy: "\n")[issue.line - 1].contains("trackForLeaks"))
    }
  }

  private static func expectNoChain(
    because reason: String, under prefix: [String] = [], environment: [String: String?] = [:]
  ) throws {
    let log = try swiftTesting(
      ["--filter", "Holders/closure|longWait"], under: prefix, environment: environment)
    #expect(log.passed == ["longWait"] && log.issues.count == 1)
    let message = try #require(log.issues.first).message
    #expect(message.contains("Screen was not freed") && message.contains(reason), "\(message)")
  }

  private static func swiftTesting(
    _ options: [String], under prefix: [String] = [], environment: [String: String?] = [:]
  ) throws -> TestLog {
    let command = try prefix + [tests(), "--testing-library", "swift-testing"] + options
    return TestLog(try run(command, environment: environment))
  }

  private static func run(_ command: [String], environment: [String: String?] = [:]) throws
    -> Child.Result
  {
    try Child.run(
      command, environment: environment, directory: Workspace.package.appending(path: fixture))
  }

  private static func tests() throws -> String {
    try products().appending(path: "LeakChecksPackageTests.xctest").path
  }

  private static func products() throws -> URL {
    try built.withLock { built in
      if let built { return built }
      let folder = Workspace.newFolder()
      let usesBuiltLibraries = configuration == "debug"
      var options = ["-enable-testing", "-index-ignore-system-modules"]
      if usesBuiltLibraries { options += BuiltLibraries.importOptions }
      let build = [
        "swift", "build", "--build-tests", "-c", configuration, "--scratch-path", folder.path,
      ]
      let result = try run(
        build + options.flatMap { ["-Xswiftc", $0] },
        environment: usesBuiltLibraries ? variablesThatNameObjects() : [:])
      try #require(result.status == 0, "\(result.output) \(result.errors)")
      built = folder.appending(path: configuration)
      return folder.appending(path: configuration)
    }
  }

  /// The package's manifest reads these.
  private static func variablesThatNameObjects() throws -> [String: String?] {
    let watch = try BuiltLibraries.objects(of: [
      "CMortalShim", "MortalGraph", "MortalHeap", "MortalHeapGraph", "MortalHeapReader",
      "MortalImage", "MortalLinux", "MortalReport", "MortalRuntime", "MortalSystem", "MortalWatch",
    ])
    let testing = try watch + BuiltLibraries.objects(of: ["MortalTesting"])
    return [
      "OBJECTS_OF_MortalWatch": watch.joined(separator: "\n"),
      "OBJECTS_OF_MortalTesting": testing.joined(separator: "\n"),
    ]
  }
}
