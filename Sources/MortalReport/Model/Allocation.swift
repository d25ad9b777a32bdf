/// Some blocks that were all allocated by one stack.
package struct Allocation: Sendable {
  package typealias Frame = TaskDetails.Frame

  package struct Stack: Hashable, Sendable {
    /// Innermost first, from the first function that is not the toolchain's. Empty if unknown.
    package var frames: [Frame]
    /// The function of the toolchain's that the first frame called, as in `Array.append(_:)`.
    package let entry: String?

    package init(frames: [Frame], entry: String? = nil) {
      self.frames = frames
      self.entry = entry
    }

    /// The position of the frame to look at first: the user's nearest that has a line, if any does.
    package var lead: Int? {
      frames.firstIndex { $0.author == .user && $0.location != nil }
        ?? frames.firstIndex { $0.author == .user } ?? frames.indices.first
    }

    var leadingFrame: Frame? { lead.map { frames[$0] } }

    /// What the leading frame called to get the memory, unless it allocated by itself.
    package var callee: String? {
      frames[..<(lead ?? 0)].last { $0.author != .user }?.function ?? entry
    }
  }

  package var stack: Stack
  package var count: Int
  package var bytes: Int
  /// Whether the count and the size were reckoned from samples.
  package var isEstimate: Bool

  package init(_ stack: Stack, count: Int, bytes: Int, isEstimate: Bool) {
    self.stack = stack
    self.count = count
    self.bytes = bytes
    self.isEstimate = isEstimate
  }

  package var negated: Allocation {
    Allocation(stack, count: -count, bytes: -bytes, isEstimate: isEstimate)
  }
}

extension [Allocation] {
  /// One for each stack that has any bytes, the largest first.
  package var summed: [Allocation] { summed(by: \.stack) }

  /// One for each line that leads a stack: the user's before the others, and the largest first.
  /// Each has the largest of its stacks.
  var byPlace: [Allocation] {
    let places = summed(by: \.stack.leadingFrame)
    return places.filter { $0.stack.leadingFrame?.author == .user }
      + places.filter { $0.stack.leadingFrame?.author != .user }
  }

  /// The same, with no estimate above what the blocks are known to come to.
  package func fitted(toCount count: Int, bytes: Int) -> [Allocation] {
    let estimated = filter(\.isEstimate).reduce(0.0) { $0 + Double($1.bytes) }
    guard estimated > Double(bytes) else { return self }
    let scale = Double(bytes) / estimated
    return map { allocation in
      guard allocation.isEstimate else { return allocation }
      var fitted = allocation
      fitted.count = Swift.min(count, Int((Double(allocation.count) * scale).rounded(.up)))
      fitted.bytes = Int((Double(allocation.bytes) * scale).rounded())
      return fitted
    }
  }

  private func summed(by key: (Allocation) -> some Hashable) -> [Allocation] {
    let sums = Dictionary(map { (key($0), $0) }) { first, second in
      Allocation(
        first.stack, count: first.count + second.count, bytes: first.bytes + second.bytes,
        isEstimate: first.isEstimate || second.isEstimate)
    }
    let named = sums.values.filter { $0.bytes > 0 }.map { (sum: $0, name: $0.stack.sortKey) }
    return named.sorted { ($1.sum.bytes, $0.name) < ($0.sum.bytes, $1.name) }.map(\.sum)
  }
}

extension Allocation.Stack {
  fileprivate var sortKey: String {
    frames.map { "\($0.function):\($0.location?.line ?? 0)" }.joined(separator: " ") + (entry ?? "")
  }
}

extension Allocation {
  /// As in `about 512 blocks (8.0 MB) in Reader.fill()`.
  var phrase: String {
    let amount = count > 0 ? "\(count.counting("block")) (\(bytes.asByteCount))" : bytes.asByteCount
    let place =
      stack.leadingFrame.map { "in " + $0.function } ?? "at places that were not recorded"
    return (isEstimate ? "about " : "") + "\(amount) \(place)"
      + (stack.callee.map { ", through \($0)" } ?? "")
  }

  /// The same with its line, for a format that has no column for that.
  var sentence: String { phrase + (location.map { " at " + $0.shortText } ?? "") }

  package var location: SourceLocation? { stack.leadingFrame?.location }

  /// The user's frames that led to the leading one, innermost first.
  var callers: [Frame] {
    stack.frames.dropFirst((stack.lead ?? 0) + 1).filter {
      $0.author == .user && $0.location != nil && $0.function != stack.leadingFrame?.function
    }
  }

  func relative(to directory: String) -> Allocation {
    var allocation = self
    for (position, frame) in stack.frames.enumerated() {
      allocation.stack.frames[position].location = frame.location?.relative(to: directory)
    }
    return allocation
  }
}
