import MortalGraph
import Testing

@testable import MortalHeap
@testable import MortalHeapGraph

@Suite struct ChainTests {
  private let carrier = NodeType.box(involvesUser: false)

  @Test func storageFoldsIntoItsLinkAndTheBackReferenceComesLast() {
    var heap = HeapSketch()
    let child = heap.object("Node")
    let storage = heap.add(carrier)
    let parent = heap.object("Node")
    heap.link(child, ".parent", to: parent)
    heap.link(parent, ".children", to: storage)
    heap.link(storage, "[…]", to: child)
    let finding = heap.findings[0]
    #expect(finding.words == ["Node .children[…]", "Node .parent"])
    #expect(finding.chain.map(\.via) == ["children", "parent"])
    #expect(finding.fix.text == "make Node.parent weak, or set it to nil when the work ends")
  }

  @Test func whereNamesDoNotTellWhichLinkPointsBackTheFixNamesBoth() {
    var heap = HeapSketch()
    let team = heap.object("Team")
    let coach = heap.object("Coach")
    heap.link(team, ".coach", to: coach)
    heap.link(coach, ".team", to: team)
    #expect(
      heap.findings[0].fix.text
        == "of Coach.team and Team.coach, make the one that points back at its owner weak, "
        + "or set Team.coach to nil when the work ends")
  }

  @Test(arguments: [
    ("parent", true), ("parentNode", true), ("tableDataSource", true), ("callback", false),
    ("subject", false),
  ])
  func onlyWholeWordsOfANameSayThatItPointsBack(name: String, pointsBack: Bool) {
    var heap = HeapSketch()
    let team = heap.object("Team")
    let coach = heap.object("Coach")
    heap.link(team, ".coach", to: coach)
    heap.link(coach, ".\(name)", to: team)
    #expect(heap.findings.map(\.fix.changes[0].subject) == [pointsBack ? "Coach.\(name)" : nil])
  }

  @Test(arguments: [
    ("onCompletion", "Future"), ("cancelHandler", "CancelToken"), ("incompleteRow", nil),
  ])
  func theWordsOfACallbacksNameChooseAPartOfTheLibrary(name: String, part: String?) {
    var heap = HeapSketch()
    let screen = heap.object("Screen")
    heap.link(
      screen, ".\(name)", to: screen,
      closure: heap.closure("closure #1 () -> () in App.Screen.open() -> ()"))
    #expect(
      heap.findings.map(\.fix.hint)
        == [part.map { "with Mortal's \($0), a callback may capture self strongly" }])
  }

  @Test func aThunkFoldsIntoTheClosureThatItWraps() {
    var heap = HeapSketch()
    let screen = heap.object("Screen")
    let context = heap.add(carrier)
    let thunk = heap.closure("partial apply forwarder for reabstraction thunk helper from () to ()")
    let closure = heap.closure(
      "closure #2 () -> () in App.Screen.open(at: Swift.Int) -> ()", line: 9)
    heap.link(screen, ".onTap", to: context, closure: thunk)
    heap.link(context, "", to: screen, closure: closure)
    let finding = heap.findings[0]
    #expect(finding.words == ["Screen .onTap", "closure in Screen.open(at:) captures self"])
    #expect(finding.location?.line == 9)
    #expect(
      finding.fix.text == "capture [weak self] at A.swift:9, or clear onTap when the work ends")
    #expect(finding.fix.changes.map(\.action) == [.captureWeakly, .clear])
    #expect(finding.fix.changes.map(\.subject) == ["self", "Screen.onTap"])
    #expect(finding.fix.changes.map(\.location?.line) == [9, nil])
  }

  @Test func aClosureThatHoldsItselfThroughAVariableIsOneLink() {
    var heap = HeapSketch()
    let box = heap.add(carrier)
    let context = heap.add(carrier)
    let closure = heap.closure("closure #1 () -> () in App.retry() -> ()")
    heap.link(context, "", to: box)
    heap.link(box, "", to: context, closure: closure)
    #expect(heap.findings.map(\.words) == [["closure in retry() captures a closure"]])
    #expect(heap.findings.map(\.isToolchain) == [false])
  }

  @Test func theShortestLoopOfAGroupIsShown() {
    var heap = HeapSketch()
    let nodes = ["A", "B", "C", "D"].map { heap.object($0) }
    for index in nodes.indices { heap.link(nodes[index], ".next", to: nodes[(index + 1) % 4]) }
    heap.link(nodes[3], ".owner", to: nodes[2])
    #expect(heap.findings.map(\.words) == [["C .next", "D .owner"]])
    #expect(heap.findings[0].objects == 4)
  }

  @Test func longLoopsOfAnyLengthAreOneShortFinding() {
    var heap = HeapSketch()
    for length in [20, 5000] {
      let nodes = (0..<length).map { heap.object($0 % 2 == 0 ? "Even" : "Odd") }
      for index in nodes.indices {
        heap.link(nodes[index], ".next", to: nodes[(index + 1) % length])
      }
    }
    #expect(heap.findings.map(\.count) == [2])
    #expect(heap.findings[0].words == ["Even .next", "Odd .next"])
    #expect(heap.findings[0].chain.map(\.repeats) == [10, 10])
    #expect(heap.findings[0].objects == 5020)
  }

  @Test func aFingerprintSurvivesMovedAndRenumberedClosures() {
    let fingerprints = [(1, 10), (3, 99)].map { number, line in
      var heap = HeapSketch()
      let screen = heap.object("Screen")
      let closure = heap.closure(
        "closure #\(number) () -> () in App.Screen.open() -> ()", line: line)
      heap.link(screen, ".onTap", to: screen, closure: closure)
      return heap.findings[0].fingerprint
    }
    #expect(fingerprints[0] == fingerprints[1])
  }
}
