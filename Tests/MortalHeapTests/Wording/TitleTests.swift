import Testing

@testable import MortalHeap
@testable import MortalHeapGraph
@testable import MortalRuntime

@Suite struct TitleTests {
  @Test(arguments: [
    ("closure #1 () -> () in App.A.f() -> ()", "closure in A.f()"),
    ("closure #1 (Swift.Int) -> () in App", "closure in top-level code"),
    (
      "closure #1 () -> () in App.`A b`.`c <d> (e). in f`() -> ()",
      "closure in `A b`.`c <d> (e). in f`()"
    ),
    (
      "closure #1 () -> () in static App.A.< infix(App.A, App.A) -> Swift.Bool",
      "closure in A.<(_:_:)"
    ),
    (
      "partial apply forwarder for closure #2 @Sendable () async throws -> () in closure #1 () -> () "
        + "in static App.A.B.run<A where A: App.P>(_: A, with: (x: Swift.Int, y: [A : B]) -> ()) -> ()",
      "closure in A.B.run(_:with:)"
    ),
    ("closure #1 () -> () in App.A.init(name: Swift.String) -> App.A", "closure in A.init(name:)"),
    ("closure #1 () -> () in App.A.handler.getter : () -> ()", "closure in A.handler"),
    (
      "closure #1 () -> () in variable initialization expression of App.A.(job in _9F) : () -> ()",
      "closure in A.job"
    ),
    ("closure #1 () -> () in App.(A in _9F).(go in _9F)(Swift.Int) -> ()", "closure in A.go(_:)"),
    (
      "closure #1 () -> () in (extension in App):Swift.Array<A where A == App.B>.watch() -> ()",
      "closure in Array.watch()"
    ),
    (
      "closure #1 () -> () in start() -> () in Spy #1 in App.test() -> ()", "closure in Spy.start()"
    ),
    (
      "generic specialization <(Swift.Int) -> ()> of closure #1 () -> () in inner #1 () -> () "
        + "in App.outer(for: Swift.Int) -> ()",
      "closure in outer(for:)"
    ),
    (
      "partial apply forwarder for step #1 () -> () in App.A.f() -> ()",
      "local function step in A.f()"
    ),
    (
      "implicit closure #2 () -> () in implicit closure #1 (App.A) -> () -> () in App.A.f() -> ()",
      "bound method in A.f()"
    ),
  ])
  func aClosureIsNamedAfterWhereItWasWritten(demangled: String, title: String) {
    let name = FunctionName(demangled: demangled)
    #expect(CodeDescription(function: name).title == title)
    #expect(name.module == "App")
  }

  @Test func aFunctionCalledThunkIsNotOne() {
    #expect(FunctionName(demangled: "closure #1 () -> () in App.thunk() -> ()").kind == .closure)
  }

  @Test func everyPartOfANameCanBeRead() {
    let text = "closure #1 (A) -> () in (extension in App):B.(c in _9).>> infix<A>(x: [A]) -> ()"
    let names = text.indices.flatMap { [text[..<$0], text[$0...]] }.map {
      FunctionName(demangled: String($0))
    }
    #expect(names.contains { $0.kind == .closure && $0.module == "App" })
  }
}
