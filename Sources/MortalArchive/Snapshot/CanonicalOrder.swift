/// Numbers the nodes of a snapshot, so that neither addresses nor hash seeds show in the bytes.
struct CanonicalOrder {
  private let snapshot: Snapshot
  /// The nodes in the order that they are written.
  private(set) var nodes: [Int] = []
  /// Each node's position in `nodes`.
  private(set) var ranks: [Int]

  init(_ snapshot: Snapshot) {
    self.snapshot = snapshot
    ranks = Array(repeating: .max, count: snapshot.nodes.count)
    guard case .reference(let root) = snapshot.root else { return }
    let colours = Colouring.colours(of: snapshot)
    var waiting = [root]
    while let number = waiting.popLast() {
      guard ranks[number] == .max else { continue }
      ranks[number] = nodes.count
      nodes.append(number)
      let node = snapshot.nodes[number]
      guard let stride = node.shape?.unorderedStride else {
        for position in node.members.reversed() {
          if let child = snapshot.node(at: position) { waiting.append(child) }
        }
        continue
      }
      // Members that have a rank come first, in its order. The others follow, by their colours.
      let entries = entries(of: node) { [ranks] in
        ranks[$0] == .max ? colours[$0] | 1 << 63 : UInt64(ranks[$0])
      }
      waiting += entries.flatMap { $0..<$0 + stride }.reversed().compactMap(snapshot.node)
    }
  }

  /// Where each entry of a set or a dictionary begins, in the order that they are written.
  func entries(of node: Snapshot.Node) -> [Int] { entries(of: node) { UInt64(ranks[$0]) } }

  private func entries(of node: Snapshot.Node, rank: (Int) -> UInt64) -> [Int] {
    let step = node.shape?.unorderedStride ?? 1
    return stride(from: node.members.lowerBound, to: node.members.upperBound, by: step).sorted {
      switch (snapshot.members[$0], snapshot.members[$1]) {
      case (.reference(let left), .reference(let right)): rank(left) < rank(right)
      case (.string(let left), .string(let right)): left.utf8.lexicographicallyPrecedes(right.utf8)
      case (.data(let left), .data(let right)): left.lexicographicallyPrecedes(right)
      case (.integer(let left), .integer(let right)): left < right
      case (.real(let left), .real(let right)): !right.isTotallyOrdered(belowOrEqualTo: left)
      case (let left, let right): left.signature < right.signature
      }
    }
  }
}
