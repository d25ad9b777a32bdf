import MortalReport

/// A change to the source that mends a finding, before it is turned into edits of the text.
struct Repair: Sendable {
  struct Capture: Sendable {
    let name: String
    /// Whether the closure uses it, and does not just pass it on to an inner `[weak …]`.
    let isUsed: Bool
  }

  enum Kind: Sendable {
    /// Has the closure that begins here capture some variables weakly.
    case captureWeakly([Capture], isKnownVoid: Bool)
    /// Calls the method that is named here from a closure that captures `self` weakly.
    case wrapMethod(labels: [String])
    /// Makes the property that is named here weak.
    case declareWeak
    case declareStrong
  }

  let location: SourceLocation
  let kind: Kind

  init(at location: SourceLocation, _ kind: Kind) {
    self.location = location
    self.kind = kind
  }
}

/// Some text to put in the place of some bytes.
struct TextChange {
  let range: Range<Int>
  let text: String

  static func insert(_ text: String, at offset: Int) -> TextChange {
    TextChange(range: offset..<offset, text: text)
  }
}
