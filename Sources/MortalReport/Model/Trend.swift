/// How an amount changed over the rounds of a watch.
package struct Trend: Equatable, Sendable {
  package struct Point: Equatable, Sendable {
    /// The first look is round 0.
    package let round: Int
    package let amount: Int

    package init(round: Int, amount: Int) {
      self.round = round
      self.amount = amount
    }
  }

  /// Growth that pauses in some rounds is taken for noise below this many bytes.
  private static let leastUnevenGrowth = 16 << 10

  package let points: [Point]

  package init(_ points: [Point]) { self.points = points }

  /// How many of a watch's first looks are not judged, since the program was warming up.
  package static func warmUp(among lookCount: Int) -> Int { lookCount >= 4 ? 1 : 0 }

  private var judged: [Point] { Array(points.dropFirst(Self.warmUp(among: points.count))) }

  /// The mean growth in a round.
  package var rate: Int {
    guard let first = judged.first, let last = judged.last, last.round > first.round else {
      return 0
    }
    return (last.amount - first.amount) / (last.round - first.round)
  }

  package var risesInEveryRound: Bool {
    judged.count > 1 && zip(judged, judged.dropFirst()).allSatisfy { $0.amount < $1.amount }
  }

  /// Whether it rises in every round, or else in steps or through noise, and has not stopped.
  package var keepsGrowing: Bool {
    if risesInEveryRound { return true }
    let amounts = judged.map(\.amount)
    guard amounts.count > 3, amounts[amounts.count - 1] - amounts[0] >= Self.leastUnevenGrowth
    else { return false }
    // Load comes and goes, but a leak raises the floor in each third of the watch.
    let floors = (0..<3).compactMap {
      amounts[amounts.count * $0 / 3..<amounts.count * ($0 + 1) / 3].min()
    }
    return floors[0] < floors[1] && floors[1] < floors[2] && !Self.hasStopped(amounts)
  }

  /// A buffer that doubles pauses twice as long each time. A longer pause is an end.
  private static func hasStopped(_ amounts: [Int]) -> Bool {
    var highest = amounts[0]
    var pause = 0
    var longestPause = 0
    for amount in amounts.dropFirst() {
      guard amount > highest else {
        pause += 1
        continue
      }
      highest = amount
      longestPause = max(longestPause, pause)
      pause = 0
    }
    return pause > (longestPause == 0 ? 0 : 2 * longestPause + 1)
  }
}

/// What a watch saw, besides what keeps growing.
package struct WatchSummary: Sendable {
  /// A holder that grew, and then stopped.
  package struct Plateau: Sendable {
    package let holder: String
    package let bytes: Int
    package let trend: Trend

    package init(holder: String, bytes: Int, trend: Trend) {
      self.holder = holder
      self.bytes = bytes
      self.trend = trend
    }
  }

  package let rounds: Int
  /// The largest first.
  package let levelledOff: [Plateau]

  package init(rounds: Int, levelledOff: [Plateau]) {
    self.rounds = rounds
    self.levelledOff = levelledOff.sorted { ($1.bytes, $0.holder) < ($0.bytes, $1.holder) }
  }
}
