import MortalCheck
import TestSupport
import Testing

@Suite struct ConfigurationTests {
  @Test func aFileOfVersionOneStillMeansTheSame() throws {
    let outcome = try check([
      ".mortal.json": try Workspace.text(of: "Tests/Fixtures/Configurations/version-1.json"),
      "App/Old/A.swift": leak(in: "Old"),
      "App/Deep/Down/B.generated.swift": leak(in: "Generated"),
      "Other/B.generated.swift": leak(in: "Elsewhere"),
      "Vendor/C.swift": leak(in: "Vendored"),
      "Pods/D.swift": leak(in: "Pod"),
      "App/Session.swift": leak(in: "Session"),
      "App/Uses.swift": """
      class Subscriber { let bus = EventBus(); func f() { bus.subscribe { self.f() } } }
      class Typist { lazy var debouncer = Debouncer({ self.f() }); func f() {} }
      class Late { func f() { queue.async { [unowned self] in f() } } }
      """,
    ])
    #expect(outcome.owners == ["Elsewhere", "Subscriber", "Typist", "Vendored"])
    try #require(outcome.notes.count == 1)
    #expect(outcome.notes[0].hasSuffix("/Pods"))
  }

  @Test func onePodCanBeIncluded() throws {
    let outcome = try check([
      ".mortal.json": #"{"include": ["Pods/Mine"]}"#, "Pods/Mine/A.swift": leak(in: "Mine"),
      "Pods/Theirs/B.swift": leak(in: "Theirs"),
    ])
    #expect(outcome.owners == ["Mine"])
  }

  @Test(arguments: [
    (#"{"excludes": []}"#, "unknown key 'excludes'; the keys are version, exclude,"),
    (#"{"version": 2, "new": 1}"#, "it has version 2"),
    (#"{"exclude": "Pods"}"#, "'exclude' must be a list"),
    (#"{"exclude": [1]}"#, "'exclude[0]' must be a string"),
    (#"{"exclude": [""]}"#, "'exclude' has an empty pattern"),
    (#"{"disable": ["cycle"]}"#, "unknown rule 'cycle'"),
    (#"{"keeps": [{"call": "f", "by": "result"}]}"#, "'keeps[0]' lacks the key 'argument'"),
    (#"{"keeps": [{"call": "f(a:)", "argument": "a", "by": "result"}]}"#, "'call' is 'f(a:)'"),
    (#"{"keeps": [{"call": "f", "argument": "a", "by": "me"}]}"#, "'by' is 'me'"),
    ("[]", "the file must be an object"),
    ("{\n\"exclude\" []}", "not valid JSON"),
    ("", "not valid JSON"),
  ])
  func aWrongFileIsRefusedWithItsCause(text: String, cause: String) throws {
    let error = #expect(throws: CheckError.self) {
      try check([".mortal.json": text, "A.swift": ""])
    }
    #expect(error?.description.contains(cause) == true, "\(String(describing: error))")
  }

  @Test func aCommentSilencesOneFinding() throws {
    let lines = [
      "// mortal:ignore closure-cycle it ends with the process\n" + leak(in: "Above"),
      leak(in: "Next"),
      leak(in: "Beside").replacing("\n", with: " // mortal:ignore\n"),
      leak(in: "After"),
      leak(in: "OtherRule").replacing("\n", with: " // mortal:ignore outlet-cycle\n"),
      "let text = \"mortal:ignore\"; " + leak(in: "Quoted"),
    ]
    let outcome = try check(["A.swift": lines.joined()])
    #expect(outcome.owners == ["After", "Next", "OtherRule", "Quoted"])
    #expect(outcome.summary.silenced == 2)
    #expect(outcome.notes == [])
  }

  @Test func aCommentMayListRules() throws {
    let comment = "// mortal:ignore outlet-cycle, closure-cycle long-lived by design\n"
    let outcome = try check(["A.swift": comment + leak(in: "A")])
    #expect(outcome.summary.silenced == 1)
    #expect(outcome.notes == [])
  }

  @Test func aMisspeltNameGetsANote() throws {
    let outcome = try check([
      ".mortal.json": #"{"immortal": ["Sesion"]}"#,
      "A.swift": "// mortal:ignore closure-cycles\n" + leak(in: "Session"),
    ])
    #expect(outcome.owners == ["Session"])
    try #require(outcome.notes.count == 2)
    #expect(outcome.notes[0].hasSuffix("A.swift:2 names 'closure-cycles', which is not a rule"))
    #expect(outcome.notes[1].hasPrefix("'immortal' names 'Sesion'"))
  }
}
