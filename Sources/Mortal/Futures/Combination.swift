/// Follows several inputs on behalf of one output. A subclass says what the output makes of them.
///
/// It concludes when every input has settled. A failure must not be held up for ever, so it also
/// concludes when some input has failed and the others are *stalled*: their producers have given
/// up and only a token could still fail them, or they wait for the output themselves.
///
/// Sharing it is safe: its lock guards the tally.
class Combination: Dependency, @unchecked Sendable {
  /// How far an input has come. It only ever moves down this list.
  private enum InputState: Int, Comparable {
    /// Its producer may yet give it a value.
    case active
    /// It may get a value only after a cancellation, or it is sure to fail.
    case restricted
    /// Only a token could still fail it, or it waits for the output.
    case stalled
    case settled

    static func < (left: InputState, right: InputState) -> Bool { left.rawValue < right.rawValue }
  }

  private struct Tally {
    var states: [InputState]
    /// How many inputs have each state.
    var counts: [InputState: Int]
    var hasFailure = false
    var isConcluded = false

    var isAllSettled: Bool { counts[.settled, default: 0] == states.count }
    var hasActive: Bool { counts[.active, default: 0] > 0 }
    var isAllStalled: Bool { !hasActive && counts[.restricted, default: 0] == 0 }

    mutating func advance(_ index: Int, to state: InputState) {
      guard states[index] < state else { return }
      counts[states[index], default: 0] -= 1
      counts[state, default: 0] += 1
      states[index] = state
    }
  }

  final let cells: [FutureCell]
  final let output: Cell

  private let reassessment = CoalescedWork()
  private var tally: Tally

  init(of inputs: [FutureCell], into output: Cell) {
    cells = inputs
    self.output = output
    tally = Tally(states: inputs.map { _ in .active }, counts: [.active: inputs.count])
  }

  final override var inputs: [Cell] { cells }

  /// Whether to conclude when an input has failed and the others are stalled.
  var concludesEarly: Bool { true }

  /// Called each time that an input narrows, and when it settles.
  func inputDidChange(at index: Int) -> Links { Links() }

  /// Settles the output. It is called at most once.
  func conclude(withFailure: Bool) -> Links { Links() }

  /// What of an input's outlook matters to the output.
  func outlook(ofInput index: Int, given outlookOf: (Cell) -> Outlook) -> Outlook {
    outlookOf(cells[index])
  }

  /// The outlook of a cell that takes the outcome of any one input.
  final func outlookOfAnyInput(given outlookOf: (Cell) -> Outlook) -> Outlook {
    var any = Outlook.immortal
    for index in cells.indices {
      any = any.or(outlook(ofInput: index, given: outlookOf))
      if any == .open { break }
    }
    return any
  }

  final func start() {
    guard !cells.isEmpty else { return WorkList.run(conclude(withFailure: false)) }
    output.depend(on: self)
    for (index, cell) in cells.enumerated() { cell.watch(for: output) { self.update(index) } }
    WorkList.run(output.reassess())
  }

  /// Abandons the output of a combination that has concluded with some inputs immortal.
  final func abandonOutput() -> Links {
    output.abandon(blaming: cells.first { $0.phase == .immortal }?.origin ?? .unknown)
  }

  final override func noteCycle(through members: Set<Cell>) -> Links {
    let inCycle = cells.indices.filter { members.contains(cells[$0]) }
    Lock(for: self)() { for index in inCycle { tally.advance(index, to: .stalled) } }
    return concludeIfStalled() ?? Links()
  }

  private func update(_ index: Int) -> Links {
    // The phase is read first, so that the subclass has seen whatever is counted here.
    let phase = cells[index].phase
    let state = phase.isLive ? state(ofLiveInput: index) : .settled
    let due = inputDidChange(at: index)
    let (isAllSettled, hasActive) = Lock(for: self)() {
      tally.advance(index, to: state)
      if phase == .failed { tally.hasFailure = true }
      return (tally.isAllSettled, tally.hasActive)
    }
    if isAllSettled { return due + (concludeOnce() ?? Links()) }
    if !hasActive { reassessment.request { self.concludeIfStalled() ?? self.output.reassess() } }
    return due
  }

  private func state(ofLiveInput index: Int) -> InputState {
    let outlook = outlook(ofInput: index, given: \.outlook)
    if outlook.success == .open { return .active }
    return outlook.success == .impossible && outlook.failure != .open ? .stalled : .restricted
  }

  private func concludeIfStalled() -> Links? {
    let isHeldUp = Lock(for: self)() { tally.hasFailure && tally.isAllStalled }
    return isHeldUp && concludesEarly ? concludeOnce() : nil
  }

  private func concludeOnce() -> Links? {
    let hasFailure: Bool? = Lock(for: self)() {
      defer { tally.isConcluded = true }
      return tally.isConcluded ? nil : tally.hasFailure
    }
    return hasFailure.map(conclude)
  }
}
