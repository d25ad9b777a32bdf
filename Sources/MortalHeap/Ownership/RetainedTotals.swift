import MortalGraph
import MortalHeapGraph

/// Adds up what each leak keeps alive, without walking what several share once for each.
///
/// The groups that the same leaks reach form a *region*. If 800 leaks all hold one large object,
/// there are 801 regions, and a leak's total is the sum of two.
struct RetainedTotals {
  private struct Region {
    var tally = Tally()
    var reaches: [Int] = []
  }

  /// The first are the leaks' own, in their order.
  private var regions: [Region]

  /// - Parameter leaks: The groups of each leak.
  init(of leaks: [[Int]], in leaked: LeakedGraph) {
    regions = leaks.map { _ in Region() }
    var holders = [[Int]](repeating: [], count: leaked.groups.count)
    for (region, groups) in leaks.enumerated() {
      for group in groups { holders[group].append(region) }
    }
    var regionOfHolders: [[Int]: Int] = [:]
    // A group comes after all that it reaches, so going backwards meets its holders first.
    for group in holders.indices.reversed() where !holders[group].isEmpty {
      let region =
        holders[group].count == 1
        ? holders[group][0] : region(heldBy: Set(holders[group]).sorted(), known: &regionOfHolders)
      let alone = holders[group].count == 1 ? holders[group] : [region]
      for member in leaked.groups.members(of: group) {
        regions[region].tally.add(leaked.heapNode(member), in: leaked.heap)
        for edge in leaked.links.edges(from: member) {
          let held = leaked.groups.component(of: leaked.links.target(of: edge))
          if holders[held].isEmpty {
            // Most groups have one holder, and sharing its array saves an allocation for each.
            holders[held] = alone
          } else if held != group, holders[held].last != region {
            holders[held].append(region)
          }
        }
      }
    }
  }

  private mutating func region(heldBy holders: [Int], known: inout [[Int]: Int]) -> Int {
    if holders.count == 1 { return holders[0] }
    if let region = known[holders] { return region }
    let region = regions.count
    regions.append(Region())
    for holder in holders { regions[holder].reaches.append(region) }
    known[holders] = region
    return region
  }

  /// All that the leaks at some positions keep.
  func tally(of leaks: [Int]) -> Tally {
    var total = Tally()
    var seen = Set(leaks)
    var waiting = leaks
    while let region = waiting.popLast() {
      total.add(regions[region].tally)
      waiting += regions[region].reaches.filter { seen.insert($0).inserted }
    }
    return total
  }
}

/// How many blocks there are of each type, and their size.
struct Tally {
  private(set) var byType: [UInt32: (count: Int, bytes: Int)] = [:]
  private(set) var byStack = StackTally()

  mutating func add(_ node: Node, in heap: HeapGraph) {
    let entry = heap[node]
    if entry.bytes > 0 { add(entry.type, count: 1, bytes: entry.bytes) }
    if heap.allocations != nil { byStack.add(node, in: heap) }
  }

  mutating func add(_ other: Tally) {
    for (type, sum) in other.byType { add(type, count: sum.count, bytes: sum.bytes) }
    byStack.add(other.byStack)
  }

  private mutating func add(_ type: UInt32, count: Int, bytes: Int) {
    let sum = byType[type] ?? (0, 0)
    byType[type] = (sum.count + count, sum.bytes + bytes)
  }
}
