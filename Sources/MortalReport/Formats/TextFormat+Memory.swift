/// The tables of a process's memory, each of which ends in an empty line.
extension TextFormat {
  func render(account: MemoryAccount) -> [String] {
    func row(_ bytes: Int?, _ title: String) -> String {
      Self.columns([bytes?.asByteCount ?? "unknown"]) + title
    }
    var lines = [styled(row(account.resident, "resident"), .strong)]
    for part in MemoryAccount.Part.allCases where account.bytes[part] != 0 {
      lines.append(row(account.bytes[part], "  " + part.title))
    }
    lines.append(Self.columns([account.threads?.grouped ?? "unknown"]) + "threads")
    let count = account.descriptors?.values.reduce(0, +)
    lines.append(
      Self.columns([count?.grouped ?? "unknown"]) + "open descriptors"
        + Self.kinds(of: account.descriptors ?? [:]))
    return lines + [""]
  }

  func render(change: MemoryAccount) -> [String] {
    func row(_ amount: String, _ title: String) -> String {
      Self.columns([amount.first == "-" ? amount : "+" + amount]) + title
    }
    let resident =
      change.resident.map { row($0.asByteCount, "resident") } ?? Self.columns(["unknown"])
      + "resident"
    var lines = [styled(resident, .strong)]
    for part in MemoryAccount.Part.allCases {
      if let bytes = change.bytes[part], bytes != 0 {
        lines.append(row(bytes.asByteCount, "  " + part.title))
      }
    }
    if let threads = change.threads, threads != 0 { lines.append(row(threads.grouped, "threads")) }
    if let descriptors = change.descriptors, !descriptors.isEmpty {
      lines.append(
        row(
          descriptors.values.reduce(0, +).grouped, "open descriptors" + Self.kinds(of: descriptors))
      )
    }
    return lines.count > 1 ? lines + [""] : []
  }

  func render(plateausOf watch: WatchSummary) -> [String] {
    guard !watch.levelledOff.isEmpty else { return [] }
    let rows = watch.levelledOff.prefix(Self.answersShown).map {
      Self.columns(["+" + $0.bytes.asByteCount]) + $0.holder.asPlainText
    }
    return [styled("grew, but not steadily, or levelled off:", .strong)] + rows + [""]
  }

  /// As in `: 440 × socket, 3 × pipe`.
  private static func kinds(of descriptors: [String: Int]) -> String {
    let mostFirst = descriptors.sorted { ($1.value, $0.key) < ($0.value, $1.key) }
    let list = mostFirst.map { "\($0.value.grouped) × \($0.key.asPlainText)" }.joined(
      separator: ", ")
    return list.isEmpty ? "" : ": " + list
  }
}
