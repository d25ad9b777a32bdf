import MortalProcess

/// Where an image's code makes closures: the instructions that take the address of their functions.
///
/// The optimiser merges closures that compile to equal code. That leaves a closure with no line, or
/// with another's name and line. The place where it was made still tells which one it is.
struct CreationSites {
  /// A context is allocated this shortly before its function's address is stored.
  private static let allocationDistance: UInt = 512
  private static let limit = 64

  private var references: [Address: [Address]] = [:]

  /// Finds each x86-64 `lea` that yields the function or the context metadata of one of `closures`.
  init(of closures: [ClosureSite], in image: LoadedImage, memory: FrozenMemory) {
    let wanted = Set(closures.flatMap { [$0.function, $0.contextMetadata] })
    for range in image.codeRanges {
      guard let code = memory.bytes(at: range.lowerBound, count: range.count) else { continue }
      var offset = 1
      while offset + 6 <= code.count {
        defer { offset += 1 }
        guard code[offset] == 0x8d, code[offset + 1] & 0xc7 == 0x05,
          code[offset - 1] & 0xfb == 0x48,
          let distance = code.value(Int32.self, at: offset + 2)
        else { continue }
        let target = range.lowerBound.offset(by: offset + 6 + Int(distance))
        if wanted.contains(target) {
          references[target, default: []].append(range.lowerBound.offset(by: offset - 1))
        }
      }
    }
  }

  /// The instructions that may have made a closure.
  ///
  /// The one that allocates its context is charged to the closure's own line. The one that takes
  /// its function is charged to whatever stores that, so it serves only where there is no other.
  func addresses(of closure: ClosureSite, hasOwnContext: Bool) -> [Address] {
    let uses = references[closure.function] ?? []
    let allocations = (hasOwnContext ? references[closure.contextMetadata] : nil) ?? []
    let paired = allocations.filter { start in
      uses.contains { $0 &- start < Self.allocationDistance }
    }
    return Array(([paired, allocations, uses].first { !$0.isEmpty } ?? []).prefix(Self.limit))
  }
}
