final class Observer { var count = 0 }

@inline(never) @_optimize(none) func subscribe() -> Observer { Observer() }

/// Keeps an object alive, and is never read, so the optimiser removes it.
nonisolated(unsafe) private let keepAlive: Observer? = subscribe()

@main enum UnreadGlobal {
  static func main() { _ = keepAlive }
}
