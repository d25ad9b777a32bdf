extension TextFormat {
  /// A finding's loop or path alone, with the files inside `directory` by their relative paths.
  package func drawing(of finding: Finding, from directory: String? = nil) -> [String] {
    let drawing = finding.drawing
    var lines: [String] = []
    for (position, step) in drawing.steps.enumerated() {
      let (link, isLast) = (step.link, position == drawing.steps.count - 1)
      let location = directory.map { link.location?.relative(to: $0) } ?? link.location
      let holder =
        styled(link.shortHolder, .strong)
        + (location.map { "    " + styled("\($0.file):\($0.line)", .place) } ?? "")
      guard step.hasEdge else {
        if drawing.caption == nil { lines.append("   " + holder) }
        continue
      }
      let phrase = step.isToBreak ? styled(link.phrase, .link) : link.phrase.asPlainText
      lines += [
        (drawing.isLoop && position == 0 ? "   ┌─▶ " : "   │   ") + holder,
        (drawing.isLoop && isLast ? "   └──── " : "   │     ") + phrase
          + styled(link.remarks.map { "  " + $0 }.joined(), .faint),
      ]
    }
    if let target = finding.target { lines.append("   └─▶ " + styled(target, .strong)) }
    let caption = drawing.caption.map { ["   " + $0.asPlainText] } ?? []
    return drawing.isLoop ? lines + caption : caption + lines
  }
}
