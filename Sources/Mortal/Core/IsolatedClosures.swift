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

/// The same for a closure that returns nothing.
@usableFromInline
struct IsolatedHandler<Input> {
  @usableFromInline struct Plain {
    @usableFromInline let body: (Input) -> Void
  }

  @usableFromInline let body: @isolated(any) (Input) -> Void

  @inlinable init(_ body: @escaping @isolated(any) (Input) -> Void) { self.body = body }

  @inlinable func call(_ input: Input) { unsafeBitCast(self, to: Plain.self).body(input) }
}

/// The same for a closure that takes an owner and a payload.
struct IsolatedOwnerHandler<Owner, Payload>: Sendable {
  private struct Plain {
    let body: (Owner, Payload) -> Void
  }

  let body: @Sendable @isolated(any) (Owner, Payload) -> Void

  func call(_ owner: Owner, _ payload: Payload) {
    unsafeBitCast(self, to: Plain.self).body(owner, payload)
  }
}

/// The same for a closure that takes nothing.
struct IsolatedAction {
  private struct Plain {
    let body: () -> Void
  }

  let body: @isolated(any) () -> Void

  func call() { unsafeBitCast(self, to: Plain.self).body() }
}
