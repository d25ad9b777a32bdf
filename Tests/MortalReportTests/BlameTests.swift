import MortalReport
import Testing

@Suite struct BlameTests {
  @Test func linksAreRankedFromTheLeastFitToTheFittest() {
    let ranked: [Blame] = [
      Blame(.foreign), .element(ofCollectionNamed: "items"), .property(named: "firstChild"),
      .property(named: "callback"), .property(named: "parentNode"), Blame(.captureOfClosure),
      .property(named: "delegate"), Blame(.registration), Blame(.captureOfUsersObject),
    ]
    for (lower, higher) in zip(ranked, ranked.dropFirst()) { #expect(lower < higher) }
  }

  @Test func aListOfObserversPointsBack() {
    #expect(Blame.element(ofCollectionNamed: "state.scrollObservers").kind == .backReference)
  }

  @Test func evidenceOutweighsAName() {
    var proven = Blame.property(named: "firstChild")
    proven.evidenceOfOwner = 1
    #expect(proven > .property(named: "parentNode"))
  }
}
