extension TextFormat {
  private static let placesShown = 3
  private static let callersShown = 2
  private static let testsShown = 20

  /// The lines that say where a finding's memory was allocated, and by which tests.
  func origins(of finding: Finding) -> [String] {
    let places = finding.allocations?.byPlace ?? []
    var lines = places.prefix(Self.placesShown).enumerated().flatMap { position, allocation in
      let callers = position == 0 ? Array(allocation.callers.prefix(Self.callersShown)) : []
      return ["   allocated: " + allocation.phrase.asPlainText + place(allocation.location)]
        + callers.map {
          "     " + styled("called from " + $0.function, .faint) + place($0.location)
        }
    }
    if places.count > Self.placesShown {
      lines.append(
        "   allocated: at \((places.count - Self.placesShown).counting("more place")), which --format json lists"
      )
    }
    return lines + (finding.tests.map(render(tests:)) ?? [])
  }

  private func render(tests: [String]) -> [String] {
    guard !tests.isEmpty else {
      return ["   test: unknown, since no test's code or task allocated it"]
    }
    let shown = tests.prefix(Self.testsShown).map { "   test: " + styled($0, .strong) }
    let rest = tests.count - shown.count
    return shown
      + (rest > 0 ? ["   and \(rest.counting("more test")), which --format json lists"] : [])
  }
}
