import MortalArchive
import MortalReport

/// Writes an archive as an indented tree, with each object at its shallowest use.
package struct ArchiveOutline {
  private typealias Member = (label: String, value: ArchivedValue)

  private struct Line {
    let depth: Int
    let label: String
    let value: ArchivedValue
  }

  private var nodes: [Int: ArchiveGraph.Node] = [:]
  private let useCounts: [Int: Int]
  /// The depth at which each node's members belong. A node leaves this table once it is written.
  private var homeDepths: [Int: Int] = [:]
  private var text = IndentedText()

  package static func render(_ document: ArchiveDocument) throws(ArchiveError) -> [UInt8] {
    var outline = try Self(document)
    var pending = document.top.reversed().map { Line(depth: 0, label: $0.key, value: $0.value) }
    while let line = pending.popLast() {
      let nested = outline.write(line)
      pending += nested.reversed()
    }
    return outline.text.bytes
  }

  private init(_ document: ArchiveDocument) throws(ArchiveError) {
    let graph = try ArchiveGraph(document)
    useCounts = graph.useCounts
    for (_, value) in document.top { homeDepths[value.id] = 0 }
    for node in graph.nodes {
      nodes[node.id] = node
      let depth = homeDepths[node.id, default: 0] + 1
      for child in node.children where useCounts[child.id] != nil && homeDepths[child.id] == nil {
        homeDepths[child.id] = depth
      }
    }
  }

  /// Returns the lines that belong under this one.
  private mutating func write(_ line: Line) -> [Line] {
    guard let node = nodes[line.value.id] else {
      text.write("\(line.label): \(line.value.plainText ?? "?")", depth: line.depth)
      return []
    }
    var name = node.className ?? (line.value.elements == nil ? "dictionary" : "array")
    guard homeDepths[node.id] == line.depth else {
      text.write("\(line.label): → \(name) #\(node.id)", depth: line.depth)
      return []
    }
    homeDepths[node.id] = nil
    if useCounts[node.id] != 1 { name += " #\(node.id)" }
    if let count = Self.count(of: node) { name += " (\(count.grouped))" }
    text.write("\(line.label): \(name)", depth: line.depth)
    return Self.members(of: node).map { Line(depth: line.depth + 1, label: $0, value: $1) }
  }

  /// The size of a collection, or `nil` for an object.
  private static func count(of node: ArchiveGraph.Node) -> Int? {
    switch node.members {
    case .fields: nil
    case .elements(let elements): elements.count
    case .entries(let entries): entries.count
    }
  }

  private static func members(of node: ArchiveGraph.Node) -> [Member] {
    switch node.members {
    case .fields(let fields): fields.map { ($0.key, $0.value) }
    case .elements(let elements): elements.enumerated().map { ("[\($0)]", $1) }
    case .entries(let entries):
      entries.enumerated().flatMap { position, entry -> [Member] in
        if let key = entry.key.plainText { return [(key, entry.value)] }
        return [("keys[\(position)]", entry.key), ("values[\(position)]", entry.value)]
      }
    }
  }
}
