import MortalHeapGraph
import MortalReport

/// Tells what keeps growing over many looks at one process. It keeps only a summary of each.
package struct Watch {
  /// With more, every other summary is dropped.
  private static let mostSummaries = 128
  /// A holder that grew by less, and then stopped, is not worth listing.
  private static let leastPlateau = 16 << 10
  /// Memory outside the live blocks moves by whole pages, and with the timing of threads.
  private static let leastRateOfPart = 64 << 10
  /// An allocator's caches take a long time to fill, and each thread has its own.
  private static let leastGainOfFree = 2 << 20
  private static let cacheOfThread = 256 << 10

  /// What the looks so far show; `nil` before the second.
  package private(set) var result: (analysis: HeapAnalysis, summary: WatchSummary)?

  private let listsAddresses: Bool
  private var numbering = RouteNumbering()
  private var history: [(round: Int, summary: HeapSummary)] = []
  private var gaps: [Gap] = []

  package init(withAddresses: Bool) { listsAddresses = withAddresses }

  package mutating func add(_ snapshot: HeapSnapshot) {
    let look = Look(at: snapshot, by: .used, numbering: &numbering)
    let round = history.last.map { $0.round + 1 } ?? 0
    if history.count >= Self.mostSummaries {
      history = history.enumerated().filter { $0.offset < 2 || $0.offset % 2 == 1 }.map(\.element)
    }
    history.append((round, look.summary))
    gaps += snapshot.gaps.filter { !gaps.contains($0) }
    guard round > 0 else { return }

    let start = history[Trend.warmUp(among: history.count)].summary
    let growth = Growth(of: look, since: start, numbering: numbering)
    let growing = entries(of: growth).filter { $0.finding.trend?.keepsGrowing == true }
    var analysis = HeapAnalysis(
      growing.map(\.finding) + growingParts + growingCounts, in: look.snapshot,
      mentioning: growth.mentionedCode)
    analysis.gaps = gaps
    analysis.change = look.summary.account.subtracting(history[0].summary.account)
    result = (
      analysis,
      WatchSummary(
        rounds: round, levelledOff: plateaus(in: look, besides: Set(growing.flatMap(\.numbers))))
    )
  }

  private func trend(of amount: (HeapSummary) -> Int) -> Trend {
    Trend(history.map { Trend.Point(round: $0.round, amount: amount($0.summary)) })
  }

  // MARK: Holders

  private func entries(of growth: Growth) -> [Growth.Entry] {
    let entries = growth.entries(
      withAddresses: listsAddresses, hasKnownSize: !gaps.contains(where: \.hidesMemory))
    return entries.map { entry in
      var entry = entry
      entry.finding.trend = trend { [numbers = entry.numbers] summary in
        numbers.reduce(0) { $0 + summary[$1].bytes }
      }
      return entry
    }
  }

  private func plateaus(in look: Look, besides growing: Set<Int>) -> [WatchSummary.Plateau] {
    let all = entries(of: Growth(of: look, since: history[0].summary, numbering: numbering))
    return all.compactMap { finding, numbers in
      guard numbers.isDisjoint(with: growing), finding.bytes >= Self.leastPlateau,
        let trend = finding.trend
      else { return nil }
      return WatchSummary.Plateau(
        holder: finding.chain.holderTitle, bytes: finding.bytes, trend: trend)
    }
  }

  // MARK: What has no holder

  private var growingParts: [Finding] {
    MemoryAccount.Part.allCases.compactMap { part in
      let trend = trend { $0.account.bytes[part] ?? 0 }
      guard let advice = PartAdvice(part), trend.risesInEveryRound,
        trend.rate >= Self.leastRateOfPart
      else { return nil }
      let gain = trend.points[trend.points.count - 1].amount - trend.points[0].amount
      guard part != .free || isBeyondCaches(gainOfFree: gain) else { return nil }
      let memory = Retained(type: advice.holder, shortType: advice.holder, count: 0, bytes: gain)
      return advice.finding(named: part.rawValue, trend: trend).occurring(
        0, retaining: RetainedMemory([memory]))
    }
  }

  /// Free memory also grows by a share of whatever leaks, and is then no cause of its own.
  private func isBeyondCaches(gainOfFree gain: Int) -> Bool {
    let first = history[0].summary.account
    let last = history[history.count - 1].summary.account
    let caches = max(Self.leastGainOfFree, (last.threads ?? 0) * Self.cacheOfThread)
    return gain > max(caches, last.subtracting(first).live ?? 0)
  }

  private var growingCounts: [Finding] {
    let kinds = history.last?.summary.account.descriptors?.keys.sorted() ?? []
    let descriptors = kinds.map { kind in
      (
        name: kind, advice: PartAdvice(descriptorsOf: kind),
        trend: trend { $0.account.descriptors?[kind] ?? 0 }
      )
    }
    let threads = (
      name: "threads", advice: PartAdvice.threads, trend: trend { $0.account.threads ?? 0 }
    )
    return (descriptors + [threads]).filter(\.trend.risesInEveryRound).map { name, advice, trend in
      let gain = trend.points[trend.points.count - 1].amount - trend.points[0].amount
      return advice.finding(named: name, trend: trend).occurring(gain, retaining: RetainedMemory())
    }
  }
}
