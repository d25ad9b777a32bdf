/// The ways of settling for which a user's closure is called.
@usableFromInline
enum Trigger: Sendable {
  case success, failure, completion, never

  func matches(_ phase: Cell.Phase) -> Bool {
    switch self {
    case .success: phase == .succeeded
    case .failure: phase == .failed
    case .completion: phase.isComplete
    case .never: false
    }
  }

  /// The chance that the closure is called.
  func chance(in outlook: Outlook) -> Chance {
    switch self {
    case .success: outlook.success
    case .failure: outlook.failure
    case .completion: outlook.completion
    case .never: .impossible
    }
  }
}

/// A link that runs a user's closure, on its actor. It hops only if the closure is to be called.
///
/// Closures are handed the cells that they need instead of capturing them, and are passed on as
/// `consuming`, because reference counting is most of what a future costs. Sharing it is safe for
/// the reason that `Link` is.
private class CallbackLink: Link, @unchecked Sendable {
  final let trigger: Trigger

  init(on cell: Cell, _ trigger: Trigger, isCancellable: Bool) {
    self.trigger = trigger
    super.init(on: cell, isCancellable: isCancellable)
  }

  final var isTriggered: Bool { trigger.matches(cell.lockedPhase) }

  /// Whether the cell can still settle as the trigger says, with `token` not cancelled by then.
  final func canRun(unless token: Cell?) -> Bool {
    trigger.chance(in: cell.outlook).unless(token ?? .immortal) != .impossible
  }
}

/// A callback that a token may call off. Sharing it is safe for the reason that `Link` is.
private final class ObservingLink: CallbackLink, @unchecked Sendable {
  /// Settles when either the callback's cell or the token does, and then clears the other.
  let registration: Cell?

  private let token: CancelToken
  private let targetActor: TargetActor
  @exclusivity(unchecked) private var body: ((Cell) -> Void)?

  @inline(__always)
  init(
    on cell: Cell, _ trigger: Trigger, targetActor: TargetActor, unless token: CancelToken,
    body: @escaping (Cell) -> Void
  ) {
    self.token = token
    self.targetActor = targetActor
    self.body = body
    registration = token.isNever ? nil : Cell()
    registration?.succeed(after: token.cell)
    super.init(on: cell, trigger, isCancellable: !token.isNever)
  }

  override var actor: (any Actor)? { targetActor.isSet && isTriggered ? targetActor.actor : nil }

  override func cellDidNarrow() -> Links {
    guard !canRun(unless: token.cell) else { return Links() }
    // A link with no token runs without taking the lock, so it can be cancelled only while it waits.
    cancelIfWaiting()
    return registration?.succeed() ?? Links()
  }

  override func run() -> Links {
    if let registration {
      WorkList.run(registration.succeed())
      if token.isCancelled { return Links() }
    }
    if isTriggered { body.take()?(cell) }
    return Links()
  }

  override func drop() { body = nil }
}

/// A callback that settles another future. Sharing it is safe for the reason that `Link` is.
private class DerivingLink: CallbackLink, @unchecked Sendable {
  private let output: FutureCell
  private let step: FutureCell.Step
  @exclusivity(unchecked) private var transform: Transform?

  @inline(__always)
  init(
    on cell: FutureCell, _ trigger: Trigger, output: FutureCell,
    transform: Transform, step: @escaping FutureCell.Step
  ) {
    self.output = output
    self.transform = transform
    self.step = step
    super.init(on: cell, trigger, isCancellable: output.isBounded)
  }

  final override var dependent: Cell? { output }

  /// The closure may give either outcome, and an outcome that does not call it passes through.
  final override func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook {
    let input = outlookOf(cell)
    let call = trigger.chance(in: input)
    return input.or(Outlook(success: call, failure: call))
  }

  final override func cellDidNarrow() -> Links {
    let due = output.reassess()
    if !canRun(unless: output.boundingToken) {
      withExtendedLifetime(whileWaiting { transform.take() }) {}
    }
    return due
  }

  final override func run() -> Links {
    if cell.lockedPhase == .immortal { return output.abandon(blaming: cell.origin) }
    if output.isCalledOff { return output.fail(CancellationError()) ?? Links() }
    guard isTriggered else {
      return output.adopt(unsafeDowncast(cell, to: FutureCell.self), from: .pending) ?? Links()
    }
    guard let transform = transform.take() else { return Links() }
    do { return try step(cell, output, transform) ?? Links() } catch {
      return output.fail(error) ?? Links()
    }
  }

  final override func drop() { transform = nil }
}

/// A `DerivingLink` that runs on an actor. It is a class of its own so that a link with no actor fits
/// a smaller block of memory.
private final class IsolatedDerivingLink: DerivingLink, @unchecked Sendable {  // As `Link` is.
  private let targetActor: TargetActor

  init(
    on cell: FutureCell, _ trigger: Trigger, targetActor: TargetActor, output: FutureCell,
    transform: Transform,
    step: @escaping FutureCell.Step
  ) {
    self.targetActor = targetActor
    super.init(on: cell, trigger, output: output, transform: transform, step: step)
  }

  override var actor: (any Actor)? { isTriggered ? targetActor.actor : nil }
}

extension Cell {
  /// Calls `body` with this cell, on its actor, when this settles as `trigger` says, unless `token`
  /// cancels first.
  @usableFromInline final func notify(
    on trigger: Trigger, unless token: CancelToken, targetActor: TargetActor, caller: (any Actor)?,
    _ body: consuming @escaping (Cell) -> Void
  ) {
    // A token that guards its own callback always wins the tie.
    guard token.isNever || token.cell !== self else { return }
    let link = ObservingLink(on: self, trigger, targetActor: targetActor, unless: token, body: body)
    guard let registration = link.registration else { return WorkList.run(add(link), on: caller) }
    let due = add(link)
    registration.cancelWhenSettled(link)
    WorkList.run(due, on: caller)
  }
}

extension FutureCell {
  /// Settles an output from an input that has settled, by calling the user's closure.
  @usableFromInline typealias Step = (_ input: Cell, _ output: FutureCell, Transform) throws ->
    Links?

  /// Has `step` settle `output` when this settles as `trigger` says. Other outcomes pass through.
  @usableFromInline final func derive(
    _ output: FutureCell, on trigger: Trigger, targetActor: TargetActor, caller: (any Actor)?,
    transform: consuming Transform, _ step: @escaping Step
  ) {
    let link =
      targetActor.isSet
      ? IsolatedDerivingLink(
        on: self, trigger, targetActor: targetActor, output: output, transform: copy transform,
        step: step)
      : DerivingLink(on: self, trigger, output: output, transform: transform, step: step)
    guard output.isBounded else {
      output.lockedDependency = link
      return WorkList.run(add(link), on: caller)
    }
    output.depend(on: link)
    let due = add(link)
    output.cancelWhenSettled(link)
    WorkList.run(due, on: caller)
  }
}
