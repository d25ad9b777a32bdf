/// Tells apart the nodes in sets and dictionary keys by what they hold and by what holds them.
///
/// This is colour refinement: each round mixes into a node's colour the colours of its neighbours.
enum Colouring {
  /// Empty if no set or dictionary has two nodes to put in order.
  static func colours(of snapshot: Snapshot) -> [UInt64] {
    let rivals = snapshot.nodes.compactMap { node -> [Int]? in
      guard let step = node.shape?.unorderedStride else { return nil }
      let keys = stride(from: node.members.lowerBound, to: node.members.upperBound, by: step)
        .compactMap(snapshot.node)
      return keys.count > 1 ? keys : nil
    }
    guard !rivals.isEmpty else { return [] }

    let leaves = snapshot.members.map(\.digest)
    var colours = snapshot.nodes.map { hash($0.shape?.className.utf8 ?? "".utf8) }
    var classCount = 0
    // A long chain of equal objects could take as many rounds as it has links.
    for _ in 0..<max(32, 20_000_000 / (snapshot.members.count + 1)) {
      colours = refined(colours, leaves: leaves, in: snapshot)
      if rivals.allSatisfy({ Set($0.lazy.map { colours[$0] }).count == $0.count }) { break }
      let count = Set(colours).count
      if count == classCount { break }
      classCount = count
    }
    return colours
  }

  private static func refined(_ colours: [UInt64], leaves: [UInt64], in snapshot: Snapshot)
    -> [UInt64]
  {
    var next = colours.map { mix($0, 0) }
    func colour(at position: Int) -> UInt64 {
      snapshot.node(at: position).map { colours[$0] } ?? leaves[position]
    }
    for (number, node) in snapshot.nodes.enumerated() {
      let step = node.shape?.unorderedStride
      for (offset, position) in node.members.enumerated() {
        var label = UInt64(step.map { offset % $0 } ?? offset)
        if step == 2 {
          label = mix(label, colour(at: offset % 2 == 0 ? position + 1 : position - 1))
        }
        // Sums do not depend on the order of their terms.
        next[number] &+= mix(label, colour(at: position))
        if let child = snapshot.node(at: position) { next[child] &+= mix(~label, colours[number]) }
      }
    }
    return next
  }

  /// `Hasher` will not do, since it is seeded anew in each process.
  static func hash(_ bytes: some Sequence<UInt8>) -> UInt64 {
    bytes.reduce(0) { mix($0, UInt64($1)) }
  }

  /// The order of a file's sets depends on this function, so a change to it changes the bytes.
  static func mix(_ first: UInt64, _ second: UInt64) -> UInt64 {
    func scramble(_ value: UInt64) -> UInt64 {
      let product = (value &+ 0x9e37_79b9_7f4a_7c15).multipliedFullWidth(by: 0xd1b5_4a32_d192_ed03)
      return product.high ^ product.low
    }
    return scramble(scramble(first) ^ second)
  }
}

extension Snapshot.Value {
  /// A hash of a leaf that is the same in every process.
  var digest: UInt64 {
    let (kind, value) = signature
    return Colouring.mix(kind, value)
  }

  /// The kind of a leaf, and a number that stands for its value.
  var signature: (kind: UInt64, value: UInt64) {
    switch self {
    case .null: (0, 0)
    case .bool(let value): (1, value ? 1 : 0)
    case .integer(let number): (2, UInt64(truncatingIfNeeded: number))
    case .unsigned(let number): (3, number)
    case .real(let number), .date(let number): (4, number.bitPattern)
    case .string(let text): (5, Colouring.hash(text.utf8))
    case .data(let data): (6, Colouring.hash(data))
    case .reference, .array, .dictionary: (7, 0)
    }
  }
}
