/// A chain as every format pictures it: holders from the first on, and an arrow after each.
///
/// A run of links that the user did not write is one step, which says how many it stands for.
struct Drawing {
  struct Step {
    let link: ChainLink
    /// Whether an arrow leads on from the holder.
    let hasEdge: Bool
    /// Whether the fix is about this link.
    let isBlamed: Bool
    /// The links after this one that the step stands for too.
    var folded: [ChainLink] = []

    /// As in `× 40`, `(guessed)` and `(and 3 more links in NIOCore)`.
    var remarks: [String] {
      var remarks: [String] = []
      if link.repeats > 1 { remarks.append("× \(link.repeats.grouped)") }
      if ([link] + folded).contains(where: \.isGuessed) { remarks.append("(guessed)") }
      guard !folded.isEmpty else { return remarks }
      let modules = Set(folded.compactMap(\.module)).sorted().joined(separator: ", ")
      return remarks + [
        "(and \(folded.count.counting("more link"))\(modules.isEmpty ? "" : " in " + modules))"
      ]
    }
  }

  let steps: [Step]
  /// Whether the last arrow leads back to the first holder.
  let isLoop: Bool
  /// What the arrows do not show.
  let caption: String?

  init(_ chain: Chain) {
    // A lost object that holds nothing of interest is drawn with no arrow.
    let leadsNowhere = chain.count == 1 && chain[0].phrase.isEmpty && chain.target == nil
    let hasEdges = chain.shape != .holderAlone && !leadsNowhere
    let all = chain.enumerated().map { position, link in
      Step(link: link, hasEdge: hasEdges, isBlamed: hasEdges && position == chain.blamed)
    }
    // With no link of the user's, the others' are all that there is to see.
    steps =
      chain.contains { $0.author == .user } ? Self.folding(all, fromRoot: !chain.isRootless) : all
    isLoop = chain.loopLength != nil

    let first = chain.first?.shortHolder ?? ""
    caption =
      switch chain.shape {
      case .loop(let length) where length > chain.count: "the loop has \(length.counting("link"))"
      case .fromLostObject: "\(first) is retained, but nothing points to it"
      case .fromForeignCycle:
        "\(first) is in a cycle of \(chain[0].author == .dependency ? "a dependency's" : "the toolchain's") objects"
      case .path where chain.repeatedLinks > 0:
        "the path has \((chain.count + chain.repeatedLinks).counting("link"))"
      case .loop, .path, .holderAlone: nil
      }
  }

  private static func folding(_ steps: [Step], fromRoot: Bool) -> [Step] {
    var result: [Step] = []
    for step in steps {
      // A root says why the chain is there, and so stays a step of its own.
      let isAfterRoot = fromRoot && result.count == 1
      if let last = result.last, last.link.author != .user, step.link.author != .user,
        !step.isBlamed, !last.isBlamed, !isAfterRoot
      {
        result[result.count - 1].folded.append(step.link)
      } else {
        result.append(step)
      }
    }
    return result
  }
}

extension Chain {
  fileprivate var isRootless: Bool { target == nil && first?.task == nil }
}

extension ChainLink {
  /// A task's frames but the one that names it, and its parent's, as in `called from load()`.
  var otherFrames: [(text: String, location: SourceLocation?)] {
    guard let task else { return [] }
    let naming = task.stack.firstIndex { $0.author == .user } ?? 0
    var lines: [(text: String, location: SourceLocation?)] = []
    if naming > 0 { lines.append(("waiting in " + task.stack[naming - 1].function, nil)) }
    let callers = task.stack.dropFirst(naming + 1)
    let own = callers.filter { $0.author == .user }
    lines += own.map { ("called from " + $0.function, $0.location) }
    if own.count < callers.count {
      lines.append(("and \((callers.count - own.count).counting("frame")) of dependencies", nil))
    }
    var seen = Set<TaskDetails.Frame>()
    for frame in task.asyncLets.compactMap(\.namingFrame) where seen.insert(frame).inserted {
      lines.append(("with an async let in " + frame.function, frame.location))
    }
    if let parent = task.parent {
      lines.append(("a child of the task in " + parent.function, parent.location))
    }
    return lines
  }
}
