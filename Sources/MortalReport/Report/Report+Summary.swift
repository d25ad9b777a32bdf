/// The words with which every format sums a report up.
extension Report {
  private static let programsShown = 6

  package var verdict: String { verdict(on: findings) }

  /// As in `5 findings` or `no leaks`, given this report's findings.
  func verdict(on findings: [Finding]) -> String {
    let count = findings.count { !$0.isToolchain }
    let isClear = count == 0 && isComplete
    let new = baseline == nil ? "" : "new "
    let paths = "on " + count.counting(new + "path")
    let instances = findings.reduce(0) { $0 + $1.count }
    let bytes = findings.reduce(0) { $0 + $1.bytes }
    let growing = findings.count { $0.isToolchain && $0.growsWithUse }
    let summary =
      switch question {
      case .leaks where growing > 0:
        "\(count.counting(new + "finding")) of yours, and \(growing.counting("growing leak")) of the toolchain's"
      case .tasks: "\(instances.counting("task")) in \(count.counting(new + "group"))"
      case .leaks where isClear: "no \(new)\(sources == nil ? "leaks" : "findings")"
      case .leaks: count.counting(new + "finding")
      case .holders(let type) where isClear && baseline != nil: "no new path to \(type)"
      case .holders(let address) where address.hasPrefix("0x"): "the object at \(address) \(paths)"
      case .holders(let type): "\(instances.grouped) × \(type) \(paths)"
      case .watch(let watch) where count == 0:
        "no \(new)steady growth over \(watch.rounds.counting("round"))"
      case .watch(let watch):
        "+\(bytesPerRound.asByteCount) a round \(paths) over \(watch.rounds.counting("round"))"
      case .growth where isClear: "no \(new)growth"
      case .growth where count == 0 || gaps.contains(where: \.hidesMemory): "growth \(paths)"
      case .growth: "+\(bytes.asByteCount) \(paths)"
      }
    return isComplete ? summary : "incomplete, with " + summary
  }

  /// What was looked at, as in `App (2 runs), Tool` or `120 files`.
  var subject: String {
    if let sources {
      return (sources.swiftFiles + sources.objectiveCFiles + sources.nibs).counting("file")
    }
    var names: [String] = []
    for program in programs where !names.contains(program.name) { names.append(program.name) }
    var list = names.prefix(Self.programsShown).map { name in
      let runs = programs.count { $0.name == name }
      return runs > 1 ? "\(name) (\(runs.grouped) runs)" : name
    }
    if names.count > list.count { list.append("\((names.count - list.count).grouped) more") }
    return list.joined(separator: ", ")
  }
}

extension Report {
  var watch: WatchSummary? {
    if case .watch(let watch) = question { watch } else { nil }
  }
}
