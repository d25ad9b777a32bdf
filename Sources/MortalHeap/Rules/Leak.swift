import MortalGraph
import MortalHeapGraph
import MortalReport

/// Equal leaks, as a rule found them and before they are put into words.
struct Leak {
  var rule: Rule
  var confidence: Confidence
  /// An object of the first of them.
  var example: Node
  /// The shortest loop of the first of them; empty if it is a single lost object.
  var loop: [Hop]
  /// If none of the user's objects is part of the cause, the way to one that it keeps, if any.
  var pathToUser: [Hop]
  /// The heads of the ``LeakedGraph`` that are leaked in this way.
  var groups: [Int]
  /// Why it is only suspect, if it is.
  var doubt: String?

  func doubted(because doubt: String) -> Leak {
    var leak = self
    leak.confidence = .suspect
    leak.doubt = doubt
    return leak
  }
}

/// Gathers leaks, and makes one of those that have the same types and links.
struct LeakCollector {
  private struct Key: Hashable {
    var confidence: Confidence
    var type: UInt32
    /// The type and the label of each hop, in one number.
    var steps: [UInt64]
  }

  private(set) var leaks: [Leak] = []

  private let rule: Rule
  private let heap: HeapGraph
  private var positions: [Key: Int] = [:]

  init(rule: Rule, heap: HeapGraph) {
    self.rule = rule
    self.heap = heap
  }

  mutating func add(
    group: Int, confidence: Confidence, example: Node, loop: [Hop], pathToUser: [Hop]
  ) {
    let steps = (loop + pathToUser).map {
      UInt64(heap[$0.source].type) << 32 | UInt64(heap.labelOfEdge[$0.edge])
    }
    let key = Key(confidence: confidence, type: heap[example].type, steps: steps)
    if let position = positions[key] { return leaks[position].groups.append(group) }
    positions[key] = leaks.count
    leaks.append(
      Leak(
        rule: rule, confidence: confidence, example: example, loop: loop, pathToUser: pathToUser,
        groups: [group]))
  }
}
