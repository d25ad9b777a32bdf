extension String {
  /// The text that the bytes spell, or nil if they are not well-formed UTF-8.
  package init?(wellFormedUTF8 bytes: UnsafeBufferPointer<UInt8>) {
    // Whole files pass through here, and the standard library's check saves a pass over them.
    if #available(macOS 15, iOS 18, tvOS 18, watchOS 11, visionOS 2, *) {
      self.init(validating: bytes, as: UTF8.self)
    } else {
      self.init(decodingWithoutRepair: bytes)
    }
  }

  /// Decoding replaces what is ill-formed, so only well-formed bytes come back unchanged.
  package init?(decodingWithoutRepair bytes: UnsafeBufferPointer<UInt8>) {
    self.init(decoding: bytes, as: UTF8.self)
    guard utf8.elementsEqual(bytes) else { return nil }
  }
}

extension [UInt8] {
  package var isWellFormedUTF8: Bool {
    withUnsafeBufferPointer(String.init(wellFormedUTF8:)) != nil
  }
}
