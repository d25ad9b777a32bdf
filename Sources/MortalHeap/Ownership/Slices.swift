import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Tells where small values, such as substrings, keep large storage.
struct Slices {
  struct Pinning {
    let shownBytes: Int
    let storageBytes: Int
  }

  /// With less than this in each, the storage is mostly its own overhead.
  private static let leastStorage = 512

  private let heap: HeapGraph
  /// The storage that only slices hold, with how much of it they show.
  private var shownBytes: [Node: Int] = [:]

  init(in heap: HeapGraph) {
    self.heap = heap
    for (storage, windows) in Dictionary(grouping: heap.use.windows, by: \.node)
    where windows.count >= heap[storage].strongCount {
      shownBytes[storage] = windows.reduce(0) { $0 + $1.bytes }
    }
  }

  /// `nil` unless most of the bytes of some nodes are storage, of which slices show under a
  /// quarter.
  func pinning(among nodes: [Node]) -> Pinning? {
    guard !shownBytes.isEmpty else { return nil }
    var shown = 0
    var storage = 0
    for node in nodes {
      guard let bytes = shownBytes[node], size(of: node) >= Self.leastStorage else { continue }
      shown += bytes
      storage += size(of: node)
    }
    let total = nodes.reduce(0) { $0 + heap[$1].bytes }
    return 2 * storage > total && 4 * shown < storage
      ? Pinning(shownBytes: shown, storageBytes: storage) : nil
  }

  private func size(of storage: Node) -> Int {
    let buffers =
      heap.type(of: storage).valueName == nil
      ? [] : heap.targets(of: storage).filter { heap.kind(of: $0) == .raw }
    return (buffers + [storage]).reduce(0) { $0 + heap[$1].bytes }
  }
}
