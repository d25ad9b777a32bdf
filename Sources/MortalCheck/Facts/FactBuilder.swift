/// Collects the facts of one file, in either language.
final class FactBuilder {
  /// How deeply statements, expressions and declarations may nest.
  static let depthLimit = 1000

  /// A longer string literal is not taken for the name of a nib or a scene.
  static let textLimit = 100

  private static let ignoreMarker = "mortal:ignore"
  /// How many bytes before and after a marker are read, so that a huge line stays cheap.
  private static let contextBefore = 1000
  private static let contextAfter = 200

  private static let lineFeed = UInt8(ascii: "\n")
  private static let carriageReturn = UInt8(ascii: "\r")

  var facts = FileFacts()

  private var spelledNames: Set<Name> = []
  /// The offset at which each line begins.
  private var lineStarts = [0]
  private var depth = 0

  /// Finds the lines and the `mortal:ignore` comments of some UTF-8.
  init(source: [UInt8]) {
    let marker = Array(Self.ignoreMarker.utf8)
    let colon = UInt8(ascii: ":")
    let bytesBeforeColon = "mortal".utf8.count
    var markerOffsets: [Int] = []
    for offset in source.indices {
      switch source[offset] {
      case Self.lineFeed:
        lineStarts.append(offset + 1)
      case Self.carriageReturn:
        let endsLineAlone = offset + 1 < source.count && source[offset + 1] != Self.lineFeed
        if endsLineAlone { lineStarts.append(offset + 1) }
      case colon where offset > bytesBeforeColon:
        let start = offset - bytesBeforeColon
        if source[start] == marker[0], source[start...].starts(with: marker) {
          markerOffsets.append(start)
        }
      default:
        break
      }
    }
    let lastLineIsEmpty = lineStarts.last == source.count
    facts.header.lines = Int32(lastLineIsEmpty ? lineStarts.count - 1 : lineStarts.count)
    for offset in markerOffsets { addIgnoreComment(at: offset, in: source) }
  }

  /// Returns the name for some text, and records its spelling.
  func name(_ text: String) -> Name {
    let name = Name(text)
    if spelledNames.insert(name).inserted {
      facts.spellings += text.utf8
      facts.spellings.append(0)
    }
    return name
  }

  /// Records a string that may name a nib or a scene.
  func noteText(_ text: String) {
    if text.utf8.count <= Self.textLimit { facts.texts.append(Name(text)) }
  }

  func position(at offset: Int) -> Position {
    var low = 0
    var high = lineStarts.count
    while high - low > 1 {
      let middle = (low + high) / 2
      if lineStarts[middle] <= offset {
        low = middle
      } else {
        high = middle
      }
    }
    return Position(line: Int32(low + 1), column: Int32(offset - lineStarts[low] + 1))
  }

  /// The offset of a position, or `nil` if the source has no such line.
  func offset(of position: Position) -> Int? {
    let line = Int(position.line) - 1
    return lineStarts.indices.contains(line) ? lineStarts[line] + Int(position.column) - 1 : nil
  }

  /// Goes one level deeper, and returns `true`. The caller must then call ``ascend()``.
  ///
  /// At ``depthLimit`` it marks the file as damaged instead, and returns `false`.
  func descend(at offset: @autoclosure () -> Int) -> Bool {
    guard depth < Self.depthLimit else {
      if facts.header.damage == nil {
        facts.header.damage = .nesting(line: position(at: offset()).line)
      }
      return false
    }
    depth += 1
    return true
  }

  func ascend() { depth -= 1 }

  /// A comment after code applies to its own line. A comment alone on a line applies to the next.
  private func addIgnoreComment(at offset: Int, in source: [UInt8]) {
    let line = position(at: offset).line
    let lineStart = lineStarts[Int(line) - 1]
    let bytesBefore = source[lineStart..<offset].suffix(Self.contextBefore)
    let bytesAfter = source[offset...].prefix(Self.contextAfter).prefix {
      $0 != Self.lineFeed && $0 != Self.carriageReturn
    }
    let wordsBefore = String(decoding: bytesBefore, as: UTF8.self).words
    let wordsAfter = String(decoding: bytesAfter, as: UTF8.self).words
    guard wordsAfter.first == Self.ignoreMarker, let opener = wordsBefore.last,
      opener.hasSuffix("//") || opener.hasSuffix("/*")
    else { return }

    let isAlone = wordsBefore.count == 1 && opener.allSatisfy { $0 == "/" || $0 == "*" }
    let targetLine = isAlone ? line + 1 : line
    let rules = Self.ruleNames(in: wordsAfter.dropFirst()).map(name)
    for rule in rules.isEmpty ? [name("")] : rules {
      facts.ignoreComments.append(IgnoreComment(line: targetLine, rule: rule))
    }
  }

  /// Every rule's name has a hyphen, so the first word without a hyphen begins the reason.
  private static func ruleNames(in words: ArraySlice<String>) -> [String] {
    let items = words.flatMap { $0.split(separator: ",") }
    let names = items.map { item in String(item.prefix { $0.isLetter || $0 == "-" }) }
    return Array(names.prefix { $0.first?.isLetter == true && $0.contains("-") })
  }
}
