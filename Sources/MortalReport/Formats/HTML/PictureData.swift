/// A tree of holders as the page draws it, without the frames that are too narrow ever to matter.
struct FlameData: Encodable {
  struct Frame: Encodable {
    let name: String
    let parent: Int?
    let count: Int
    /// With all that lies under it.
    let bytes: Int
  }

  private static let mostFrames = 5_000

  let title: String
  private(set) var frames: [Frame] = []

  init(_ tree: FlameTree, title: String) {
    self.title = title
    let totals = tree.totals
    // A parent is no smaller than its child and has a lower position, and so comes first.
    let largestFirst = totals.indices.filter { totals[$0] > 0 }.sorted {
      (totals[$1], $0) < (totals[$0], $1)
    }
    var positions: [Int: Int] = [:]
    for original in largestFirst.prefix(Self.mostFrames) {
      let frame = tree.frames[original]
      positions[original] = frames.count
      frames.append(
        Frame(
          name: frame.name + (frame.location.map { " " + $0.shortText } ?? ""),
          parent: frame.parent.flatMap { positions[$0] }, count: frame.count,
          bytes: totals[original]))
    }
  }
}

/// One holder's growth since the first look of a watch.
struct ChartLine: Encodable {
  private static let mostLines = 10

  let name: String
  let keepsGrowing: Bool
  /// Each is a round and its bytes.
  let points: [[Int]]

  static func all(for findings: [Finding], in watch: WatchSummary) -> [ChartLine] {
    let growing = findings.filter { !$0.retained.isEmpty }.compactMap { finding in
      finding.trend.map { ChartLine($0, name: finding.chain.holderTitle, keepsGrowing: true) }
    }
    let level = watch.levelledOff.map { ChartLine($0.trend, name: $0.holder, keepsGrowing: false) }
    return Array((growing + level).prefix(mostLines))
  }

  private init(_ trend: Trend, name: String, keepsGrowing: Bool) {
    self.name = name
    self.keepsGrowing = keepsGrowing
    points = trend.points.map { [$0.round, $0.amount - trend.points[0].amount] }
  }
}
