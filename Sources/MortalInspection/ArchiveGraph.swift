import MortalArchive

/// The collections and objects that an archive's top values lead to.
struct ArchiveGraph {
  /// A collection or an object.
  struct Node {
    enum Members {
      case elements([ArchivedValue])
      case entries([(key: ArchivedValue, value: ArchivedValue)])
      case fields([(key: String, value: ArchivedValue)])
    }

    let id: Int
    let className: String?
    let members: Members

    init(_ value: ArchivedValue) {
      id = value.id
      className = value.className
      if let elements = value.elements {
        members = .elements(elements)
      } else if let entries = value.entries {
        members = .entries(entries)
      } else {
        members = .fields(value.fields)
      }
    }

    var children: [ArchivedValue] {
      switch members {
      case .elements(let elements): elements
      case .entries(let entries): entries.flatMap { [$0.key, $0.value] }
      case .fields(let fields): fields.map(\.value)
      }
    }
  }

  /// In breadth-first order.
  private(set) var nodes: [Node] = []
  /// How often each node is referred to, by its id.
  private(set) var useCounts: [Int: Int] = [:]

  /// How many more bytes of text a rendering may hold.
  private var remainingBytes: Int

  /// Refuses an archive whose shared texts, written out at each use, would fill memory.
  init(_ document: ArchiveDocument) throws(ArchiveError) {
    remainingBytes = document.largestRendering
    try visit(document.top.map(\.value))
    var next = 0
    while next < nodes.count {
      if case .fields(let fields) = nodes[next].members {
        remainingBytes -= fields.reduce(0) { $0 + $1.key.utf8.count }
      }
      try visit(nodes[next].children)
      next += 1
    }
  }

  private mutating func visit(_ values: [ArchivedValue]) throws(ArchiveError) {
    for value in values {
      remainingBytes -= value.plainSize
      guard remainingBytes >= 0 else { throw .repeatsTooMuch }
      guard !value.isPlain else { continue }
      useCounts[value.id, default: 0] += 1
      if useCounts[value.id] == 1 { nodes.append(Node(value)) }
    }
  }
}
