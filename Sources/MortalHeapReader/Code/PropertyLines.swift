import MortalReport
import MortalSystem

/// Finds the lines of a class's properties in its source, since debug information has none for
/// them.
///
/// It only counts braces. A file that is missing, or that has changed since the build so that the
/// class is elsewhere, gives no lines.
struct PropertyLines {
  private static let largestFile = 16 << 20

  private var files: [String: [Substring]] = [:]

  /// - Parameter location: The class's declaration, or a line inside it.
  mutating func lines(inClass name: Substring, around location: SourceLocation) -> [String: Int] {
    if files[location.file] == nil { files[location.file] = Self.read(location.file) }
    return Self.lines(inClass: name, around: location.line, of: files[location.file] ?? [])
  }

  static func lines(inClass name: Substring, around line: Int, of source: [Substring]) -> [String:
    Int]
  {
    func declaresClass(_ index: Int) -> Bool {
      let words = words(of: code(in: source[index]))
      return zip(words, words.dropFirst()).contains {
        ($0 == "class" || $0 == "actor") && $1 == name
      }
    }
    guard let start = source.indices.prefix(line).last(where: declaresClass) else { return [:] }

    var lines: [String: Int] = [:]
    var depth = 0
    for index in start..<source.count {
      // The code between two braces has one depth.
      var rest = code(in: source[index])[...]
      while true {
        let piece = rest.prefix { $0 != "{" && $0 != "}" }
        let words = depth == 1 ? words(of: piece) : []
        for (keyword, name) in zip(words, words.dropFirst())
        where keyword == "var" || keyword == "let" {
          lines[String(name)] = lines[String(name)] ?? index + 1
        }
        guard let brace = rest.dropFirst(piece.count).first else { break }
        depth += brace == "{" ? 1 : -1
        if depth <= 0 { return index + 1 >= line ? lines : [:] }
        rest = rest.dropFirst(piece.count + 1)
      }
    }
    return [:]
  }

  /// A line without its string literals and its comment.
  private static func code(in line: Substring) -> Substring {
    let pieces = line.split(separator: "\"", omittingEmptySubsequences: false)
    let unquoted = stride(from: 0, to: pieces.count, by: 2).map { pieces[$0] }.joined(
      separator: " ")
    return unquoted[..<(unquoted.firstRange(of: "//")?.lowerBound ?? unquoted.endIndex)]
  }

  private static func words(of code: Substring) -> [Substring] {
    code.split { !$0.isLetter && !$0.isNumber && $0 != "_" }
  }

  private static func read(_ path: String) -> [Substring] {
    // A path in debug information can name anything, and opening a pipe would never end.
    guard let file = try? File(path: path, flags: O_RDONLY | O_NONBLOCK),
      let size = file.regularSize,
      size <= largestFile, let bytes = try? file.readAll()
    else { return [] }
    return String(decoding: bytes, as: UTF8.self).split(
      omittingEmptySubsequences: false, whereSeparator: \.isNewline)
  }
}
