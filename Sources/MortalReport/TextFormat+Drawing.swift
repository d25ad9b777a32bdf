extension TextFormat {
  /// A finding's loop or path alone, with the files inside `directory` by their relative paths.
  package func drawing(of finding: Finding, from directory: String?) -> [String] {
    var chain = finding.chain
    for index in chain.indices {
      guard let directory else { break }
      chain[index].location = chain[index].location?.relative(to: directory)
    }
    guard let target = finding.target else {
      let length = finding.loopLength ?? 0
      return draw(chain, asLoop: true)
        + (length > chain.count ? ["   the loop has \(length.counting("link"))"] : [])
    }
    guard chain.count > 1 || chain.first?.shortHolder != target || chain.first?.via != "" else {
      return []
    }
    return draw(chain, asLoop: false) + ["   └─▶ " + styled(target, .strong)]
  }
}
