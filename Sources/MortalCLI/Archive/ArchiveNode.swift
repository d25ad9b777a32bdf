import MortalArchive

/// A collection or an object of an archive, as both renderings see it.
struct ArchiveNode {
  enum Members {
    case elements([ArchivedValue])
    case entries([(key: ArchivedValue, value: ArchivedValue)])
    case fields([(key: String, value: ArchivedValue)])
  }

  let id: Int
  let className: String?
  let members: Members

  init(_ value: ArchivedValue) {
    (id, className) = (value.id, value.className)
    members =
      value.elements.map { .elements($0) } ?? value.entries.map { .entries($0) }
      ?? .fields(value.fields)
  }

  var children: [ArchivedValue] {
    switch members {
    case .elements(let elements): elements
    case .entries(let entries): entries.flatMap { [$0.key, $0.value] }
    case .fields(let fields): fields.map(\.value)
    }
  }
}

extension ArchiveDocument {
  /// Every node that the top reaches, nearest first, and how often each is referred to.
  ///
  /// Refuses an archive whose shared texts, written out at each use, would fill memory.
  func nodes() throws(ArchiveError) -> (all: [ArchiveNode], uses: [Int: Int]) {
    var (all, uses, size) = ([ArchiveNode](), [Int: Int](), 0)
    var (children, next) = (top.map(\.value), 0)
    while true {
      for child in children {
        size += child.plainSize
        guard size <= largestRendering else { throw .repeatsTooMuch }
        guard !child.isPlain else { continue }
        uses[child.id, default: 0] += 1
        if uses[child.id] == 1 { all.append(ArchiveNode(child)) }
      }
      guard next < all.count else { return (all, uses) }
      if case .fields(let fields) = all[next].members {
        size += fields.reduce(0) { $0 + $1.key.utf8.count }
      }
      children = all[next].children
      next += 1
    }
  }
}
