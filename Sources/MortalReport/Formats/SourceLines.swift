/// The lines of the files that a report mentions. Each file is read once.
package struct SourceLines {
  /// A snapshot can name any path, and only source belongs in a report.
  private static let endings = [
    ".swift", ".m", ".mm", ".h", ".c", ".cc", ".cpp", ".xib", ".storyboard",
  ]

  private let read: (String) -> [UInt8]?
  private var files: [String: [ArraySlice<UInt8>]] = [:]

  /// - Parameter read: Gives the contents of a file, or `nil` if it cannot be had.
  package init(read: @escaping (_ path: String) -> [UInt8]?) { self.read = read }

  /// A line, counted from 1.
  mutating func line(_ number: Int, of file: String) -> String? {
    bytes(ofLine: number, of: file).map { String(decoding: $0, as: UTF8.self) }
  }

  /// A location's column in UTF-16 code units, as editors and browsers count it.
  mutating func column(of location: SourceLocation) -> Int? {
    guard let column = location.column, column > 0 else { return nil }
    guard let line = bytes(ofLine: location.line, of: location.file) else { return column }
    return String(decoding: line.prefix(column - 1), as: UTF8.self).utf16.count + 1
  }

  private mutating func bytes(ofLine number: Int, of file: String) -> ArraySlice<UInt8>? {
    let lines = files[file] ?? lines(of: file)
    files[file] = lines
    return number > 0 && number <= lines.count ? lines[number - 1] : nil
  }

  private func lines(of file: String) -> [ArraySlice<UInt8>] {
    guard Self.endings.contains(where: file.hasSuffix), let bytes = read(file) else { return [] }
    let lineFeed = UInt8(ascii: "\n")
    let carriageReturn = UInt8(ascii: "\r")
    let separator = bytes.contains(lineFeed) ? lineFeed : carriageReturn
    return bytes.dropLast(bytes.last == separator ? 1 : 0)
      .split(separator: separator, omittingEmptySubsequences: false)
      .map { $0.dropLast($0.last == carriageReturn ? 1 : 0) }
  }
}
