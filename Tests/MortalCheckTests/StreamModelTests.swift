import Testing

@testable import MortalCheck

@Suite struct StreamModelTests {
  private let streams = StreamModel()
  private let subject = Value(duration: .endless)

  private func closure(_ node: UInt32) -> Value {
    Value(object: node, type: ValueType(isFunction: true))
  }

  @Test(
    arguments: [("map", .endless), ("first", .finite), ("mystery", .unknown)]
      as [(Name, StreamDuration)])
  func anOperatorDecidesHowLongAStreamGoesOn(name: Name, duration: StreamDuration) {
    #expect(streams.result(of: Call(name), on: subject).duration == duration)
  }

  @Test func aFiniteStreamStaysFinite() {
    #expect(StreamModel.duration(of: "publisher", on: Value(duration: .finite)) == .finite)
  }

  @Test func projectionsAndReactiveExtensionsAreEndless() {
    #expect(StreamModel.duration(of: "$text") == .endless)
    #expect(StreamModel.duration(of: "tap", on: Value(name: "rx")) == .endless)
  }

  @Test func aCombinerGoesOnAsLongAsItsFirstArgument() {
    let call = Call("CombineLatest", [.none: subject, .none: Value()])
    #expect(streams.result(of: call, on: Value()).duration == .endless)
  }

  @Test func aStreamCarriesTheClosuresOfAllItsOperators() {
    let mapped = streams.result(of: Call("map", [.none: closure(1)]), on: subject)
    let filtered = streams.result(of: Call("filter", [.none: closure(2)]), on: mapped)
    #expect(streams.operatorClosures(of: mapped) == [1])
    #expect(streams.operatorClosures(of: filtered) == [2, 1])
  }

  @Test func anUnknownCallCarriesNoClosure() {
    let mapped = streams.result(of: Call("map", [.none: closure(1)]), on: subject)
    let unknown = streams.result(of: Call("mystery", [.none: closure(2)]), on: mapped)
    #expect(streams.operatorClosures(of: unknown) == [])
  }

  @Test func aPropertysTypeMaySayHowLongItGoesOn() throws {
    let source = IndexedSource("class A { let once: Future<Int, Never>; let other: Feed }")
    let once = source.value(of: try source.property("once", of: "A"))
    let other = source.value(of: try source.property("other", of: "A"))
    #expect(StreamModel.duration(ofPropertyWithType: once.type) == .finite)
    #expect(StreamModel.duration(ofPropertyWithType: other.type) == .stored)
  }
}
