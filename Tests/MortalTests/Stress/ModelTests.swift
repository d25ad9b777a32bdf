import MortalTesting
import TestSupport
import Testing

@testable import Mortal

/// Runs random programs on real futures and tokens, and on a model that just applies rules until
/// nothing changes. In the model a token is a future whose value does not matter.
@Suite struct ModelTests {
  private struct Model {
    enum Rule {
      /// Set by the program. `isHeld` until the program releases it.
      case source(bound: Int?, isHeld: Bool)
      case following(Int)
      case map(Int, guard: Int?)
      case either(Int, Int)
      case both(Int, Int)
    }

    var rules: [Rule] = []
    var states: [String] = []

    func isLive(_ node: Int?) -> Bool {
      node.map { ["pending", "following"].contains(states[$0]) } ?? false
    }

    func isComplete(_ node: Int?) -> Bool {
      node.map { !isLive($0) && states[$0] != "immortal" } ?? false
    }

    mutating func add(_ rule: Rule) {
      rules.append(rule)
      states.append("pending")
    }

    mutating func settle() {
      var changed = true
      while changed {
        changed = false
        for node in rules.indices where isLive(node) {
          guard let state = next(of: node) else { continue }
          (states[node], changed) = (state, true)
        }
      }
    }

    private func next(of node: Int) -> String? {
      switch rules[node] {
      case .source(let bound, let isHeld):
        return isComplete(bound) ? "cancelled" : isHeld || isLive(bound) ? nil : "immortal"
      case .following(let target):
        var cursor = target
        for _ in rules where isLive(cursor) {
          if case .following(let further) = rules[cursor] { cursor = further }
          if cursor == node { return "immortal" }
        }
        return isLive(target) ? nil : states[target]
      case .map(let input, let token):
        if isComplete(token) { return "cancelled" }
        if isComplete(input) { return Int(states[input]).map { "\($0 + 1)" } ?? states[input] }
        return isLive(input) || isLive(token) ? nil : "immortal"
      case .either(let first, let second):
        return isComplete(first) || isComplete(second)
          ? "cancelled" : isLive(first) || isLive(second) ? nil : "immortal"
      case .both(let first, let second):
        if states[first] == "immortal" || states[second] == "immortal" { return "immortal" }
        return isComplete(first) && isComplete(second) ? "cancelled" : nil
      }
    }
  }

  /// Guards come only from tokens and values only from futures, so no event has to be a tie.
  private struct Program {
    var model = Model()
    var random: SeededGenerator
    let probe = Probe()
    var tokens: [(node: Int, token: CancelToken, source: Held<CancelSource>?)] = []
    var futures: [(node: Int, future: Future<Int>, promise: Held<Promise<Int>>?)] = []

    mutating func step() {
      let node = model.rules.count
      let token = random.number(below: 2) == 0 ? tokens.randomElement(using: &random) : nil
      let (first, second) = (
        futures.randomElement(using: &random), futures.randomElement(using: &random)
      )
      switch random.number(below: 10) {
      case 0:
        let made = makeSource(until: token?.token ?? .never)
        tokens.append((node, made.token, made.source))
        model.add(.source(bound: token?.node, isHeld: true))
      case 1, 2:
        let made = makePromise(until: token?.token ?? .never)
        futures.append((node, made.future, made.promise))
        model.add(.source(bound: token?.node, isHeld: true))
      case 3:
        guard let token, let other = tokens.randomElement(using: &random) else { return }
        let isEither = random.number(below: 2) == 0
        tokens.append(
          (
            node, isEither ? .either(token.token, other.token) : .both(token.token, other.token),
            nil
          ))
        model.add(isEither ? .either(token.node, other.node) : .both(token.node, other.node))
      case 4:
        // A future that follows one derived from itself is a documented leak, so none is followed.
        guard let first else { return }
        let mapped = first.future.map(unless: token?.token ?? .never) { [canary = probe.canary()] in
          withExtendedLifetime(canary) {}
          return $0 + 1
        }
        futures.append((node, mapped, nil))
        model.add(.map(first.node, guard: token?.node))
      case 5, 6:
        guard let first, let second, second.promise != nil, let promise = first.promise?.value
        else { return }
        let wasUnset = model.states[first.node] == "pending"
        #expect(promise.follow(second.future) == wasUnset)
        if wasUnset {
          (model.rules[first.node], model.states[first.node]) = (
            .following(second.node), "following"
          )
        }
      case 7:
        guard let first, let promise = first.promise?.value else { return }
        let (wasUnset, succeeds) = (
          model.states[first.node] == "pending", random.number(below: 3) > 0
        )
        #expect((succeeds ? promise.succeed(0) : promise.fail(Oops())) == wasUnset)
        if wasUnset { model.states[first.node] = succeeds ? "0" : "oops" }
      case 8:
        guard let token, let source = token.source?.value else { return }
        #expect(source.cancel() == model.isLive(token.node))
        model.states[token.node] = "cancelled"
      default:
        if let token {
          release(token.node, token.source)
        } else if let first {
          release(first.node, first.promise)
        }
      }
    }

    mutating func release<Producer>(_ node: Int, _ producer: Held<Producer>?) {
      producer?.release()
      if case .source(let bound, _) = model.rules[node] {
        model.rules[node] = .source(bound: bound, isHeld: false)
      }
    }

    mutating func agrees() -> Bool {
      model.settle()
      return futures.allSatisfy { $0.future.summary == model.states[$0.node] }
        && tokens.allSatisfy {
          "\($0.token.state)".replacing("cancellable", with: "pending") == model.states[$0.node]
        }
    }
  }

  @Test(arguments: 0..<300) func aRandomProgramAgreesWithTheModelAndLeavesNothingAlive(seed: Int)
    throws
  {
    var program = Program(random: SeededGenerator(seed: seed))
    for step in 0..<80 {
      program.step()
      let agrees = program.agrees()
      try #require(agrees, "step \(step)")
    }
    for (node, _, source) in program.tokens { program.release(node, source) }
    for (node, _, promise) in program.futures { program.release(node, promise) }
    let agrees = program.agrees()
    #expect(agrees && program.probe.alive == 0)

    expectNoLeaks(within: .zero) {
      for cell in program.tokens.map(\.token.cell) + program.futures.map(\.future.cell)
      where cell !== Cell.immortal && cell !== Cell.succeeded { trackForLeaks(cell) }
      (program.tokens, program.futures) = ([], [])
    }
  }
}
