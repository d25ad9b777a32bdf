/// What the first bytes of a file say about its kind.
extension [UInt8] {
  /// Whether these bytes could begin text that opens with `mark`, in any Unicode encoding.
  ///
  /// Bytes that are all space could, since the mark may come after them.
  package func mayOpen(with mark: Unicode.Scalar) -> Bool {
    let byteOrderMarks: Set<UInt8> = [0x00, 0xef, 0xbb, 0xbf, 0xfe, 0xff]
    let characters = drop(while: byteOrderMarks.contains).lazy.filter { $0 != 0 }
    guard let first = characters.first(where: { !" \t\r\n".utf8.contains($0) }) else {
      return !characters.isEmpty
    }
    return first == UInt8(ascii: mark)
  }

  /// Why a file has no contents to read, if it has none.
  ///
  /// A Git LFS pointer is named because nothing else hints at it: the same path opens on a machine
  /// that has fetched the file.
  package var reasonForNoContents: String? {
    if isEmpty { return "the file is empty" }
    guard starts(with: "version https://git-lfs".utf8) else { return nil }
    return "this is a Git LFS pointer, not the file itself; run 'git lfs pull'"
  }
}
