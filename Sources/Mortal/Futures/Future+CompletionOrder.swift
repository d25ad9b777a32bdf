extension Future {
  /// As many futures as were given, of which the first takes the first outcome to arrive, and so on.
  ///
  /// Inputs that are already complete keep their order. If `token` cancels, every unfilled future
  /// fails with `CancellationError`. Each immortal input leaves one at the end that nothing can fill.
  public static func inCompletionOrder(
    _ futures: some Sequence<Future>, unless token: CancelToken = .never
  ) -> [Future] {
    let inputs = futures.map(\.cell)
    let slots = inputs.map { _ in ValueCell<Value>(until: token) }
    CompletionOrder(of: inputs, filling: slots).start(unless: token)
    return slots.map(Future.init(cell:))
  }
}

/// Hands each input's outcome to the next free slot.
///
/// Its output is a cell that stands for the outcomes that have no slot yet, and that the free slots
/// depend on. Sharing it is safe: its lock guards the assignments.
private final class CompletionOrder<Value: Sendable>: Combination, @unchecked Sendable {
  private let slots: [ValueCell<Value>]
  /// The input that each slot was given, if any.
  private var inputOfSlot: [Cell?]
  private var hasSlot: [Bool]
  private var filledCount = 0
  private var immortalCount = 0

  init(of inputs: [FutureCell], filling slots: [ValueCell<Value>]) {
    self.slots = slots
    inputOfSlot = slots.map { _ in nil }
    hasSlot = inputs.map { _ in false }
    super.init(of: inputs, into: Cell())
  }

  func start(unless token: CancelToken) {
    for (index, slot) in slots.enumerated() {
      slot.depend(on: ClosureDependency(of: [output]) { self.outlook(ofSlot: index, given: $0) })
      output.watch(for: slot) { slot.reassess() }
    }
    output.succeed(after: token.cell)
    start()
  }

  override func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook {
    outlookOfAnyInput(given: outlookOf)
  }

  override func outlook(ofInput index: Int, given outlookOf: (Cell) -> Outlook) -> Outlook {
    Lock(for: self)({ hasSlot[index] }) ? .immortal : outlookOf(cells[index])
  }

  override func inputDidChange(at index: Int) -> Links {
    let input = ValueCell<Value>.of(cells[index])
    let phase = input.phase
    guard !phase.isLive, let slot = assignSlot(to: index, isImmortal: phase == .immortal) else {
      return Links()
    }
    guard let result = input.settledResult else { return slot.abandon(blaming: input.origin) }
    return slot.complete(result) ?? Links()
  }

  override func conclude(withFailure: Bool) -> Links { output.abandon() }

  /// Each outcome has a slot of its own, so a failure is never held up.
  override var concludesEarly: Bool { false }

  /// Complete inputs take slots from the front, and immortal ones from the back.
  private func assignSlot(to index: Int, isImmortal: Bool) -> ValueCell<Value>? {
    Lock(for: self)() {
      guard !hasSlot[index] else { return nil }
      let slot = isImmortal ? slots.count - 1 - immortalCount : filledCount
      if isImmortal { immortalCount += 1 } else { filledCount += 1 }
      hasSlot[index] = true
      inputOfSlot[slot] = cells[index]
      return slots[slot]
    }
  }

  private func outlook(ofSlot index: Int, given outlookOf: (Cell) -> Outlook) -> Outlook {
    // This is read first, so that it covers any input that the slot is given meanwhile.
    let unassigned = outlookOf(output)
    return Lock(for: self)({ inputOfSlot[index] })?.outlook ?? unassigned
  }
}
