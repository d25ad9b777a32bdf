import MortalGraph
import MortalHeapGraph
import MortalReport
import MortalSystem

/// Finds raw memory that nothing points at, and groups it by where it was allocated, or else by
/// size.
///
/// A library may keep a pointer in a form that cannot be seen, and optimised code drops one that it
/// will not use again. So it is only suspect, unless one place has lost many blocks.
struct LostMemoryRule {
  /// The line that allocated some blocks.
  struct Place: Hashable {
    let frame: Allocation.Frame
    /// What that line called to get them.
    let callee: String?
    /// Whether the blocks were the program's to free, and not the toolchain's.
    let isProgramsToFree: Bool

    /// Fingerprints are made from these.
    var names: [String] { ["allocated", frame.function] }
  }

  /// A lost block, and then the lost blocks that it leads to.
  private typealias Group = [Node]

  /// A C library or the runtime may lose a few small blocks once, as it starts.
  private static let fewestBlocks = 32
  private static let leastBytes = 64 << 10
  /// Fewer samples than this may be chance.
  private static let fewestSamples = 8
  /// A size has a finding of its own if one lost block, or one lost byte, in this many is of it.
  private static let rarest = 20

  private let heap: HeapGraph
  private let lost: [Node]
  private var tree: SearchTree
  private var names: StackNames?

  /// - Parameter stackNames: Names the stacks of some blocks, if any were recorded.
  static func paths(in leaked: LeakedGraph, stackNames: ([Node]) -> StackNames?) -> [RetainPath] {
    let heap = leaked.heap
    guard heap.hasRoles, heap.rootQuality.showsAllWork else { return [] }
    // A block that was never written may still begin as the task's frames did that had it before.
    let isPlain = heap.types.map { $0 == .raw || $0.role == .frames }
    let lost = leaked.ownership.inUse.complement.filter {
      isPlain[heap.typeIndex(of: $0)] && heap[$0].bytes > 0 && !leaked.contains($0)
    }
    guard isWorthReporting(lost, in: heap) || lost.contains(where: { heap.allocations?[$0] != nil })
    else { return [] }

    var rule = LostMemoryRule(heap: heap, lost: lost, tree: SearchTree(graph: heap.links))
    LostBlocks.add(lost, to: &rule.tree, in: heap)
    let groups = Array(rule.tree.nodesByStart.values)
    rule.names = stackNames(groups.map { $0[0] })
    let places = rule.names.map { rule.places(of: groups, given: $0) } ?? [:]
    return Dictionary(grouping: groups) { places[$0[0]] }.flatMap { place, groups in
      place.map { rule.paths(for: groups, lostAt: $0) } ?? rule.pathsBySize(for: groups)
    }
  }

  // MARK: By place

  /// The place of the first block of each group, where that is known.
  private func places(of groups: [Group], given names: StackNames) -> [Node: Place] {
    var placeOfStack: [Int: Place?] = [:]
    var places: [Node: Place] = [:]
    var placesOfSize: [Int: Set<Place?>] = [:]
    for first in groups.map({ $0[0] }) {
      guard let record = heap.allocations?[first] else { continue }
      let place = placeOfStack[record.stack] ?? Self.place(of: record.stack, given: names)
      placeOfStack[record.stack] = place
      places[first] = place
      if record.weight != nil { placesOfSize[heap[first].bytes, default: []].insert(place) }
    }
    // Most blocks are no sample. They go with the samples of their size if those all agree.
    for first in groups.map({ $0[0] }) where heap.allocations?.samples.isEmpty == false {
      guard let rivals = placesOfSize[heap[first].bytes] else { continue }
      places[first] = rivals.count == 1 ? rivals.first ?? nil : nil
    }
    return places
  }

  private static func place(of position: Int, given names: StackNames) -> Place? {
    guard !names.isAnybodys(position) else { return nil }
    let stack = names.stack(position)
    return stack.lead.map {
      Place(
        frame: stack.frames[$0], callee: stack.callee,
        isProgramsToFree: names.isProgramsToFree(position))
    }
  }

  private func paths(for groups: [Group], lostAt place: Place) -> [RetainPath] {
    let records = groups.compactMap { heap.allocations?[$0[0]] }
    let isExact = records.allSatisfy { $0.weight == nil }
    // Where no pointer can have been dropped, even one block that the program lost is worth a look.
    // A test has returned by now, so it keeps none.
    let isSettled =
      heap.rootQuality == .complete
      || Set(records.map(\.stack)).allSatisfy { names?.test(behind: $0) != nil }
    let isClear = isExact && place.isProgramsToFree && isSettled
    let isTooSmall = !isClear && !Self.isWorthReporting(Array(groups.joined()), in: heap)
    if isTooSmall, !isExact || !place.isProgramsToFree { return [] }

    var path = path(for: groups)
    path.isOnlyCounted = isTooSmall
    path.lostAt = place
    if place.isProgramsToFree, groups.count >= Self.fewestBlocks,
      records.count >= Self.fewestSamples
    {
      path.confidence = .probable
      path.doubt = nil
    }
    return [path]
  }

  // MARK: By size

  private func pathsBySize(for groups: [Group]) -> [RetainPath] {
    let bySize = Dictionary(grouping: groups) { heap[$0[0]].bytes }
    let total = Self.bytes(of: lost, in: heap)
    // Lost strings have many sizes and one cause, so the sizes that are rare make one finding.
    let byCause = Dictionary(grouping: bySize) { size, groups -> Int? in
      let blocks = Array(groups.joined())
      let isCommon =
        blocks.count * Self.rarest >= lost.count
        || Self.bytes(of: blocks, in: heap) * Self.rarest >= total
      return isCommon && Self.isWorthReporting(blocks, in: heap) ? size : nil
    }
    return byCause.values.map { path(for: $0.flatMap(\.value)) }.filter {
      Self.isWorthReporting($0.retained, in: heap)
    }
  }

  private func path(for groups: [Group]) -> RetainPath {
    let firsts = groups.map { $0[0] }
    var path = RetainPath(
      .lostMemory, .suspect, to: firsts.min() ?? 0, in: tree, count: groups.count,
      retained: Array(groups.joined()))
    path.lostSizes = Dictionary(firsts.map { (heap[$0].bytes, 1) }, uniquingKeysWith: +)
    path.doubt = "a pointer to it may be disguised, or the optimiser may have dropped one"
    return path
  }

  private static func isWorthReporting(_ blocks: [Node], in heap: HeapGraph) -> Bool {
    blocks.count >= fewestBlocks || bytes(of: blocks, in: heap) >= leastBytes
  }

  private static func bytes(of blocks: [Node], in heap: HeapGraph) -> Int {
    blocks.reduce(0) { $0 + heap[$1].bytes }
  }
}
