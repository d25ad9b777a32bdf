import MortalReport

extension [SourceFinding] {
  /// A line for each obstacle, with the places of the findings that it keeps from being fixed.
  var obstacleNotes: [String] {
    let findingsByObstacle = Dictionary(grouping: self, by: \.obstacle)
    return Obstacle.allCases.compactMap { obstacle in
      guard let findings = findingsByObstacle[obstacle] else { return nil }
      // Each of these says that it is suspect, so a list would add nothing.
      let subject =
        obstacle == .suspect ? findings.count.counting("finding") : Self.places(of: findings)
      return "did not fix \(subject): \(obstacle.rawValue)"
    }
  }

  private static func places(of findings: [SourceFinding]) -> String {
    let sites = findings.compactMap(\.finding.site).sorted {
      ($0.file, $0.line) < ($1.file, $1.line)
    }
    var seen: Set<String> = []
    let places = sites.map { "\($0.file):\($0.line)" }
    return places.filter { seen.insert($0).inserted }.joined(separator: ", ")
  }
}
