import MortalImage

/// A value that shows a part of some storage, and keeps the whole of it.
package enum SliceLayout: Sendable {
  case substring
  case arraySlice(stride: Int)
  /// A `Data` that is too long for its own two words, and shorter than 2 GB.
  case data
  /// SwiftNIO's.
  case byteBuffer

  /// Fails for any other type.
  init?(of declaration: Declaration, elementStride: () -> Int?) {
    switch declaration.qualifiedName {
    case "Swift.Substring": self = .substring
    case "NIOCore.ByteBuffer": self = .byteBuffer
    case "FoundationEssentials.Data.InlineSlice", "Foundation.Data.InlineSlice": self = .data
    case "Swift.ArraySlice":
      guard let stride = elementStride() else { return nil }
      self = .arraySlice(stride: stride)
    default: return nil
    }
  }

  /// The storage that a value refers to, and how many of its bytes the value shows.
  package func window(of value: UnsafeRawBufferPointer) -> (storage: Address, bytes: UInt) {
    func half(at offset: Int) -> UInt { UInt(value.value(UInt32.self, at: offset) ?? 0) }
    return switch self {
    // Two indices, whose positions are in their upper 48 bits, and then the string.
    case .substring:
      (value.word(at: 24).withoutTopByte, value.word(at: 8) >> 16 &- value.word(at: 0) >> 16)
    // The owner, a base address, the start, and the end with a flag in its lowest bit.
    case .arraySlice(let stride):
      (value.word(at: 0), (value.word(at: 24) >> 1 &- value.word(at: 16)) &* UInt(stride))
    // A range, and then the storage.
    case .data: (value.word(at: 8).withoutTopByte, half(at: 4) &- half(at: 0))
    // The storage, the reader's index and the writer's.
    case .byteBuffer: (value.word(at: 0), half(at: 12))
    }
  }
}
