import MortalReport

/// Knows how to write repairs in one language.
protocol SourceEditor {
  /// The changes for a repair. Throws if the syntax shows that the result might be wrong.
  ///
  /// - Parameter offset: Where the closure or the name that is to be repaired begins.
  func changes(for repair: Repair.Kind, at offset: Int) throws(Obstacle) -> [TextChange]
}

/// Turns repairs into the smallest edits of one file, and so keeps its formatting.
struct EditPlanner {
  private static let byteOrderMark = Array("\u{feff}".utf8)

  private let editor: any SourceEditor
  private let lines: FactBuilder
  /// How many bytes come before the code. Positions do not count a byte-order mark.
  private let codeStart: Int

  /// - Parameter bytes: A file that has been parsed before, with no error.
  init(bytes: [UInt8], isObjectiveC: Bool) {
    codeStart = bytes.starts(with: Self.byteOrderMark) ? Self.byteOrderMark.count : 0
    let code = Array(bytes.dropFirst(codeStart))
    editor = isObjectiveC ? ObjectiveCEditor(code: code) : SwiftEditor(code: code)
    lines = FactBuilder(source: code)
  }

  func edits(for repair: Repair) throws(Obstacle) -> [SourceEdit] {
    let place = repair.location
    let position = Position(line: Int32(place.line), column: Int32(place.column ?? 1))
    guard let offset = lines.offset(of: position) else { throw .file }
    return try editor.changes(for: repair.kind, at: offset).map { edit(for: $0, in: place.file) }
  }

  private func edit(for change: TextChange, in file: String) -> SourceEdit {
    func location(_ offset: Int) -> SourceLocation {
      let position = lines.position(at: offset)
      return SourceLocation(file: file, line: Int(position.line), column: Int(position.column))
    }
    let range = change.range
    return SourceEdit(
      start: location(range.lowerBound), end: location(range.upperBound),
      bytes: (codeStart + range.lowerBound)..<(codeStart + range.upperBound), text: change.text)
  }
}
