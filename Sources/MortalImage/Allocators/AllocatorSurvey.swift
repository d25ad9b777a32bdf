/// What all of the allocators in a process say about it.
package struct AllocatorSurvey: Sendable {
  package var heap = HeapWalk()
  /// The image that replaces `malloc` with one whose records could not be read.
  package private(set) var unknownAllocator: String?

  package init(of process: FrozenProcess) {
    let replacements = Self.imagesThatReplaceMalloc(in: process)
    for image in replacements {
      let isKnown = add(JemallocAllocator(image: image), in: process)
      if !isKnown, unknownAllocator == nil { unknownAllocator = image.name }
    }
    // A replacement may be a wrapper that hands some or all requests on to glibc.
    let usesGlibc = add(GlibcAllocator(), in: process)
    if !usesGlibc, replacements.isEmpty {
      unknownAllocator = process.images.first(where: \.isLibc)?.name ?? "its C library"
    }
  }

  /// Whether every live block is known.
  package var isWhole: Bool { unknownAllocator == nil && !heap.isDamaged }

  private static func imagesThatReplaceMalloc(in process: FrozenProcess) -> [LoadedImage] {
    let wrappers = process.agents.filter(\.wrapsMalloc).map(\.image.range)
    let exporters = process.images.filter {
      !$0.isLibc && !$0.isLoader && !wrappers.contains($0.range)
        && $0.export(named: "malloc") != nil
    }
    // A static runtime that asks no library for `malloc` has been linked with a hidden one.
    let swiftImages = process.images.filter { $0.isSwift || $0.isSwiftRuntime }
    let isHidden = !swiftImages.contains {
      $0.isSwiftRuntime || $0.imports("malloc") || wrappers.contains($0.range)
    }
    return exporters.isEmpty && isHidden ? Array(swiftImages.prefix(1)) : exporters
  }

  /// Returns whether the allocator recognised a heap.
  private mutating func add(_ allocator: some Allocator, in process: FrozenProcess) -> Bool {
    var allocator = allocator
    guard let walk = allocator.walk(process, outside: heap.walked) else { return false }
    if heap.walked.isEmpty { heap = walk } else { heap.merge(walk) }
    return true
  }
}
