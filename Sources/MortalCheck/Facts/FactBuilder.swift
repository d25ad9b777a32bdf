/// Collects the facts of one file, in either language.
final class FactBuilder {
  /// How deeply statements, expressions and declarations may nest.
  static let depthLimit = 1000

  var facts = FileFacts()

  private var spelled: Set<Name> = []
  private var lineStarts = [0]
  private var depth = 0

  init(source: [UInt8]) {
    let (lineFeed, carriageReturn, colon): (UInt8, UInt8, UInt8) = (10, 13, 58)
    let marker = Array("mortal:".utf8)
    var markers: [Int] = []
    for offset in source.indices {
      let byte = source[offset]
      if byte == lineFeed {
        lineStarts.append(offset + 1)
      } else if byte == carriageReturn, offset + 1 < source.count, source[offset + 1] != lineFeed {
        lineStarts.append(offset + 1)
      } else if byte == colon, offset >= marker.count, source[offset - 1] == marker[5],
        source[(offset - 6)...].starts(with: marker)
      {
        markers.append(offset - 6)
      }
    }
    facts.header.lines = Int32(lineStarts.count - (lineStarts.last == source.count ? 1 : 0))
    for offset in markers { readSilencer(at: offset, in: source) }
  }

  func name(_ text: String) -> Name {
    let name = Name(text)
    if spelled.insert(name).inserted {
      facts.spellings += text.utf8
      facts.spellings.append(0)
    }
    return name
  }

  func position(at offset: Int) -> Position {
    var (low, high) = (0, lineStarts.count)
    while high - low > 1 {
      let middle = (low + high) / 2
      if lineStarts[middle] <= offset { low = middle } else { high = middle }
    }
    return Position(line: Int32(low + 1), column: Int32(offset - lineStarts[low] + 1))
  }

  /// Goes one level deeper, or notes that the file nests too deeply. ``ascend()`` undoes success.
  func descend(at offset: @autoclosure () -> Int) -> Bool {
    guard depth < Self.depthLimit else {
      facts.header.damage = facts.header.damage ?? .nesting(line: position(at: offset()).line)
      return false
    }
    depth += 1
    return true
  }

  func ascend() { depth -= 1 }

  /// A comment applies to its own line if code comes before it, and otherwise to the next.
  private func readSilencer(at offset: Int, in source: [UInt8]) {
    let line = position(at: offset).line
    let before = source[lineStarts[Int(line) - 1]..<offset].suffix(1000)
    let after = source[offset...].prefix(200).prefix { $0 != 10 && $0 != 13 }
    let leading = String(decoding: before, as: UTF8.self).words
    let words = String(decoding: after, as: UTF8.self).words
    guard words.first == "mortal:ignore", let opener = leading.last,
      opener.hasSuffix("//") || opener.hasSuffix("/*")
    else { return }
    let isAlone = leading.count == 1 && opener.allSatisfy { $0 == "/" || $0 == "*" }
    let listed = words.dropFirst().flatMap { $0.split(separator: ",") }
    let rules = listed.map { String($0.prefix { $0.isLetter || $0 == "-" }) }
      .prefix { $0.first?.isLetter == true && $0.contains("-") }
    for rule in rules.isEmpty ? [""] : rules {
      facts.silencers.append(Silencer(line: isAlone ? line + 1 : line, rule: name(rule)))
    }
  }
}
