/// The actor that a callback belongs on, if any.
///
/// The actor is held weakly, or a callback that it registers would keep it alive. Callbacks that
/// outlive their actor may still share its state, so they run one at a time, on a fallback actor.
@usableFromInline
struct TargetActor: Sendable {
  private final class Reference: Sendable {
    /// It is never written to again.
    nonisolated(unsafe) weak var actor: (any Actor)?

    init(_ actor: any Actor) { self.actor = actor }
  }

  private actor FallbackActor {
    static let shared = FallbackActor()
  }

  private let reference: Reference?

  @usableFromInline init(_ actor: (any Actor)?) { reference = actor.map(Reference.init) }

  var isSet: Bool { reference != nil }
  var actor: (any Actor)? { reference.map { $0.actor ?? FallbackActor.shared } }
}

/// A user's closure, with the actor that it has to be called on.
///
/// Sharing it is safe: the closure was either sent to us or is isolated to the target actor,
/// and it is only ever called there, by one caller at a time.
@usableFromInline
struct Callback<Input>: @unchecked Sendable {
  @usableFromInline let targetActor: TargetActor
  @usableFromInline let body: IsolatedHandler<Input>

  /// A closure whose own isolation, if it has one, comes before that of the registering `caller`.
  @inlinable init(
    _ body: @escaping @isolated(any) (Input) -> Void, registeredOn caller: (any Actor)?
  ) {
    targetActor = TargetActor(body.isolation ?? caller)
    self.body = IsolatedHandler(body)
  }

  init?(ifAny body: (@isolated(any) (Input) -> Void)?, registeredOn caller: (any Actor)?) {
    guard let body else { return nil }
    self.init(body, registeredOn: caller)
  }

  init(action: @escaping @isolated(any) () -> Void, registeredOn caller: (any Actor)?)
  where Input == Void {
    nonisolated(unsafe) let isolated = IsolatedAction(body: action)
    self.init({ @Sendable _ in isolated.call() }, registeredOn: action.isolation ?? caller)
  }

  /// A closure that takes an actor as its isolated parameter, and so belongs on that actor.
  @inlinable init(isolatedTo owner: Input, _ body: @escaping @Sendable (isolated Input) -> Void)
  where Input: Actor {
    self.init(unsafeBitCast(body, to: (@Sendable (Input) -> Void).self), registeredOn: owner)
  }

  /// The caller must be on the closure's actor.
  @inlinable func call(_ input: Input) { body.call(input) }
}

/// A user's closure that returns or throws something, with its type forgotten.
///
/// A link stores this beside a function that knows the type again. Wrapping the user's closure in
/// another closure would also work, but would cost each link of a chain one more allocation.
@usableFromInline
struct Transform {
  /// Has the size of any closure, and retains its context in the same way. It is never called.
  private let erased: () -> Void

  @inlinable init<Input, Output>(_ body: @escaping @isolated(any) (Input) throws -> Output) {
    self = unsafeBitCast(IsolatedFunction(body), to: Transform.self)
  }

  /// Calls the closure, on its actor. The types must be the ones that it was made with, so an
  /// existential has to be passed with `as`, or Swift would open it.
  @inlinable func call<Input, Output>(_ input: Input, returning _: Output.Type) throws -> Output {
    try unsafeBitCast(self, to: IsolatedFunction<Input, Output>.self).call(input)
  }
}

// Swift has no checked way to call an `@isolated(any)` closure synchronously once we are on its
// actor, so these types reinterpret the closure as a plain one. Each cast is between structs, because
// an `@isolated(any)` type as a generic argument needs iOS 18. Each shape of closure has a type of its
// own, because converting one shape to another would allocate.

/// A closure that may belong to an actor, and that returns or throws something.
@usableFromInline
struct IsolatedFunction<Input, Output> {
  @usableFromInline struct Plain {
    @usableFromInline let body: (Input) throws -> Output
  }

  @usableFromInline let body: @isolated(any) (Input) throws -> Output

  @inlinable init(_ body: @escaping @isolated(any) (Input) throws -> Output) { self.body = body }

  /// The caller must be on the closure's actor.
  @inlinable func call(_ input: Input) throws -> Output {
    try unsafeBitCast(self, to: Plain.self).body(input)
  }
}

/// A closure that may belong to an actor, and that returns nothing.
@usableFromInline
struct IsolatedHandler<Input> {
  @usableFromInline struct Plain {
    @usableFromInline let body: (Input) -> Void
  }

  @usableFromInline let body: @isolated(any) (Input) -> Void

  @inlinable init(_ body: @escaping @isolated(any) (Input) -> Void) { self.body = body }

  @inlinable func call(_ input: Input) { unsafeBitCast(self, to: Plain.self).body(input) }
}

/// A closure that may belong to an actor, and that takes an owner and a payload.
struct IsolatedOwnerHandler<Owner, Payload>: Sendable {
  private struct Plain {
    let body: (Owner, Payload) -> Void
  }

  let body: @Sendable @isolated(any) (Owner, Payload) -> Void

  func call(_ owner: Owner, _ payload: Payload) {
    unsafeBitCast(self, to: Plain.self).body(owner, payload)
  }
}

/// A closure that may belong to an actor, and that takes nothing.
struct IsolatedAction {
  private struct Plain {
    let body: () -> Void
  }

  let body: @isolated(any) () -> Void

  func call() { unsafeBitCast(self, to: Plain.self).body() }
}
