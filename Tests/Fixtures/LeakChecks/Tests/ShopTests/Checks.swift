import MortalTesting
import Shop
import Testing

struct Refusal: Error, CustomStringConvertible {
  var screen: Screen?
  var description: String { "the test's own error" }
}

struct Checks {
  @Test func blocking() { expectNoLeaks { trackForLeaks(Screen()).open() } }
  @Test func blockingAndClean() { expectNoLeaks { trackForLeaks(Screen()).fadeOut() } }
  @Test func awaited() async { await expectNoLeaks { trackForLeaks(Screen()).open() } }

  @Test @MainActor func awaitedOnTheMainActor() async {
    await expectNoLeaks { trackForLeaks(Banner()).show() }
  }
  @Test(.noLeaks) @MainActor func onTheMainActor() { trackForLeaks(Banner()).show() }

  @Test(.noLeaks, arguments: [true, false]) func oneCaseOfTwo(cured: Bool) {
    trackForLeaks(Screen(cured: cured)).open()
  }
  @Test(.noLeaks) func many() { for _ in 0..<2000 { trackForLeaks(Screen()).open() } }
  @Test(.noLeaks) func inAChildTask() async {
    async let done: Void = trackForLeaks(Screen()).open()
    await done
  }
  @Test(.noLeaks) func nested() { expectNoLeaks { trackForLeaks(Screen()).close() } }

  @Test(.noLeaks(within: .seconds(100))) func longWait() {
    trackForLeaks(Screen()).fadeOut(after: 4)
  }
  @Test(.noLeaks) func shortWait() { trackForLeaks(Screen(), within: .zero).fadeOut(after: 3600) }

  @Test func madeOutside() async {
    let screen = Screen()
    await expectNoLeaks { trackForLeaks(screen) }
    screen.close()
  }
  @Test(.noLeaks, arguments: [Screen()]) func argument(screen: Screen) { trackForLeaks(screen) }

  @Test(.noLeaks) func tracksNothing() {}
  @Test func closureTracksNothing() { expectNoLeaks {} }
  @Test func noCheck() { trackForLeaks(Screen()) }
  @Test(.noLeaks) func throwsEarly() throws { throw Refusal() }
  @Test(.noLeaks) func throwsTheObject() throws { throw Refusal(screen: trackForLeaks(Screen())) }
  @Test func throwsAndLeaks() {
    let result = Result {
      try expectNoLeaks {
        trackForLeaks(Screen()).open()
        throw Refusal()
      }
    }
    #expect(throws: Refusal.self) { try result.get() }
  }
}

@Suite(.noLeaks) struct WholeSuite {
  @Test func nothingToTrack() {}
  @Test func leaksInASuite() { trackForLeaks(Screen()).open() }
  @Test(.noLeaks) func promisesToTrack() {}

  struct Inner {
    let screen = trackForLeaks(Screen())

    @Test func keepsAProperty() { screen.close() }
    @Test func leaksAProperty() { screen.open() }
  }
}

@Suite(.noLeaks) struct IdleSuite {
  @Test func alsoNothingToTrack() {}
}

@Suite(.noLeaks) struct Parts {
  private static nonisolated(unsafe) let customer = Item()

  private func makeScreen() -> (screen: Screen, item: Item) {
    let (screen, item) = (Screen(), Item())
    screen.cart.items["fruit"] = [Item(), item]
    screen.cart.customer = Self.customer
    screen.cart.till = screen
    return (screen, item)
  }

  @Test func ownedPart() {
    let (screen, item) = makeScreen()
    item.watchItself()
    trackForLeaks(screen, and: .whatItOwns)
  }

  @Test func partBehindSharedBoxes() {
    let item = Item()
    item.watchItself()
    let rows = (0..<60).reduce(Shelf.Rows.item(item)) { rows, _ in .pair(rows, rows) }
    trackForLeaks(Shelf(rows), and: .whatItOwns)
  }

  @Test func ownerOnly() { trackForLeaks(makeScreen().screen, and: .whatItOwns).open() }
  @Test func sharedPart() { trackForLeaks(makeScreen().screen, and: .whatItOwns) }
}
