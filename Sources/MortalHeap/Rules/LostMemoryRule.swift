import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Finds raw memory that nothing points at, and groups it by size.
///
/// It is only suspect: a library may keep a pointer in a form that cannot be seen, and optimised
/// code drops one that it will not use again.
enum LostMemoryRule {
  /// A C library or the runtime may lose a few small blocks once, as it starts.
  private static let fewestBlocks = 32
  private static let leastBytes = 64 << 10
  /// A size has a finding of its own if one lost block, or one lost byte, in this many is of it.
  private static let rarest = 20

  static func paths(in leaked: LeakedGraph) -> [RetainPath] {
    let heap = leaked.heap
    guard heap.hasRoles, heap.rootQuality.showsAllWork else { return [] }
    let isPlain = heap.types.map { $0 == .raw }
    let lost = leaked.ownership.inUse.complement.filter {
      isPlain[heap.typeIndex(of: $0)] && heap[$0].bytes > 0 && !leaked.contains($0)
    }
    guard isWorthReporting(lost, in: heap) else { return [] }

    var tree = SearchTree(graph: heap.links)
    LostBlocks.add(lost, to: &tree, in: heap)
    let bySize = Dictionary(grouping: tree.nodesByStart.values) { heap[$0[0]].bytes }
    let total = bytes(of: lost, in: heap)
    // Lost strings have many sizes and one cause, so the sizes that are rare make one finding.
    let byCause = Dictionary(grouping: bySize) { size, groups -> Int? in
      let blocks = Array(groups.joined())
      let isCommon =
        blocks.count * rarest >= lost.count || bytes(of: blocks, in: heap) * rarest >= total
      return isCommon && isWorthReporting(blocks, in: heap) ? size : nil
    }
    return byCause.values.compactMap { sizes in
      let groups = sizes.flatMap(\.value)
      let retained = Array(groups.joined())
      guard isWorthReporting(retained, in: heap), let first = groups.map({ $0[0] }).min() else {
        return nil
      }
      var path = RetainPath(
        .lostMemory, .suspect, to: first, in: tree, count: groups.count, retained: retained)
      path.lostSizes = Dictionary(uniqueKeysWithValues: sizes.map { ($0.key, $0.value.count) })
      path.doubt = "a pointer to it may be disguised, or the optimiser may have dropped one"
      return path
    }
  }

  private static func isWorthReporting(_ blocks: [Node], in heap: HeapGraph) -> Bool {
    blocks.count >= fewestBlocks || bytes(of: blocks, in: heap) >= leastBytes
  }

  private static func bytes(of blocks: [Node], in heap: HeapGraph) -> Int {
    blocks.reduce(0) { $0 + heap[$1].bytes }
  }
}
