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
    case .growth:
      let gain = count > 0 ? "\(count.grouped) more × \(target)" : "a larger \(target)"
      return hasKnownSize ? "+\(size) in \(gain)" : gain
    default:
      return "\(count.grouped) × \(target) \(keeps)"
    }
  }

  /// The chain on one line, with no count, size or line number.
  var outline: String {
    chain.isEmpty ? message : chain.outline
  }
}
