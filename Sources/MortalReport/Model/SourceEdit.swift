/// One replacement in a source file. A finding's edits, made together, mend it.
package struct SourceEdit: Hashable, Sendable {
  package let start: SourceLocation
  /// Where the replaced text ends. For an insertion, it is the same as the start.
  package let end: SourceLocation
  /// The same range, as offsets in the file.
  package let bytes: Range<Int>
  package let text: String

  package init(start: SourceLocation, end: SourceLocation, bytes: Range<Int>, text: String) {
    self.start = start
    self.end = end
    self.bytes = bytes
    self.text = text
  }

  /// Whether the two touch, so that the result would depend on which is made first.
  package func conflicts(with other: SourceEdit) -> Bool {
    bytes.lowerBound <= other.bytes.upperBound && other.bytes.lowerBound <= bytes.upperBound
  }

  /// Makes some edits of one file. Two at the same place are made in the order given.
  package static func apply(_ edits: [SourceEdit], to original: [UInt8]) -> [UInt8] {
    var edited: [UInt8] = []
    var copied = 0
    for edit in edits.sorted(by: { $0.bytes.lowerBound < $1.bytes.lowerBound }) {
      edited += original[copied..<edit.bytes.lowerBound]
      edited += edit.text.utf8
      copied = edit.bytes.upperBound
    }
    return edited + original[copied...]
  }
}
