/// A place in the user's source, in twelve bytes, since every cell has one.
///
/// Sharing it is safe: it points at a string literal.
@usableFromInline
struct Origin: @unchecked Sendable {
  @usableFromInline static var unknown: Origin { Origin(text: nil, line: 0) }

  private let text: UnsafePointer<UInt8>?
  let line: UInt32

  var isKnown: Bool { text != nil }
  var file: String? { text.map(String.init(cString:)) }
}

extension Origin {
  @usableFromInline init(file: StaticString, line: UInt) {
    self.init(
      text: file.hasPointerRepresentation ? file.utf8Start : nil, line: UInt32(clamping: line))
  }
}
