/// What tokens and futures should do, as rules that are applied until nothing changes.
///
/// A token is a future that can only be cancelled. Nodes are numbered in the order of their making.
struct Model {
  enum State: Equatable {
    case pending, following, immortal, cancelled, failed
    case value(Int)

    var isLive: Bool { self == .pending || self == .following }
    var isComplete: Bool { !isLive && self != .immortal }
    var isFailure: Bool { self == .cancelled || self == .failed }

    /// As a real future's `summary`.
    var summary: String {
      switch self {
      case .value(let number): "\(number)"
      case .failed: "oops"
      default: "\(self)"
      }
    }
  }

  enum Rule {
    /// Set by the program, for as long as that holds its source or promise.
    case source(isToken: Bool, bound: Int?, isHeld: Bool)
    case following(Int)
    case map(Int, guard: Int?)
    case recover(Int, guard: Int?)
    case either(Int, Int)
    case both(Int, Int)
  }

  struct Callback {
    enum Trigger: CaseIterable { case success, failure, completion }

    let node: Int
    let trigger: Trigger
    let guardNode: Int?
  }

  private(set) var rules: [Rule] = []
  private(set) var states: [State] = []
  /// The program's closures never throw, but the library cannot know that.
  private var closuresThrow = false

  mutating func add(_ rule: Rule) -> Int {
    rules.append(rule)
    states.append(.pending)
    return rules.count - 1
  }

  /// Sets a node that is pending, and returns whether it was.
  @discardableResult
  mutating func set(_ node: Int, to state: State) -> Bool {
    guard states[node] == .pending else { return false }
    states[node] = state
    return true
  }

  mutating func follow(_ node: Int, _ target: Int) -> Bool {
    guard set(node, to: .following) else { return false }
    rules[node] = .following(target)
    return true
  }

  mutating func release(_ node: Int) {
    guard case .source(let isToken, let bound, _) = rules[node] else { return }
    rules[node] = .source(isToken: isToken, bound: bound, isHeld: false)
  }

  mutating func settle() {
    passOutcomesOn()
    let hopeful = nodesThatCanComplete()
    for node in states.indices where !hopeful[node] { states[node] = .immortal }
  }

  /// Whether a callback that was waiting is called in this state.
  func calls(_ callback: Callback) -> Bool {
    let state = states[callback.node]
    guard state.isComplete, !isComplete(callback.guardNode) else { return false }
    return callback.trigger == .completion || state.isFailure == (callback.trigger == .failure)
  }

  /// Whether anything that the program can do calls a waiting callback. It finds out by trying.
  func canCall(_ callback: Callback) -> Bool {
    guard states[callback.node].isLive, !isComplete(callback.guardNode) else { return false }
    var moves: [[(node: Int, state: State)]] = []
    var cancellations: [(node: Int, state: State)] = []
    for node in upstream(of: callback.node) where node != callback.guardNode {
      guard case .source(let isToken, _, isHeld: true) = rules[node] else { continue }
      if isToken { cancellations.append((node, .cancelled)) }
      moves += (isToken ? [.cancelled] : [.value(0), .failed]).map { [(node, $0)] }
    }
    return (moves + [cancellations]).contains { move in
      var future = self
      future.closuresThrow = callback.trigger == .failure
      for (node, state) in move { future.set(node, to: state) }
      future.passOutcomesOn()
      return future.calls(callback)
    }
  }

  private func isComplete(_ node: Int?) -> Bool { node.map { states[$0].isComplete } ?? false }

  private mutating func passOutcomesOn() {
    var hasChanged = true
    while hasChanged {
      hasChanged = false
      for node in states.indices where states[node].isLive {
        guard let state = outcome(of: node) else { continue }
        states[node] = state
        hasChanged = true
      }
    }
  }

  private func outcome(of node: Int) -> State? {
    switch rules[node] {
    case .source(_, let bound, _): return isComplete(bound) ? .cancelled : nil
    case .following(let target): return isComplete(target) ? states[target] : nil
    case .map(let input, let token):
      if isComplete(token) { return .cancelled }
      if case .value(let number) = states[input] {
        return closuresThrow ? .failed : .value(number + 1)
      }
      return isComplete(input) ? states[input] : nil
    case .recover(let input, let token):
      if isComplete(token) { return .cancelled }
      if states[input].isFailure { return closuresThrow ? .failed : .value(100) }
      return isComplete(input) ? states[input] : nil
    case .either(let first, let second):
      return isComplete(first) || isComplete(second) ? .cancelled : nil
    case .both(let first, let second):
      return isComplete(first) && isComplete(second) ? .cancelled : nil
    }
  }

  private func inputs(of node: Int) -> [Int] {
    switch rules[node] {
    case .source(_, let bound, _): bound.map { [$0] } ?? []
    case .following(let target): [target]
    case .map(let input, let token), .recover(let input, let token): [input, token ?? input]
    case .either(let first, let second), .both(let first, let second): [first, second]
    }
  }

  private func upstream(of node: Int) -> Set<Int> {
    var found: Set = [node]
    var pending = [node]
    while let next = pending.popLast() {
      pending += inputs(of: next).filter { states[$0].isLive && found.insert($0).inserted }
    }
    return found
  }

  /// Starts from the nodes that the program can set, so that a loop with no way in is left out.
  private func nodesThatCanComplete() -> [Bool] {
    var hopeful = states.map(\.isComplete)
    var hasChanged = true
    while hasChanged {
      hasChanged = false
      for node in states.indices where states[node].isLive && !hopeful[node] {
        switch rules[node] {
        case .source(_, _, isHeld: true): hopeful[node] = true
        case .both(let first, let second): hopeful[node] = hopeful[first] && hopeful[second]
        default: hopeful[node] = inputs(of: node).contains { hopeful[$0] }
        }
        hasChanged = hasChanged || hopeful[node]
      }
    }
    return hopeful
  }
}
