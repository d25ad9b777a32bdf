extension TextFormat {
  /// The lines that picture a loop or a path.
  package func drawing(of chain: Chain) -> [String] {
    let drawing = Drawing(chain)
    var lines: [String] = []
    for (position, step) in drawing.steps.enumerated() {
      let link = step.link
      let place = link.location.map { "    " + styled("\($0.file):\($0.line)", .place) } ?? ""
      let holder = styled(link.shortHolder, .strong) + place
      guard step.hasEdge else {
        // A caption names the holder itself.
        if drawing.caption == nil { lines.append("   " + holder) }
        continue
      }
      let opensLoop = drawing.isLoop && position == 0
      lines.append((opensLoop ? "   ┌─▶ " : "   │   ") + holder)

      let closesLoop = drawing.isLoop && position == drawing.steps.count - 1
      let phrase = step.isBlamed ? styled(link.phrase, .link) : link.phrase.asPlainText
      let remarks = styled(link.remarks.map { "  " + $0 }.joined(), .faint)
      lines.append((closesLoop ? "   └──── " : "   │     ") + phrase + remarks)
    }
    if let target = chain.target { lines.append("   └─▶ " + styled(target, .strong)) }
    let caption = drawing.caption.map { ["   " + $0.asPlainText] } ?? []
    return drawing.isLoop ? lines + caption : caption + lines
  }
}
