/// A chain as every format pictures it: holders from the first on, and an arrow after each.
struct Drawing {
  struct Step {
    let link: ChainLink
    /// Whether an arrow leads on from the holder.
    let hasEdge: Bool
    /// Whether the fix is about this link.
    let isBlamed: Bool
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
    steps = chain.enumerated().map { position, link in
      Step(link: link, hasEdge: hasEdges, isBlamed: hasEdges && position == chain.blamed)
    }
    isLoop = chain.loopLength != nil

    let first = chain.first?.shortHolder ?? ""
    caption =
      switch chain.shape {
      case .loop(let length) where length > chain.count: "the loop has \(length.counting("link"))"
      case .fromLostObject: "\(first) is retained, but nothing points to it"
      case .fromToolchainCycle: "\(first) is in a cycle of the toolchain's objects"
      case .loop, .path, .holderAlone: nil
      }
  }
}

extension ChainLink {
  /// As in `× 40` and `(guessed)`.
  var remarks: [String] {
    var remarks: [String] = []
    if repeats > 1 { remarks.append("× \(repeats.grouped)") }
    if isGuessed { remarks.append("(guessed)") }
    return remarks
  }
}
