import Testing

@testable import MortalHeap
@testable import MortalHeapGraph
@testable import MortalRuntime

/// Users' baselines hold hashes of these texts, so none of them may ever change.
@Suite struct FingerprintKeyTests {
  @Test(arguments: RootSamples.all.filter(\.isInVersion1))
  func aRootKeepsItsKey(sample: RootSamples.Sample) {
    let isThread = sample.root.kind == .stack || sample.root.kind == .idleThread
    #expect(sample.root.fingerprintKey == (isThread ? "a thread's stack" : sample.title))
  }

  @Test(arguments: [
    (FunctionName.Kind.closure, "closure in Screen.open()"),
    (.localFunction("step"), "local function step in Screen.open()"),
    (.methodReference, "bound method in Screen.open()"), (.function, "bound method open()"),
  ])
  func aClosureKeepsItsKey(kind: FunctionName.Kind, key: String) {
    var closure = CodeDescription(
      function: FunctionName(kind: kind, module: "App", owner: "Screen", member: "open()"))
    closure.boundMethod = "scroll()"
    #expect(closure.fingerprintKey == key)
  }
}
