/// The actor that a callback belongs on, if any.
///
/// It is held weakly, or a callback that an actor registers would keep that actor alive. Closures
/// can share state that was the actor's, so those that outlive it still run one at a time.
@usableFromInline
struct Home: Sendable {
  private final class Reference: Sendable {
    /// It is never written to again.
    nonisolated(unsafe) weak var actor: (any Actor)?

    init(_ actor: any Actor) { self.actor = actor }
  }

  private actor Orphanage {
    static let shared = Orphanage()
  }

  private let reference: Reference?

  @usableFromInline init(_ actor: (any Actor)?) { reference = actor.map(Reference.init) }

  var isSet: Bool { reference != nil }
  var actor: (any Actor)? { reference.map { $0.actor ?? Orphanage.shared } }
}

/// A user's closure, with the actor that it has to be called on.
///
/// Sharing it is safe: the closure was either sent to us or is isolated to `home`, and it is only
/// ever called there, by one caller at a time.
@usableFromInline
struct Callback<Input>: @unchecked Sendable {
  @usableFromInline let home: Home
  @usableFromInline let body: IsolatedHandler<Input>

  /// A closure whose own isolation, if it has one, comes before that of the registering `caller`.
  @inlinable init(
    _ body: @escaping @isolated(any) (Input) -> Void, registeredOn caller: (any Actor)?
  ) {
    home = Home(body.isolation ?? caller)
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
/// A link can store this beside a function that knows the type again. A closure that captured the
/// user's would do as well, but would cost each link of a chain one more allocation.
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
