import Testing

@testable import MortalCheck

@Suite struct ReleaseTrackerTests {
  private let source = IndexedSource(
    """
    class Screen {
      var timer: Timer?
      var bag: DisposeBag
      var queue: [Screen]
      func work() {}
    }
    extension Array { mutating func dequeue() {} }
    """)
  private let log = ReleaseLog()
  private let builder: GraphBuilder
  private let tracker: ReleaseTracker
  private let receiver: Value
  private let timer: Property

  init() throws {
    builder = try source.builder(in: "Screen.work()")
    tracker = ReleaseTracker(log: log, project: source.project, builder: builder)
    receiver = builder.addReceiver(ValueType(entity: try source.type("Screen")))
    timer = try source.property("timer", of: "Screen")
  }

  private var actions: [Release.Action] { log.releases.map(\.action) }

  private func store(_ value: Value, in property: Property) {
    tracker.noteStore(of: value, in: property, as: source.value(of: property), of: receiver)
  }

  private func parameter(_ index: Int) -> Value {
    Value(object: builder.graph.addObject(.root(.parameter(index))))
  }

  @Test func aReleasingCallActsOnItsReceiver() {
    tracker.noteCall(Call("invalidate"), on: source.value(of: timer))
    #expect(actions == [.call("invalidate")])
    #expect(log.releases.map(\.property) == [timer])
  }

  @Test func anyOtherCallReleasesNothing() {
    tracker.noteCall(Call("fire"), on: source.value(of: timer))
    #expect(actions == [])
  }

  @Test func removingAnObserverActsOnTheToken() {
    tracker.noteCall(Call("removeObserver", [.none: Value(name: "token")]), on: Value())
    #expect(log.releases.map(\.name) == ["token"])
  }

  @Test func removingSelfAsAnObserverLeavesBlocksInPlace() {
    tracker.noteCall(Call("removeObserver", [.none: receiver]), on: Value())
    #expect(actions == [])
  }

  @Test func onlyACompletionEndsASubject() {
    tracker.noteCall(Call("send", [.none: Value()]), on: Value())
    tracker.noteCall(Call("send", ["completion": Value()]), on: Value())
    #expect(actions == [.complete])
  }

  @Test func theProjectsOwnRemovingMethodCounts() throws {
    let queue = source.value(of: try source.property("queue", of: "Screen"))
    tracker.noteCall(Call("dequeue"), on: queue)
    #expect(actions == [.call("remove")])
  }

  @Test func storingNilClears() {
    store(.nothing, in: timer)
    #expect(actions == [.clear])
  }

  @Test func aValueThatMayBeNilClearsInABlockOfItsOwn() {
    store(builder.either(builder.fresh(), .nothing), in: timer)
    #expect(log.releases.map(\.point.block) == [.detached])
  }

  @Test func aNewBagClears() throws {
    let bag = try source.property("bag", of: "Screen")
    store(builder.fresh(source.value(of: bag).type), in: bag)
    #expect(actions == [.clear])
  }

  @Test func anyOtherNewObjectOnlyReplaces() {
    store(builder.fresh(), in: timer)
    #expect(actions == [])
    #expect(log.replacements[timer]?.count == 1)
  }

  @Test func aReleaseOfAParameterIsLeftToTheCallers() {
    tracker.noteCall(Call("cancel"), on: parameter(1))
    #expect(tracker.effects.releases == [.init(action: .call("cancel"), root: .parameter(1))])
  }

  @Test func passingNilToASetterClearsItsProperty() {
    store(parameter(0), in: timer)
    let nilArgument = BoundArgument(parameter: 0, value: .nothing)
    tracker.noteCall(withEffects: tracker.effects, on: receiver, arguments: [nilArgument]) { _ in
      ValueType()
    }
    #expect(actions == [.clear])
    #expect(log.releases.map(\.property) == [timer])
  }
}
