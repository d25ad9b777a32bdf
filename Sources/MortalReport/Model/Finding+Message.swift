extension Finding {
  /// What is wrong, in one line.
  package var message: String {
    if case .source(let statement, _) = origin { return statement }
    let holder = chain.first?.shortHolder ?? ""
    let target = chain.target ?? holder
    let size = bytes.asByteCount
    let verbEnding = count == 1 ? "s" : ""
    let keeps = "keep\(verbEnding) \(objects.counting("object")) (\(size))"
    switch rule {
    case .cycle:
      return "\(count.counting("leaked cycle")) \(keeps)"
    case .unreachable:
      return "\(count.counting("unreachable object")) \(keeps)"
    case .stuckTask:
      return "\(count.counting("task")) that nothing can resume \(keeps)"
    case .taskPile:
      return "a pile of \(count.counting("task")) keeps \(objects.counting("object")) (\(size))"
    case .deepDeinit:
      return "the stack overflowed while freeing a chain of more than \(count.grouped) × \(holder)"
    case .task:
      let state = chain.last { $0.task != nil }?.task?.state ?? .waiting
      // The memory of an `async let` is counted with its parent.
      return count.counting("\(state.rawValue) task") + (objects == 0 ? "" : " " + keeps)
    case .lingering:
      return "only \(holder) keeps \(count.grouped) × \(target) (\(size))"
    case .dangling:
      return "\(count.counting("unowned reference")) lead\(verbEnding) to \(target)"
    case .lostMemory:
      return "\(count.counting("lost block")) of raw memory take\(verbEnding) \(size)"
    case .growth:
      return growthMessage(of: target)
    default:
      return "\(count.grouped) × \(target) \(keeps)"
    }
  }

  /// The chain on one line, with no count, size or line number.
  var outline: String {
    chain.isEmpty ? message : chain.outline
  }

  private func growthMessage(of target: String) -> String {
    let holder = chain.holderTitle
    let more = "\(count.grouped) more × \(target)"
    if let trend {
      let rate = retained.isEmpty ? max(1, trend.rate).grouped : trend.rate.asByteCount
      let isExplained = count > 0 && chain.target != nil
      return "+\(rate) a round: \(holder)" + (isExplained ? ", with \(more) so far" : "")
    }
    guard hasKnownSize else { return count > 0 ? more : "\(holder) grew" }
    return count > 0 ? "+\(bytes.asByteCount) in \(more)" : "\(holder) grew by \(bytes.asByteCount)"
  }
}
