import MortalArchive
import MortalReport

/// Writes an archive as an indented tree, with each object at its shallowest use.
struct ArchiveOutline {
  private struct Line {
    let depth: Int
    let label: String
    let value: ArchivedValue
  }

  /// Deeper lines are not indented further, or a long chain would take quadratic space.
  private static let deepestIndent = 40

  private var nodes: [Int: ArchiveNode] = [:]
  private let uses: [Int: Int]
  /// The depth at which each node is still to be written out.
  private var depths: [Int: Int] = [:]
  private var text = ""

  static func render(_ document: ArchiveDocument) throws(ArchiveError) -> [UInt8] {
    let (all, uses) = try document.nodes()
    var outline = Self(uses: uses)
    for (_, value) in document.top { outline.depths[value.id] = 0 }
    for node in all {
      outline.nodes[node.id] = node
      let depth = outline.depths[node.id, default: 0] + 1
      for child in node.children where uses[child.id] != nil && outline.depths[child.id] == nil {
        outline.depths[child.id] = depth
      }
    }
    var lines = document.top.reversed().map { Line(depth: 0, label: $0.key, value: $0.value) }
    while let line = lines.popLast() { lines += outline.write(line).reversed() }
    return Array(outline.text.utf8)
  }

  /// Returns the lines that belong under this one.
  private mutating func write(_ line: Line) -> [Line] {
    text += String(repeating: "  ", count: min(line.depth, Self.deepestIndent))
    if line.depth > Self.deepestIndent { text += "(depth \(line.depth)) " }
    text += line.label.asPlainText + ": "
    guard let node = nodes[line.value.id] else {
      text += (line.value.plainText ?? "?").asPlainText + "\n"
      return []
    }
    let name = (node.className ?? (line.value.elements == nil ? "dictionary" : "array")).asPlainText
    guard depths[node.id] == line.depth else {
      text += "→ \(name) #\(node.id)\n"
      return []
    }
    depths[node.id] = nil
    let (count, members) = Self.members(of: node)
    text +=
      name + (uses[node.id] == 1 ? "" : " #\(node.id)") + (count.map { " (\($0.grouped))" } ?? "")
      + "\n"
    return members.map { Line(depth: line.depth + 1, label: $0, value: $1) }
  }

  private static func members(of node: ArchiveNode) -> (count: Int?, [(String, ArchivedValue)]) {
    switch node.members {
    case .fields(let fields): return (nil, fields)
    case .elements(let elements):
      return (elements.count, elements.enumerated().map { ("[\($0)]", $1) })
    case .entries(let entries):
      let members = entries.enumerated().flatMap { position, entry in
        entry.key.plainText.map { [($0, entry.value)] }
          ?? [("keys[\(position)]", entry.key), ("values[\(position)]", entry.value)]
      }
      return (entries.count, members)
    }
  }
}
