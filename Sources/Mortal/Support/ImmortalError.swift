/// What awaiting an immortal future or token throws, instead of waiting for ever.
public struct ImmortalError: Error, Hashable, CustomStringConvertible {
  /// The file that made the promise or source which was never used, if there was one.
  public let fileID: String?
  /// The line that made it.
  public let line: Int?

  init(_ origin: Origin) {
    fileID = origin.file
    line = origin.isKnown ? Int(origin.line) : nil
  }

  /// Says where the promise or source was made.
  public var description: String {
    guard let fileID, let line else { return "this will never complete, since it is immortal" }
    return "this will never complete: the promise or source made at \(fileID):\(line) "
      + "was released unused, or waits for itself"
  }
}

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
