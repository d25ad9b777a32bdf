import TestSupport
import Testing

@testable import Mortal

/// Does the same random things to real tokens, futures and consumers, and to a ``Model``.
///
/// When one cancellation reaches a future by two ways, their order decides, and the model has no
/// order. That can change an outcome only if a program both recovers from errors and derives tokens
/// from tokens, so each program does one of the two.
struct RandomProgram {
  /// Owns a lifetime, and is captured by its own callbacks.
  final class Consumer: LifetimeOwner, Sendable {
    let lifetime = Lifetime()
    let calls: Shared<Set<Int>>

    private let orphanedLifetimes: Shared<[Lifetime]>

    init(calls: Shared<Set<Int>>, orphanedLifetimes: Shared<[Lifetime]>) {
      self.calls = calls
      self.orphanedLifetimes = orphanedLifetimes
    }

    /// The lifetime ends as an event of its own, and not in the middle of another.
    deinit { orphanedLifetimes.update { $0.append(lifetime) } }
  }

  struct ConsumerRecord {
    /// The node of its lifetime.
    let node: Int
    let token: CancelToken
    let handle: Held<Consumer>
    weak var consumer: Consumer?
  }

  private(set) var tokens: [(node: Int, token: CancelToken, source: Held<CancelSource>?)] = []
  private(set) var futures: [(node: Int, future: Future<Int>, promise: Held<Promise<Int>>?)] = []
  private(set) var consumers: [ConsumerRecord] = []
  /// How often a consumer was freed although a future that it had listened to was still live.
  private(set) var earlyReleases = 0
  let probe = Probe()

  private var model = Model()
  private var random: SeededGenerator
  private let recovers: Bool
  /// The callbacks that can still run, by their numbers, each with its consumer's node.
  private var waiting: [Int: (consumer: Int, callback: Model.Callback)] = [:]
  private var callbackCount = 0
  private var expectedCalls = Set<Int>()
  private let calls = Shared(Set<Int>())
  private let orphanedLifetimes = Shared<[Lifetime]>([])

  init(seed: Int) {
    random = SeededGenerator(seed: seed)
    recovers = seed.isMultiple(of: 2)
  }

  mutating func step() {
    switch random.number(below: 16) {
    case 0: addSource()
    case 1, 2: addPromise(until: someToken())
    case 3: combineTokens()
    case 4, 5: deriveFuture()
    case 6: follow()
    case 7: setPromise()
    case 8: cancel()
    case 9, 10, 11: releaseProducer()
    case 12: addConsumer()
    case 13, 14: listen()
    default: consumers.randomElement(using: &random)?.handle.release()
    }
  }

  /// Compares every state, call and consumer with the model, and returns the first difference.
  mutating func disagreement() -> String? {
    while true {
      model.settle()
      retireCallbacks()
      if let difference = difference { return difference }
      guard let lifetime = orphanedLifetimes.update({ $0.popLast() }) else { return nil }
      lifetime.end()
      for record in consumers where record.token == lifetime.token {
        model.set(record.node, to: .cancelled)
      }
    }
  }

  /// The steps that wind the program up. A consumer that awaits its own lifetime needs that ended.
  var endings: [(inout RandomProgram) -> Void] {
    let producers = tokens.indices.map { index in
      { (program: inout RandomProgram) in program.releaseSource(at: index) }
    }
    let promises = futures.indices.map { index in
      { (program: inout RandomProgram) in program.releasePromise(at: index) }
    }
    let handles = consumers.map { record in { (_: inout RandomProgram) in record.handle.release() }
    }
    let lifetimes = consumers.map { record in
      { (program: inout RandomProgram) in
        record.consumer?.lifetime.end()
        program.model.set(record.node, to: .cancelled)
      }
    }
    return handles + promises + producers + lifetimes
  }

  mutating func forgetEverything() {
    tokens = []
    futures = []
    consumers = []
  }

  private var difference: String? {
    for (node, future, _) in futures where future.summary != model.states[node].summary {
      return "future \(node) is \(future.summary), and not \(model.states[node])"
    }
    let tokenStates: [CancelToken.State: Model.State] = [
      .cancellable: .pending, .cancelled: .cancelled, .immortal: .immortal,
    ]
    for (node, token, _) in tokens where tokenStates[token.state] != model.states[node] {
      return "token \(node) is \(token.state), and not \(model.states[node])"
    }
    if calls.value != expectedCalls { return "\(calls.value) ran, and not \(expectedCalls)" }
    for record in consumers where record.handle.value == nil {
      let isNeeded = waiting.values.contains { $0.consumer == record.node }
      if isNeeded != (record.consumer != nil) {
        return "consumer \(record.node) \(isNeeded ? "was freed too soon" : "has leaked")"
      }
    }
    return nil
  }

  private mutating func retireCallbacks() {
    for (number, (consumer, callback)) in waiting {
      if model.calls(callback) { expectedCalls.insert(number) }
      guard !model.canCall(callback) else { continue }
      waiting[number] = nil
      let isFreed = consumers.contains { $0.node == consumer && $0.consumer == nil }
      if isFreed, model.states[callback.node].isLive { earlyReleases += 1 }
    }
  }

  private mutating func someToken() -> (node: Int, token: CancelToken)? {
    guard random.number(below: 3) > 0 else { return nil }
    return tokens.randomElement(using: &random).map { ($0.node, $0.token) }
  }

  private mutating func addSource() {
    let parent = recovers ? nil : someToken()
    let (source, token) = makeSource(until: parent?.token ?? .never)
    let node = model.add(.source(isToken: true, bound: parent?.node, isHeld: true))
    tokens.append((node, token, source))
  }

  private mutating func addPromise(until bound: (node: Int, token: CancelToken)?) {
    let (promise, future) = makePromise(until: bound?.token ?? .never)
    let node = model.add(.source(isToken: false, bound: bound?.node, isHeld: true))
    futures.append((node, future, promise))
  }

  private mutating func combineTokens() {
    guard !recovers, let first = someToken(), let second = someToken() else { return }
    if Bool.random(using: &random) {
      let node = model.add(.either(first.node, second.node))
      tokens.append((node, .either(first.token, second.token), nil))
    } else {
      let node = model.add(.both(first.node, second.node))
      tokens.append((node, .both(first.token, second.token), nil))
    }
  }

  private mutating func deriveFuture() {
    guard let (input, future, _) = futures.suffix(4).randomElement(using: &random) else { return }
    let bound = someToken()
    let token = bound?.token ?? .never
    if recovers, Bool.random(using: &random) {
      let node = model.add(.recover(input, guard: bound?.node))
      futures.append((node, future.recover(unless: token, probe.step(100)), nil))
    } else {
      let node = model.add(.map(input, guard: bound?.node))
      let mapped = future.map(unless: token) { [canary = probe.canary()] number in
        withExtendedLifetime(canary) { number + 1 }
      }
      futures.append((node, mapped, nil))
    }
  }

  /// Recent futures tend to be derived from each other, so following those closes many loops.
  private mutating func follow() {
    guard let follower = futures.suffix(4).randomElement(using: &random),
      let target = futures.suffix(4).randomElement(using: &random),
      let promise = follower.promise?.value
    else { return }
    let wasUnset = model.follow(follower.node, target.node)
    #expect(promise.follow(target.future) == wasUnset)
  }

  private mutating func setPromise() {
    guard let chosen = futures.randomElement(using: &random), let promise = chosen.promise?.value
    else { return }
    let succeeds = random.number(below: 3) > 0
    let wasUnset = model.set(chosen.node, to: succeeds ? .value(0) : .failed)
    #expect((succeeds ? promise.succeed(0) : promise.fail(Oops())) == wasUnset)
  }

  private mutating func cancel() {
    guard let chosen = tokens.randomElement(using: &random), let source = chosen.source?.value
    else { return }
    let wasLive = model.set(chosen.node, to: .cancelled)
    #expect(source.cancel() == wasLive)
  }

  private mutating func releaseProducer() {
    if random.number(below: 3) == 0 {
      if let index = tokens.indices.randomElement(using: &random) { releaseSource(at: index) }
    } else if let index = futures.indices.suffix(6).randomElement(using: &random) {
      releasePromise(at: index)
    }
  }

  private mutating func releaseSource(at index: Int) {
    guard let source = tokens[index].source else { return }
    source.release()
    model.release(tokens[index].node)
  }

  private mutating func releasePromise(at index: Int) {
    futures[index].promise?.release()
    model.release(futures[index].node)
  }

  /// Makes a consumer that asks a producer for something, for as long as it lives itself.
  private mutating func addConsumer() {
    let consumer = Consumer(calls: calls, orphanedLifetimes: orphanedLifetimes)
    let token = consumer.lifetime.token
    let node = model.add(.source(isToken: true, bound: nil, isHeld: true))
    tokens.append((node, token, nil))
    consumers.append(
      ConsumerRecord(node: node, token: token, handle: Held(consumer), consumer: consumer))
    addPromise(until: (node, token))
  }

  private mutating func listen() {
    guard let record = consumers.suffix(2).randomElement(using: &random),
      let consumer = record.handle.value,
      let (node, future, _) = futures.suffix(3).randomElement(using: &random),
      let trigger = Model.Callback.Trigger.allCases.randomElement(using: &random)
    else { return }
    let isGuarded = Bool.random(using: &random)
    let token = isGuarded ? record.token : .never
    let number = callbackCount
    callbackCount += 1
    let call: @Sendable () -> Void = { consumer.calls.update { _ = $0.insert(number) } }
    switch trigger {
    case .success: future.onSuccess(unless: token) { _ in call() }
    case .failure: future.onFailure(unless: token) { _ in call() }
    case .completion: future.onCompletion(unless: token) { _ in call() }
    }
    let callback = Model.Callback(
      node: node, trigger: trigger, guardNode: isGuarded ? record.node : nil)
    waiting[number] = (record.node, callback)
  }
}
