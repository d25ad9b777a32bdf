import MortalHeapGraph
import MortalImage
import MortalSystem

/// Where an image's code makes closures: the instructions that take the address of their functions.
///
/// The optimiser merges closures that compile to equal code. That leaves a closure with no line, or
/// with another's name and line. The place where it was made still tells which one it is.
struct CreationSites {
  /// A context is allocated this shortly before its function's address is stored.
  private static let allocationDistance: UInt = 512
  private static let mostSites = 64

  /// The instructions that yield each address.
  private var references: [Address: [Address]] = [:]

  init(of closures: [CodeSite], in image: LoadedImage, of process: FrozenProcess) {
    let wanted = Set(closures.flatMap { [$0.function, $0.contextMetadata] })
    for range in image.codeRanges {
      guard let code = process.memory.bytes(at: range.lowerBound, count: range.count) else {
        continue
      }
      let found = process.architecture.instructions.references(
        to: wanted, in: code, at: range.lowerBound)
      for (instruction, target) in found { references[target, default: []].append(instruction) }
    }
  }

  /// The instructions that may have made a closure.
  ///
  /// The one that allocates its context is charged to the closure's own line. The one that takes
  /// its function is charged to whatever stores that, so it serves only where there is no other.
  func addresses(of closure: CodeSite, hasOwnContext: Bool) -> [Address] {
    let uses = references[closure.function, default: []]
    let allocations = hasOwnContext ? references[closure.contextMetadata, default: []] : []
    let paired = allocations.filter { start in
      uses.contains { $0 &- start < Self.allocationDistance }
    }
    let best = [paired, allocations, uses].first { !$0.isEmpty } ?? []
    return Array(best.prefix(Self.mostSites))
  }
}
