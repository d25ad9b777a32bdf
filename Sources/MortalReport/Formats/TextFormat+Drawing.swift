extension TextFormat {
  /// The lines that picture a loop or a path.
  package func drawing(of chain: Chain) -> [String] {
    let drawing = Drawing(chain)
    var lines: [String] = []
    for (position, step) in drawing.steps.enumerated() {
      let link = step.link
      let holder = styled(link.shortHolder, .strong) + place(link.location)
      let frames = link.otherFrames.map { styled($0.text, .faint) + place($0.location) }
      guard step.hasEdge else {
        // A caption names the holder itself.
        if drawing.caption == nil { lines += ["   " + holder] + frames.map { "     " + $0 } }
        continue
      }
      let opensLoop = drawing.isLoop && position == 0
      lines.append((opensLoop ? "   ┌─▶ " : "   │   ") + holder)
      lines += frames.map { "   │       " + $0 }

      let closesLoop = drawing.isLoop && position == drawing.steps.count - 1
      let phrase = step.isBlamed ? styled(link.phrase, .link) : link.phrase.asPlainText
      let remarks = styled(step.remarks.map { "  " + $0 }.joined(), .faint)
      lines.append((closesLoop ? "   └──── " : "   │     ") + phrase + remarks)
    }
    if let target = chain.target ?? chain.keptObject {
      lines.append("   └─▶ " + styled(target, .strong))
    }
    let caption = drawing.caption.map { ["   " + $0.asPlainText] } ?? []
    return drawing.isLoop ? lines + caption : caption + lines
  }

  func place(_ location: SourceLocation?) -> String {
    location.map { "    " + styled("\($0.file):\($0.line)", .place) } ?? ""
  }
}
