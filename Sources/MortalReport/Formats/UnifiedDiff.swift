/// Writes the change to one file as `patch -p0` and `git apply -p0` read it.
package enum UnifiedDiff {
  private struct Line {
    let mark: Unicode.Scalar
    /// It includes its line feed, if it has one.
    let bytes: ArraySlice<UInt8>

    var isChanged: Bool { mark != " " }
  }

  /// How many unchanged lines are shown on each side of a change.
  private static let contextSize = 3
  private static let lineFeed = UInt8(ascii: "\n")

  package static func render(path: String, from old: [UInt8], to new: [UInt8]) -> [UInt8] {
    let lines = merge(lines(of: old), lines(of: new))
    let name = quoted(path)
    var diff = Array("--- \(name)\n+++ \(name)\n".utf8)
    var position = 0
    var oldNumber = 1
    var newNumber = 1
    for hunk in hunks(in: lines) {
      // The lines between two hunks are in both versions.
      oldNumber += hunk.lowerBound - position
      newNumber += hunk.lowerBound - position
      let oldCount = lines[hunk].count { $0.mark != "+" }
      let newCount = lines[hunk].count { $0.mark != "-" }
      diff += "@@ -\(oldNumber),\(oldCount) +\(newNumber),\(newCount) @@\n".utf8
      for line in lines[hunk] {
        diff += [UInt8(ascii: line.mark)] + line.bytes
        if line.bytes.last != lineFeed { diff += "\n\\ No newline at end of file\n".utf8 }
      }
      position = hunk.upperBound
      oldNumber += oldCount
      newNumber += newCount
    }
    return diff
  }

  /// Both readers take a name in C's quotes, with octal escapes.
  private static func quoted(_ path: String) -> String {
    let escaped = path.escaping("\"\\") { scalar in
      let digits = String(scalar).utf8.map { String(Int($0) + 0o1000, radix: 8).dropFirst() }
      return digits.map { "\\" + $0 }.joined()
    }
    return escaped == path && !path.contains(" ") ? path : "\"\(escaped)\""
  }

  private static func lines(of bytes: [UInt8]) -> [ArraySlice<UInt8>] {
    let parts = bytes.split(separator: lineFeed, omittingEmptySubsequences: false)
    let lines = parts.map { bytes[$0.startIndex..<min($0.endIndex + 1, bytes.count)] }
    return lines.filter { !$0.isEmpty }
  }

  /// The lines of both versions in one list, with each removed line before its replacement.
  private static func merge(_ old: [ArraySlice<UInt8>], _ new: [ArraySlice<UInt8>]) -> [Line] {
    var removed: Set<Int> = []
    var inserted: Set<Int> = []
    for change in new.difference(from: old) {
      switch change {
      case .remove(let offset, _, _): removed.insert(offset)
      case .insert(let offset, _, _): inserted.insert(offset)
      }
    }
    var lines: [Line] = []
    var oldIndex = 0
    var newIndex = 0
    while oldIndex < old.count || newIndex < new.count {
      if removed.contains(oldIndex) {
        lines.append(Line(mark: "-", bytes: old[oldIndex]))
        oldIndex += 1
      } else {
        let isInserted = inserted.contains(newIndex)
        lines.append(Line(mark: isInserted ? "+" : " ", bytes: new[newIndex]))
        newIndex += 1
        if !isInserted { oldIndex += 1 }
      }
    }
    return lines
  }

  private static func hunks(in lines: [Line]) -> [Range<Int>] {
    var hunks: [Range<Int>] = []
    for index in lines.indices where lines[index].isChanged {
      let around = (index - contextSize..<index + contextSize + 1).clamped(to: lines.indices)
      if let last = hunks.last, last.upperBound >= around.lowerBound {
        hunks[hunks.count - 1] = last.lowerBound..<around.upperBound
      } else {
        hunks.append(around)
      }
    }
    return hunks
  }
}
