import MortalArchive
import TestSupport
import Testing

/// The keys, cases and classes that the program has at present. Each seed makes an older version.
///
/// The older version knows a property under another key, so the newer one's key is unknown to it.
private enum Version {
  static let features = [
    "text", "next", "watched", "list", "table", "extra", "size", "depth", "sizes", "event", "visit",
    "level", "Special", "bonus",
  ]

  @TaskLocal static var lacking = Set<String>()

  static func name(_ feature: String) -> String {
    lacking.contains(feature) ? "old " + feature : feature
  }
}

@Suite struct RandomVersionTests {
  @Archivable fileprivate struct Size {
    var width = 0
    @ArchiveKey(Version.name("depth")) var depth = 0
  }

  @Archivable fileprivate enum Event {
    case none
    @ArchiveKey(Version.name("visit")) case visit(Node?, days: Int)
    @ArchiveFallback case unknown
  }

  @Archivable @ArchiveFallback fileprivate class Node {
    var number = 0
    var mark = 0
    @ArchiveKey(Version.name("text")) var text = ""
    @ArchiveKey(Version.name("next")) var next: Node?
    @ArchiveKey(Version.name("watched")) weak var watched: Node?
    @ArchiveKey(Version.name("list")) var list: [Node] = []
    @ArchiveKey(Version.name("table")) var table: [String: Node] = [:]
    /// A node that is not in the root's list, so that only this property owns it.
    @ArchiveKey(Version.name("extra")) var extra: Node?
    @ArchiveKey(Version.name("size")) var size = Size()
    @ArchiveKey(Version.name("sizes")) var sizes: [Size] = []
    @ArchiveKey(Version.name("event")) var event = Event.none
    @ArchiveKey(Version.name("level")) var level: Double?
  }

  @Archivable(name: Version.name("Special")) fileprivate final class Special: Node {
    @ArchiveKey(Version.name("bonus")) var bonus = Set<Int>()
  }

  private func model(using generator: inout SeededGenerator) -> [Node] {
    let nodes = (0..<2 + generator.number(below: 6)).map { _ in
      generator.number(below: 3) == 0 ? Special() : Node()
    }
    let extras = nodes.map { _ in generator.number(below: 3) == 0 ? Special() : Node() }
    func some(of nodes: [Node]) -> [Node] {
      (0..<generator.number(below: 3)).compactMap { _ in nodes.randomElement(using: &generator) }
    }
    for (node, extra) in zip(nodes, extras) { node.extra = extra }
    for (number, node) in (nodes + extras).enumerated() {
      node.number = number
      node.text = "é\(number)"
      node.next = some(of: nodes).first
      node.watched = some(of: nodes + extras).first
      node.list = some(of: nodes)
      for other in some(of: nodes) { node.table["\(other.number)"] = other }
      node.size = Size(width: number, depth: number + 1)
      node.sizes = some(of: nodes).indices.map { Size(width: $0, depth: number) }
      node.event = some(of: nodes).first.map { .visit($0, days: number) } ?? .none
      node.level = number.isMultiple(of: 2) ? Double(number) / 3 : nil
      (node as? Special)?.bonus = [number, -1]
    }
    return nodes
  }

  /// Changes every node, and perhaps deletes one, as far as the running version can see.
  private func edit(_ nodes: [Node], deleting deleted: Node?) -> [Node] {
    for node in nodes + nodes.compactMap(\.extra) {
      if node.next === deleted { node.next = nil }
      node.list.removeAll { $0 === deleted }
      node.table = node.table.filter { $0.value !== deleted }
      if case .visit(let host, let days) = node.event, host === deleted {
        node.event = .visit(nil, days: days)
      }
      if node.watched === deleted || node.watched === deleted?.extra { node.watched = nil }
    }
    for node in nodes { node.mark += 1 }
    return nodes.filter { $0 !== deleted }.reversed()
  }

  /// The graph as text, made without the archive's code.
  private func outline(_ nodes: [Node]) -> [String] {
    let all = nodes + nodes.compactMap(\.extra)
    func name(_ node: Node?) -> String {
      node.map { node in all.contains { $0 === node } ? "\(node.number)" : "a stray" } ?? "nil"
    }
    return all.map { node in
      let event =
        if case .visit(let host, let days) = node.event { "\(name(host)) \(days)" } else {
          "\(node.event)"
        }
      let references: [Node?] = [node, node.next, node.watched, node.extra]
      let table: [String] = node.table.map { "\($0) \(name($1))" }.sorted()
      let sizes: [String] = ([node.size] + node.sizes).map { "\($0.width) \($0.depth)" }
      let bonus: [Int] = (node as? Special)?.bonus.sorted() ?? []
      let texts: [Any] = [
        type(of: node), references.map(name), node.list.map(name), table, sizes, bonus, node.mark,
        node.text, event, node.level as Any,
      ]
      return "\(texts)"
    }
  }

  @Test func `a file that passes from new to old to new loses nothing`() throws {
    for seed in seeds(60, inDebug: 20) {
      var generator = SeededGenerator(seed: seed)
      let original = model(using: &generator)
      let lacking = Set(Version.features.filter { _ in generator.number(below: 3) == 0 })
      let deletes = seed.isMultiple(of: 2)
      let format = bothFormats[seed / 2 % 2]

      let newFile = try Archive.encode(original, format: format)
      let oldFile = try Version.$lacking.withValue(lacking) {
        let old = try Archive.decode([Node].self, from: newFile)
        defer { Archive.dismantle(old) }
        return try Archive.encode(edit(old, deleting: deletes ? old[0] : nil), format: format)
      }
      let copy = try Archive.decode([Node].self, from: oldFile)
      let expected = edit(original, deleting: deletes ? original[0] : nil)
      #expect(outline(copy) == outline(expected), "seed \(seed), lacking \(lacking.sorted())")
      for model in [original, copy] { Archive.dismantle(model) }
    }
  }
}
