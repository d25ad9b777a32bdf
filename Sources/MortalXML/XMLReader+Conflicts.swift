extension XMLReader {
  private static let conflict = "there is a merge-conflict marker; resolve the conflict"

  /// Refuses the markers of a half-resolved conflict in the text that ends on `lastLine`.
  ///
  /// They are well-formed XML, so this is for a caller that knows that no text belongs there.
  package func refuseLeftoverMarker(above lastLine: Int) throws(XMLError) {
    guard passedText else { return }
    let lines = text.split(separator: 10, omittingEmptySubsequences: false)
    let marked = lines.firstIndex { line in
      ["=======", ">>>>>>>", "|||||||"].contains { line.starts(with: $0.utf8) }
    }
    if let marked { throw XMLError(line: lastLine - (lines.count - 1 - marked), Self.conflict) }
  }

  @inline(__always) func refuseConflictMarker() throws(XMLError) {
    if matches("<<<<<<<", at: position) { throw error(Self.conflict) }
  }
}
