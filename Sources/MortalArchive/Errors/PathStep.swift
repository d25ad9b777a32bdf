/// One step of a path such as `teams[3].records["wins"]`.
enum PathStep {
  case none
  case key(String)
  case position(Int)
  /// The value of a dictionary, by its key as a program would write it.
  case entry(String)
  /// Steps that are left out of a very long path.
  case gap(Int)

  /// The step to a dictionary's value. Structs are dictionaries, so a word is taken for a property.
  static func member(named name: String) -> PathStep {
    let isWord = !name.isEmpty && name.allSatisfy { $0.isLetter || $0.isNumber || $0 == "_" }
    return isWord && name.first?.isNumber == false ? .key(name) : .entry(name.debugDescription)
  }

  /// A shortest path, or none if there is no way. The middle of a very long one is left out.
  static func path(
    from starts: [(PathStep, Int)], to goal: Int, next: (Int) -> [(PathStep, Int)]
  ) -> [PathStep] {
    var visits = starts.map { (step: $0.0, node: $0.1, previous: -1) }
    var seen = Set(starts.map(\.1))
    var current = 0
    while current < visits.count, visits[current].node != goal {
      for (step, node) in next(visits[current].node) where seen.insert(node).inserted {
        visits.append((step, node, current))
      }
      current += 1
    }
    guard current < visits.count else { return [] }
    let way = sequence(first: current) { visits[$0].previous < 0 ? nil : visits[$0].previous }
    let steps = way.map { visits[$0].step }.reversed()
    guard steps.count > 40 else { return Array(steps) }
    return steps.prefix(10) + [.gap(steps.count - 20)] + steps.suffix(10)
  }

  func prepended(to path: String) -> String {
    let rest = path.isEmpty || path.hasPrefix("[") ? path : "." + path
    return switch self {
    case .none: path
    case .key(let key): key + rest
    case .position(let position): "[\(position)]" + rest
    case .entry(let key): "[\(key)]" + rest
    case .gap(let count): "(\(count) more steps)" + rest
    }
  }
}

extension ArchiveError {
  func inside(_ step: PathStep) -> ArchiveError {
    guard !hasWholePath else { return self }
    var error = self
    error.path = step.prepended(to: path)
    return error
  }

  func inside(_ steps: [PathStep]) -> ArchiveError {
    steps.reversed().reduce(self) { $0.inside($1) }
  }
}
