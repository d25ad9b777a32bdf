import MortalReport

/// Why `--fix` leaves a finding alone. The cases are in the order in which a report lists them.
enum Obstacle: String, Error, CaseIterable {
  case onlyOwner = "the reference may be all that keeps the object alive"
  case unclearOwner = "neither object is clearly the owner"
  case completion = "the closure signals that work is complete, and a weak capture could skip that"
  case closureResult = "the closure may return a value, and would need one for a freed object"
  case captureSyntax = "the closure uses the variable in a way that a weak capture would break"
  case localFunction = "a local function has no capture list"
  case methodSignature = "the method is async, throws, returns a value or is overloaded"
  case methodUse = "the method is not a plain argument or assignment outside a closure"
  case block = "an Objective-C block can use self through a macro, where an edit would miss it"
  case declaration = "the property cannot change its strength as it is declared"
  case timing = "only you know when the work should end"
  case noEdit = "there is no automatic fix for this kind of finding"
  case file = "the file has a syntax error, has changed, or is not among the given paths"
  case suspect = "a suspect finding may be correct code"
}

/// The repair for a finding, or the reason why there is none.
typealias RepairDecision = Result<Repair, Obstacle>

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
