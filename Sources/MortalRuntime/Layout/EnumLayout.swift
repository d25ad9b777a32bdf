import MortalSystem

/// How to tell which payload an enum holds.
package struct EnumLayout {
  package enum Selection: Equatable {
    case payload(Int)
    case noPayload
    case unknown
  }

  enum Discriminator {
    /// One payload. An empty case is one of its extra inhabitants, or else sets the bytes after it.
    case extraInhabitants(tagSize: Int)
    /// Several payloads, numbered by bits that none of them uses, or by bytes after them.
    case tag(TagBits)
  }

  package let payloads: [ValueLayout.Field]
  package let payloadSize: Int
  let discriminator: Discriminator

  package func selection(in value: UnsafeRawBufferPointer) -> Selection {
    switch discriminator {
    case .extraInhabitants(let tagSize):
      guard value.smallInteger(at: payloadSize, size: tagSize) == 0 else { return .noPayload }
      return payloads[0].layout.extraInhabitants.isPattern(in: value)
        .map { $0 ? .noPayload : .payload(0) } ?? .unknown
    case .tag(let bits):
      let tag = bits.read(from: value)
      return tag < payloads.count ? .payload(tag) : .noPayload
    }
  }

  /// The tag's bits that lie inside the payload, and must be cleared before it is read.
  package var bitsInPayload: ArraySlice<Int> {
    guard case .tag(let bits) = discriminator else { return [] }
    return bits.positions.prefix { $0 < 8 * payloadSize }
  }

  /// Whether its empty cases are just low addresses in its one payload, as in an optional reference
  /// or closure. A scanner passes over low addresses anyway, so it can treat the enum as the
  /// payload.
  package var isNullablePayload: Bool {
    guard case .extraInhabitants(tagSize: 0) = discriminator else { return false }
    let payload = payloads[0].layout
    switch payload.content {
    case .reference, .closure, .existential: return true
    default: return payloadSize == 8 && payload.extraInhabitants.areLowAddresses
    }
  }
}

extension ValueLayout {
  /// Lays out an enum as the compiler does.
  ///
  /// - Parameters:
  ///   - payloads: The cases that have a payload, in order.
  ///   - emptyCases: How many cases have none.
  ///   - spareBits: The bits that no payload uses, a byte at a time; `nil` for an enum that the
  ///     runtime lays out, which never uses them.
  static func enumeration(payloads: [Field], emptyCases: Int, spareBits: [UInt8]?) -> ValueLayout {
    switch payloads.count {
    case 0: withoutPayloads(cases: emptyCases)
    case 1: withOnePayload(payloads[0], emptyCases: emptyCases)
    default: withSeveralPayloads(payloads, emptyCases: emptyCases, spareBits: spareBits ?? [])
    }
  }

  private static func withoutPayloads(cases: Int) -> ValueLayout {
    let size = bytesNeeded(forBits: bitsNeeded(forValues: cases))
    let unused = ExtraInhabitants(
      count: size == 0 ? 0 : 1 << (8 * size) - cases, encoding: .integer(size: size, first: cases))
    return ValueLayout(
      size: size, alignment: max(size, 1), extraInhabitants: unused, content: .inert)
  }

  private static func withOnePayload(_ payload: Field, emptyCases: Int) -> ValueLayout {
    let inner = payload.layout
    let casesNeedingTag = max(0, emptyCases - inner.extraInhabitants.count)
    let tags = 1 + tagsNeeded(forEmptyCases: casesNeedingTag, payloadBits: 8 * inner.size)
    let tagSize = bytesNeeded(forBits: bitsNeeded(forValues: tags))
    let cases = EnumLayout(
      payloads: [payload], payloadSize: inner.size,
      discriminator: .extraInhabitants(tagSize: tagSize))
    return ValueLayout(
      size: inner.size + tagSize, alignment: inner.alignment,
      extraInhabitants: inner.extraInhabitants.dropping(emptyCases), content: .cases(cases))
  }

  private static func withSeveralPayloads(
    _ payloads: [Field], emptyCases: Int, spareBits: [UInt8]
  ) -> ValueLayout {
    let size = payloads.map(\.layout.size).max() ?? 0
    let bitCount = 8 * min(size, spareBits.count)
    let spare = (0..<bitCount).filter { (bit: Int) in
      let mask: UInt8 = 1 << (bit % 8)
      return spareBits[bit / 8] & mask != 0
    }
    let tags =
      payloads.count + tagsNeeded(forEmptyCases: emptyCases, payloadBits: 8 * size - spare.count)
    let tagBitCount = bitsNeeded(forValues: tags)

    // The tag takes the highest spare bits, and then bytes of its own after the payload.
    let extraSize = bytesNeeded(forBits: max(0, tagBitCount - spare.count))
    let extra = Array(8 * size..<8 * (size + extraSize))
    let tag = spare.suffix(tagBitCount) + extra
    // Extra inhabitants use every spare bit, with the tag's own as the least significant.
    let considered = Array(spare.prefix(32))
    let unused = max(0, considered.count - tagBitCount)
    let allBits = TagBits(Array(considered[unused...] + considered[..<unused]) + extra)

    let cases = EnumLayout(payloads: payloads, payloadSize: size, discriminator: .tag(TagBits(tag)))
    return ValueLayout(
      size: size + extraSize, alignment: payloads.map(\.layout.alignment).max() ?? 1,
      extraInhabitants: ExtraInhabitants(
        count: allBits.largestValue + 1 - tags, encoding: .tag(allBits)),
      content: .cases(cases))
  }

  /// Empty cases share a tag, and are told apart by the payload's bits.
  private static func tagsNeeded(forEmptyCases count: Int, payloadBits: Int) -> Int {
    let casesPerTag = 1 << min(payloadBits, 32)
    return (count + casesPerTag - 1) / casesPerTag
  }

  private static func bitsNeeded(forValues count: Int) -> Int {
    count <= 1 ? 0 : Int.bitWidth - (count - 1).leadingZeroBitCount
  }

  private static func bytesNeeded(forBits count: Int) -> Int {
    count <= 16 ? (count + 7) / 8 : 4
  }
}
