extension Finding {
  /// The chain as a picture shows it: holders from the first on, and a link after each.
  struct Drawing {
    struct Step {
      let link: ChainLink
      /// Whether it leads on. A lone holder does not.
      let hasEdge: Bool
      /// Whether the fix is about this link.
      let isToBreak: Bool
    }

    let steps: [Step]
    /// Whether the last link leads back to the first holder.
    let isLoop: Bool
    /// What else there is to say about the shape.
    let caption: String?
  }

  var drawing: Drawing {
    let isLone = target == nil && (rule == .stuckTask && loopLength == nil || rule.isAnswer)
    let links = isLone ? chain.prefix(1) : chain[...]
    // The last link of a stuck task's loop is its continuation. The fix is about what it captures.
    let toBreak =
      rule == .stuckTask ? links.lastIndex { $0.location != nil } ?? 0 : links.count - 1
    let steps = links.enumerated().map { position, link in
      let hasEdge = !isLone && (!link.phrase.isEmpty || links.count > 1 || target != nil)
      return Drawing.Step(
        link: link, hasEdge: hasEdge, isToBreak: hasEdge && position == toBreak)
    }
    var caption: String?
    if let loopLength, loopLength > chain.count {
      caption = "the loop has \(loopLength.counting("link"))"
    } else if let first = chain.first, !isLone, target == nil, loopLength == nil, statement == nil {
      caption = "\(first.shortHolder) \(lostState)"
    }
    return Drawing(
      steps: steps, isLoop: loopLength != nil && target == nil && !isLone, caption: caption)
  }

  /// Why the first holder is alive, if the chain is neither a loop nor a path from a root.
  var lostState: String {
    rule == .cycle
      ? "is in a cycle of the toolchain's objects" : "is retained, but nothing points to it"
  }
}

extension ChainLink {
  /// As in `Post.parent` or `closure in Screen.open() captures self`.
  var sentence: String {
    let isAttached = phrase.first.map { ".[".contains($0) } ?? true
    return shortHolder + (isAttached ? "" : " ") + phrase
  }

  /// As in `× 40` and `(guessed)`.
  var remarks: [String] {
    (repeats > 1 ? ["× \(repeats.grouped)"] : []) + (isGuessed ? ["(guessed)"] : [])
  }
}
