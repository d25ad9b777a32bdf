/// Recognises the files that people pass by mistake, so that an error can name them.
package enum WrongFile {
  private static let signatures: [(start: [UInt8], explanation: String)] = [
    (
      Array("version https://git-lfs".utf8),
      "this is a Git LFS pointer, not the file itself; run 'git lfs pull'"
    ),
    (Array("<<<<<<<".utf8), "the file begins with a merge-conflict marker; resolve the conflict"),
    ([0x1f, 0x8b], "this is a gzip file; unpack it first"),
    (Array("PK\u{3}\u{4}".utf8), "this is a zip file; unpack it first"),
    (Array("SQLite format".utf8), "this is a SQLite database"),
    (Array("{".utf8), "this looks like JSON or an old-style text property list"),
    (Array("[".utf8), "this looks like JSON"),
  ]

  package static func explanation(for bytes: [UInt8]) -> String? {
    let text = bytes.dropFirst(bytes.starts(with: [0xef, 0xbb, 0xbf]) ? 3 : 0)
      .drop { [9, 10, 13, 32].contains($0) }
    if text.isEmpty { return "the file is empty" }
    return signatures.first { text.starts(with: $0.start) }?.explanation
  }
}
