import MortalGraph
import MortalHeapGraph

/// How many blocks each stack has allocated, among some nodes.
struct StackTally {
  struct Amount {
    var count = 0.0
    var bytes = 0.0
    var isEstimate = false
    var hasObjects = false

    fileprivate mutating func add(_ other: Amount) {
      count += other.count
      bytes += other.bytes
      isEstimate = isEstimate || other.isEstimate
      hasObjects = hasObjects || other.hasObjects
    }
  }

  /// By the position of the stack.
  private(set) var amounts: [Int: Amount] = [:]

  init() {}

  init(of nodes: some Sequence<Node>, in heap: HeapGraph) {
    guard heap.allocations != nil else { return }
    for node in nodes { add(node, in: heap) }
  }

  mutating func add(_ node: Node, in heap: HeapGraph) {
    guard let record = heap.allocations?[node], heap[node].bytes > 0 else { return }
    let count = Double(record.weight ?? 1000) / 1000
    amounts[record.stack, default: Amount()].add(
      Amount(
        count: count, bytes: count * Double(heap[node].bytes), isEstimate: record.weight != nil,
        hasObjects: heap[node].strongCount > 0 || heap.kind(of: node).isSwiftObject))
  }

  mutating func add(_ other: StackTally) {
    for (stack, amount) in other.amounts { amounts[stack, default: Amount()].add(amount) }
  }
}
