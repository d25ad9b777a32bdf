import MortalHeapGraph
import MortalImage
import MortalSystem

/// Numbers the types of a graph as they are met.
struct NodeTypeTable {
  static let raw: UInt32 = 0
  static let block: UInt32 = 1

  private var types: [NodeType] = [.raw, .block]
  private var indexes: [NodeType: UInt32] = [:]
  /// Each context's metadata has a number of its own, since it may yet turn out to be a closure's.
  private var contexts: [Address: UInt32] = [:]

  subscript(index: UInt32) -> NodeType { types[Int(index)] }

  mutating func index(of type: NodeType) -> UInt32 {
    let index = indexes[type] ?? append(type)
    indexes[type] = index
    return index
  }

  mutating func index(ofContext metadata: Address, involvesUser: Bool) -> UInt32 {
    let index = contexts[metadata] ?? append(.box(involvesUser: involvesUser))
    contexts[metadata] = index
    return index
  }

  /// Takes over the types of another table, and returns their numbers here.
  mutating func adopt(_ other: NodeTypeTable) -> [UInt32] {
    let metadataOfType = Dictionary(uniqueKeysWithValues: other.contexts.map { ($1, $0) })
    return zip(UInt32(0)..., other.types).map { position, type in
      if position <= Self.block { return position }
      guard let metadata = metadataOfType[position] else { return index(of: type) }
      return index(ofContext: metadata, involvesUser: type.involvesUser)
    }
  }

  /// All the types. Only the edges that lead to a closure's context tell it apart from a box.
  func finished(given labels: [EdgeLabel]) -> [NodeType] {
    var finished = types
    for site in labels.compactMap(\.closure) {
      guard let index = contexts[site.contextMetadata] else { continue }
      finished[Int(index)] = .closureContext(involvesUser: self[index].involvesUser)
    }
    return finished
  }

  private mutating func append(_ type: NodeType) -> UInt32 {
    types.append(type)
    return UInt32(types.count - 1)
  }
}
