/// Builds a model from an archive in four passes, none of which recurses.
///
/// 1. *Discover* the nodes that the root owns, and check their classes and keys.
/// 2. *Make* each node after the nodes that its initialiser needs. Swift sets every `let` before
///    `self` can be used, so those never form a cycle in a real model.
/// 3. *Connect* the variables that hold objects, which closes the cycles.
/// 4. Run the `didLoad` hooks.
final class Loader {
  struct Node {
    let archived: ArchivedValue
    let layout: Layout
    /// Where its fields' values begin in `slots`.
    var firstSlot = 0
    /// The positions in `needs` of what its initialiser needs, and where those of its variables end.
    var needs = 0..<0
    var endOfNeeds = 0
    var instance: AnyObject?
    /// How many values a struct or an enum stands for, once what it shares is written out.
    var weight = 1
    var isUsed = false
  }

  struct Connection {
    let node: Int
    let field: Int
    let needs: Range<Int>
  }

  struct ValueKey: Hashable {
    let id: Int
    let layout: ObjectIdentifier
  }

  let catalog: Catalog
  let classes: ClassFinder
  let table: ObjectTable
  let nesting = CodableNesting()

  var nodes: [Node] = []
  /// The id of the archived value for each field of each node, or -1.
  var slots: [Int32] = []
  /// A node, or the complement of the id of an object that is referred to but not owned.
  var needs: [Int] = []
  var connections: [Connection] = []
  /// The node for each entry of `$objects`, or -1.
  var objectNodes: [Int32]
  var valueNodes: [ValueKey: Int] = [:]
  /// The nodes in the order that they were made.
  var made: [Int] = []
  var undoings: [() -> Void] = []
  var hashChecks: [(archived: ArchivedValue, passes: () -> Bool)] = []
  /// The weight of what has been read since the current node was begun.
  var weight = 0

  private var allowance: Int

  static func load<Root>(_ type: Root.Type, from root: ArchivedValue, allowing allowed: [AnyClass])
    throws(ArchiveError) -> Root
  {
    try Loader(table: root.table, allowed: allowed).load(type, from: root)
  }

  private init(table: ObjectTable, allowed: [AnyClass]) {
    (self.table, catalog) = (table, Catalog())
    classes = ClassFinder(allowed: allowed, catalog: catalog)
    objectNodes = Array(repeating: -1, count: table.objects.count)
    nodes.reserveCapacity(table.objects.count)
    slots.reserveCapacity(table.list.members.count / 2)
    allowance = 1_000_000 + 32 * table.list.members.count
  }

  /// Counts values against the limit that keeps a file with shared parts from filling memory.
  func spend(_ count: Int) throws(ArchiveError) {
    weight += count
    allowance -= count
    if allowance < 0 { throw .repeatsTooMuch }
  }

  /// The value that a node's field reads, unless the file lacks it.
  func archived(_ field: Int, of node: Int) -> ArchivedValue? {
    let id = slots[nodes[node].firstSlot + field]
    return id < 0 ? nil : ArchivedValue(table: table, id: Int(id))
  }

  func locating(_ error: ArchiveError, in node: Int) -> ArchiveError {
    table.locating(error, in: nodes[node].archived)
  }

  /// A hook may call this again, and then gets the objects that are loaded already.
  func load<Root>(_ type: Root.Type, from root: ArchivedValue) throws(ArchiveError) -> Root {
    let codec = try catalog.linkedCodec(for: type)
    let start = (node: nodes.count, made: made.count, undoing: undoings.count)
    connections = []
    do {
      return try load(root, with: codec, firstNode: start.node)
    } catch {
      abandon(from: start)
      throw error
    }
  }

  private func load<Root>(_ root: ArchivedValue, with codec: Codec<Root>, firstNode: Int)
    throws(ArchiveError) -> Root
  {
    do { try codec.discover(in: root, with: self) } catch { throw table.locating(error, in: root) }
    try discover(from: firstNode)
    let new = firstNode..<nodes.count
    try build(new)
    let result: Root
    do { result = try codec.decode(root, with: self) } catch {
      throw table.locating(error, in: root)
    }
    try verifyHashes()
    try runHooks(of: new)
    return result
  }

  /// Opens the cycles, and then lets each node go before the nodes that it holds.
  private func abandon(from start: (node: Int, made: Int, undoing: Int)) {
    hashChecks = []
    while undoings.count > start.undoing { undoings.removeLast()() }
    for node in nodes[start.node...] {
      if node.layout.isObject { objectNodes[node.archived.id] = -1 }
      valueNodes[ValueKey(id: node.archived.id, layout: ObjectIdentifier(node.layout))] = nil
      guard let instance = node.instance else { continue }
      for field in node.layout.fields { field.clear(in: instance) }
    }
    while made.count > start.made { nodes[made.removeLast()].instance = nil }
    nodes.removeSubrange(start.node...)
  }
}
