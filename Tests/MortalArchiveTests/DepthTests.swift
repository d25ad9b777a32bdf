import MortalArchive
import Testing

/// Every test runs on a stack of 128 KiB.
@Suite struct DepthTests {
  /// Unoptimised code takes minutes for a million, and overflows this stack at 500 if it recurses.
  private static let depth = _isDebugAssertConfiguration() ? 5_000 : 1_000_000

  @Test func `a cyclic league of 1,200 teams is saved, loaded and released`() async throws {
    try await onSmallStack {
      try Census.expectAllFreed {
        var league: League? = League(teamCount: 1200)
        var copy = try roundTrip(league)
        #expect(copy?.teams.count == 1200 && copy?.teams.last?.games.last?.away === copy?.teams[0])
        Archive.dismantle(&league)
        Archive.dismantle(&copy)
      }
    }
  }

  @Test func `a graph that is deep through arrays is saved, loaded and released`() async throws {
    try await onSmallStack {
      try Census.expectAllFreed {
        var chain: Branch? = Branch.chain(depth: Self.depth)
        var copy = try roundTrip(chain)
        #expect(copy?.last.number == Self.depth - 1 && Census.alive == 2 * Self.depth)
        Archive.release(&chain)
        Archive.release(&copy)
      }
    }
  }

  @Test func `releasing leaves alone what is still in use`() {
    Census.expectAllFreed {
      var chain: Branch? = Branch.chain(depth: 5)
      let kept = chain?.children[0].children[0]
      Archive.release(&chain)
      #expect(chain == nil && kept?.last.number == 4 && Census.alive == 3)
    }
  }

  @Archivable final class Fragile {
    let older: [Fragile]
    var newer: [Fragile] = []
    var breaks = false
    @NotArchived private let member = Census.Member()

    init(older: [Fragile]) { self.older = older }

    private func didLoad(_ context: LoadContext) throws {
      if breaks { throw CancellationError() }
    }
  }

  @Test func `a load that fails releases a deep, cyclic graph`() async throws {
    try await onSmallStack {
      try Census.expectAllFreed {
        var root: Fragile? = Fragile(older: [])
        root?.breaks = true
        for _ in 0..<5000 {
          let next = Fragile(older: root.map { [$0] } ?? [])
          root?.newer = [next]
          root = next
        }
        let error = try failure { try roundTrip(root) }
        #expect(error.code == .rejected && error.underlyingError is CancellationError)
        #expect(
          error.path.hasPrefix("older[0].older[0]") && error.path.contains("(9981 more steps)"))
        #expect(Census.alive == 5001)
        Archive.dismantle(&root)
      }
    }
  }

  @Test func `a deep enum is saved, loaded and released`() async throws {
    try await onSmallStack {
      var event: Event? = Event.none
      for _ in 0..<5000 { event = event.map { .after([$0]) } }
      var copy = try roundTrip(event)
      var (depth, inner) = (0, copy)
      while case .after(let events) = inner { (depth, inner) = (depth + 1, events.first) }
      #expect(depth == 5000)
      Archive.release(&event)
      Archive.release(&copy)
    }
  }

  final class Doll: Codable {
    var inner: Doll?

    init(depth: Int) { inner = depth > 1 ? Doll(depth: depth - 1) : nil }

    var depth: Int { sequence(first: self, next: \.inner).reduce(0) { count, _ in count + 1 } }
  }

  @Test func `a Codable value that nests too deeply is an error, on any stack`() async throws {
    let data = try await BigStackWorker().run {
      #expect(try roundTrip(Doll(depth: 512)).depth == 512)
      #expect(
        try failure { try Archive.encode(Doll(depth: 513)) }.message.contains("more than 512 deep"))
      return try Archive.encode(Doll(depth: 512))
    }
    try await onSmallStack {
      let error = try failure { try Archive.decode(Doll.self, from: data) }
      #expect(error.message.contains("this thread's stack"))
      let doll = Doll(depth: 1)
      doll.inner = doll
      #expect(try failure { try Archive.encode(doll) }.message.contains("also held elsewhere"))
      doll.inner = nil
    }
  }
}
