// The directives put this code where SwiftPM puts a package that the program depends on.
#sourceLocation(file:".build/checkouts/pledge/Sources/Pledge/Pledge.swift",line:1)

/// A promise that keeps itself until it is fulfilled.
final class Pledge<Value>: @unchecked Sendable {  // Each is used by one thread at a time.
  private var value: Value?
  private var callbacks: [() -> Void] = []

  @inline(never) func onValue(_ body: @escaping (Value) -> Void) {
    callbacks.append { self.value.map(body) }
  }

  @inline(never) func result() async -> Value {
    await withUnsafeContinuation { continuation in
      onValue { [continuation] in continuation.resume(returning: $0) }
    }
  }
}

final class GuardedStorage<Value> {
  var value: Value

  init(_ value: Value) { self.value = value }
}

struct Guarded<Value> {
  let storage: GuardedStorage<Value>

  init(_ value: Value) { storage = GuardedStorage(value) }
}

#sourceLocation()
