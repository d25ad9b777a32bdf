import MortalGraph
import MortalHeapGraph
import MortalSystem

/// Names each node and edge of a heap, as a position in one table of strings.
struct ExportedNames {
  private struct EdgeKey: Hashable {
    let label: UInt32
    /// The closure whose context the edge leaves, which knows the names of its captures.
    let closure: UInt32
    let leadsToContext: Bool
  }

  private static let none = UInt32.max

  private(set) var strings: [String] = []

  private let heap: HeapGraph
  /// By label; `nil` for what the compiler made, and for what has no symbol.
  private let closures: [CodeDescription?]
  /// For each closure's context, the label of an edge that leads to it.
  private var closureOfNode: [UInt32]
  private var positions: [String: Int] = [:]
  private var typeNames: [Int] = []
  private var closureNames: [Int?] = []
  private var edgeNames: [EdgeKey: Int?] = [:]

  init(_ snapshot: HeapSnapshot) {
    let heap = snapshot.graph
    let described = snapshot.lookUpCode(heap.sites)
    self.heap = heap
    closures = heap.labels.map { label in
      guard let site = label.closure, let function = described[site]?.function else { return nil }
      return function.kind == .thunk ? nil : described[site]
    }
    closureOfNode = Array(repeating: Self.none, count: heap.links.nodeCount)
    let isClosure = closures.map { $0 != nil }
    for edge in 0..<heap.links.edgeCount where isClosure[Int(heap.labelOfEdge[edge])] {
      let target = heap.links.target(of: edge)
      if heap.kind(of: target) == .carrier { closureOfNode[Int(target)] = heap.labelOfEdge[edge] }
    }
    typeNames = heap.types.map {
      position(of: $0.kind == .raw ? $0.root?.title ?? $0.name : $0.name)
    }
    closureNames = closures.map { $0.map { position(of: $0.title) } }
  }

  mutating func position(of text: String) -> Int {
    if let known = positions[text] { return known }
    positions[text] = strings.count
    strings.append(text)
    return strings.count - 1
  }

  func name(of node: Node) -> Int {
    let closure = closureOfNode[Int(node)]
    return (closure == Self.none ? nil : closureNames[Int(closure)])
      ?? typeNames[Int(heap[node].type)]
  }

  /// The name of an edge, or `nil` if it is just an element of a collection.
  mutating func name(of hop: Hop) -> Int? {
    let key = EdgeKey(
      label: heap.labelOfEdge[hop.edge], closure: closureOfNode[Int(hop.source)],
      leadsToContext: closureOfNode[Int(heap.links.target(of: hop.edge))] != Self.none)
    if let known = edgeNames[key] { return known }
    let name = words(for: key).map { position(of: $0) }
    edgeNames.updateValue(name, forKey: key)
    return name
  }

  private func words(for key: EdgeKey) -> String? {
    let label = heap.labels[Int(key.label)]
    var words = label.field.text
    if let capture = label.field.capture {
      let closure = key.closure == Self.none ? nil : closures[Int(key.closure)]
      words = (closure?.name(of: capture) ?? "capture \(capture.index + 1)") + words
    }
    if words.first == "." { words.removeFirst() }
    if words.isEmpty { words = "holds" }
    // A closure that captures one object uses it as its context, and so has no node of its own.
    let nodeless = key.leadsToContext ? nil : closures[Int(key.label)]
    if let nodeless { words += " (\(nodeless.title))" }
    let isJustElement = label.field.isBareElement && label.field.capture == nil && nodeless == nil
    return switch label.strength {
    case .strong: isJustElement ? nil : words
    case .weak: words
    case .unowned: words + " (unowned)"
    case .unsafe: words + " (unsafe)"
    case .guessed: words + " (guessed)"
    }
  }
}
