/// Finds what someone probably meant to type.
enum Suggestion {
  /// ` Did you mean 'x'?`, or nothing if no candidate is near.
  static func sentence(for word: String, among candidates: [String]) -> String {
    let scored = candidates.map { candidate in
      let isAbbreviation = word.count > 2 && candidate.hasPrefix(word)
      return (candidate, distance: isAbbreviation ? 1 : distance(word.lowercased(), candidate))
    }
    guard let (nearest, distance) = scored.min(by: { $0.distance < $1.distance }),
      distance <= max(2, nearest.count / 3)
    else { return "" }
    return " Did you mean '\(nearest)'?"
  }

  /// How many characters must be added, removed or replaced to turn one text into the other.
  private static func distance(_ first: String, _ second: String) -> Int {
    var row = Array(0...second.count)
    for (position, left) in first.enumerated() {
      var next = [position + 1]
      for (index, right) in second.enumerated() {
        next.append(min(row[index] + (left == right ? 0 : 1), row[index + 1] + 1, next[index] + 1))
      }
      row = next
    }
    return row[second.count]
  }
}
