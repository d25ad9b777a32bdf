import MortalSystem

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

  /// Names the few types whose last words contain `name` or are near it, whatever their case.
  static func sentence(forType name: String, among types: [String]) -> String {
    func plain(_ text: String) -> String {
      String(text.prefix { $0 != "<" }.split(separator: ".").last ?? "").lowercased()
    }
    let wanted = plain(name)
    let scored = types.map { (distance: distance(wanted, plain($0)), type: $0) }
    let near = scored.filter {
      $0.distance <= max(1, wanted.count / 3) || wanted.count > 2 && plain($0.type).contains(wanted)
    }
    let names = near.sorted(by: <).prefix(4).map { "'\($0.type)'" }
    return names.isEmpty ? "" : " Did you mean \(names.joined(separator: " or "))?"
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
