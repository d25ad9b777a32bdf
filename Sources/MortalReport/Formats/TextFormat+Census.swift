extension TextFormat {
  private static let rowsShown = 25

  package func render(_ census: Census) -> String {
    // A small object that keeps much is as interesting as a large one.
    let byRetained = census.rows.sorted {
      ($1.retainedBytes, $0.type) < ($0.retainedBytes, $1.type)
    }
    let shown = (census.hasTotals ? byRetained : census.rows).prefix(Self.rowsShown)
    func total(_ bytes: Int?) -> String {
      (census.hasTotals ? bytes : nil)?.asByteCount ?? "unknown"
    }
    var lines = render(account: census.memory)
    lines += [styled(Self.columns(["COUNT", "BYTES", "RETAINED"]) + "TYPE", .strong)]
    lines += shown.map {
      Self.columns([$0.count.grouped, $0.bytes.asByteCount, total($0.retainedBytes)])
        + $0.shortType.asPlainText
    }
    if census.rows.count > shown.count {
      lines.append(
        "and \((census.rows.count - shown.count).counting("more type")), which --format json lists")
    }
    lines.append("")
    lines += census.notes.map(render(note:))
    lines += census.gaps.map(render(gap:))
    lines.append("mortal: \(census.verdict.asPlainText); " + [census.program].extent)
    return lines.joined(separator: "\n") + "\n"
  }

  static func columns(_ cells: [String]) -> String {
    cells.map { String(repeating: " ", count: max(0, 11 - $0.count)) + $0 + "  " }.joined()
  }
}
