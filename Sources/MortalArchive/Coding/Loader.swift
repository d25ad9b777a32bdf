/// Builds a model from an archive in four passes, none of which recurses.
///
/// 1. *Discover* the nodes that the root owns, and check their classes and keys.
/// 2. *Make* each node after the nodes that its initialiser needs. Swift sets every `let` before
///    `self` can be used, so those never form a cycle in a real model.
/// 3. *Connect* the variables that hold objects, which closes the cycles.
/// 4. Run the hooks.
final class Loader {
  struct Node {
    let archived: ArchivedValue
    let layout: Layout
    /// Where its fields' values begin in `slots`.
    var firstSlot = 0
    /// The positions in the loader's `needs` of what its initialiser needs.
    var needs = 0..<0
    /// What its variables need follows in the loader's `needs`, and ends here.
    var endOfNeeds = 0
    var instance: AnyObject?
    /// How many values a struct or an enum stands for, once what it shares is written out.
    var weight = 1
    /// Whether some property has taken this value. Each further use costs its weight.
    var isUsed = false
  }

  /// A variable that holds objects, and is set in the third pass.
  struct Connection {
    let node: Int
    let field: Int
    let needs: Range<Int>
  }

  /// A set or a dictionary whose members hold objects, and whether they still hash as they did.
  struct HashCheck {
    let archived: ArchivedValue
    let passes: () -> Bool
    /// The variable that holds the collection, if it can be filled again.
    var connection: Connection?
  }

  struct ValueKey: Hashable {
    let id: Int
    let layout: ObjectIdentifier
  }

  /// What a slot holds in place of an id.
  enum Slot {
    static let missing: Int32 = -1
    /// The file lacks the key, which is how version 0.1.0 stored a nil in a `Codable` struct.
    static let presumedNil: Int32 = -2
  }

  /// How far each list had got when a load began.
  private struct Mark {
    let node: Int
    let made: Int
    let undoAction: Int
    let hashCheck: Int
  }

  let catalog = Catalog()
  let classes: ClassFinder
  let table: ObjectTable
  let nesting = CodableNesting()
  let coding = CodingLoader()
  let keysRead: KeyReadLog

  var nodes: [Node] = []
  /// The id of the archived value for each field of each node, or a ``Slot``.
  var slots: [Int32] = []
  /// What each node refers to: an owned node's number, or `~id` for a weak or an unowned reference
  /// to the archived object `id`, which may never become a node.
  var needs: [Int] = []
  var connections: [Connection] = []
  /// The node for each entry of `$objects`, or -1.
  var objectNodes: [Int32]
  var valueNodes: [ValueKey: Int] = [:]
  /// The nodes in the order that they were made.
  var made: [Int] = []
  /// The objects in the order that their `didLoad` ran.
  var hooked: [Int] = []
  /// Each opens a cycle that a connection has closed, should the load fail.
  var undoActions: [() -> Void] = []
  var hashChecks: [HashCheck] = []
  /// What the archive holds and the model has no place for.
  var leftovers = Leftovers()
  /// The former keys of each key, by the number of the file's class that lists them.
  var formerKeysByClass: [Int: [String: [String]]] = [:]
  /// The file's classes whose setter keys have been read, by their numbers, for each layout.
  var classesWithWrappers = Set<ValueKey>()
  /// The nodes that were dictionaries with none of their type's keys. A hook may still read one.
  var unrecognizedNodes = Set<Int>()
  /// Whether a property wrapper's own code has run, and may have changed other properties.
  var hasRunWrapperCode = false
  /// The weight of what has been read since the current node was begun.
  var weight = 0

  /// How many more values the load may read.
  private var budget: Int

  /// Loads a model, and notes what its objects have to carry to the next save.
  ///
  /// - Parameter keep: Gets what no object can carry, since it is in a struct that none owns.
  static func load<Root>(
    _ type: Root.Type, from root: ArchivedValue, allowing allowed: [AnyClass],
    keep: (Carried?) throws(ArchiveError) -> Void
  ) throws(ArchiveError) -> Root {
    let loader = Loader(table: root.table, allowed: allowed)
    let result = KeyReadLog.$current.withValue(loader.keysRead) {
      Result { () throws(ArchiveError) in try loader.loadModel(type, from: root, keep: keep) }
    }
    return try result.get()
  }

  init(table: ObjectTable, allowed: [AnyClass]) {
    self.table = table
    classes = ClassFinder(allowed: allowed, catalog: catalog)
    keysRead = KeyReadLog(table: table)
    objectNodes = Array(repeating: -1, count: table.objects.count)
    nodes.reserveCapacity(table.objects.count)
    slots.reserveCapacity(table.list.members.count / 2)
    budget = 1_000_000 + 32 * table.list.members.count
  }

  /// Loads one more value for a hook, which gets the objects that are loaded already.
  func loadForHook<Value>(_ type: Value.Type, from value: ArchivedValue) throws(ArchiveError)
    -> Value
  {
    try abandoningOnError { mark throws(ArchiveError) in
      let result = try build(type, from: value)
      try runFirstHooks(of: mark.node..<nodes.count)
      return result
    }
  }

  /// Builds a value without running the hooks of its objects, and frees it again.
  func loadOnTrial<Value>(_ type: Value.Type, from value: ArchivedValue) throws(ArchiveError) {
    let mark = mark
    defer { abandon(from: mark) }
    _ = try build(type, from: value)
  }

  /// Counts values against the limit that keeps a file with shared parts from filling memory.
  func spend(_ count: Int) throws(ArchiveError) {
    weight += count
    budget -= count
    if budget < 0 { throw .repeatsTooMuch }
  }

  /// The value that a node's field reads, unless the file lacks it.
  func archived(_ field: Int, of node: Int) -> ArchivedValue? {
    let id = slots[nodes[node].firstSlot + field]
    if id == Slot.missing { return nil }
    // The first entry of `$objects` is nil.
    return ArchivedValue(table: table, id: id == Slot.presumedNil ? 0 : Int(id))
  }

  func objectNode(_ id: Int) -> Int? {
    id < objectNodes.count && objectNodes[id] >= 0 ? Int(objectNodes[id]) : nil
  }

  func locating(_ error: ArchiveError, in node: Int) -> ArchiveError {
    table.locating(error, in: nodes[node].archived)
  }

  private var mark: Mark {
    Mark(
      node: nodes.count, made: made.count, undoAction: undoActions.count,
      hashCheck: hashChecks.count)
  }

  private func loadModel<Root>(
    _ type: Root.Type, from root: ArchivedValue, keep: (Carried?) throws(ArchiveError) -> Void
  ) throws(ArchiveError) -> Root {
    try abandoningOnError { _ throws(ArchiveError) in
      let result = try build(type, from: root)
      try runFirstHooks(of: nodes.indices)
      try runSecondHooks()
      try refillChangedSets()
      try refuseUnrecognizedValues()
      let mayFallBack = try catalog.codec(for: type).mayFallBack
      try keep(LeftoverSurvey.handOver(from: self, root: root, mayFallBack: mayFallBack))
      return result
    }
  }

  private func build<Root>(_ type: Root.Type, from root: ArchivedValue) throws(ArchiveError) -> Root
  {
    let codec = try catalog.linkedCodec(for: type)
    let firstNode = nodes.count
    let firstCheck = hashChecks.count
    connections = []
    do { try codec.discover(in: root, with: self) } catch { throw table.locating(error, in: root) }
    try discover(from: firstNode)
    try build(firstNode..<nodes.count)
    let result: Root
    do { result = try codec.decode(root, with: self) } catch {
      throw table.locating(error, in: root)
    }
    try verifyHashes(hashChecks[firstCheck...])
    return result
  }

  private func abandoningOnError<Result>(_ body: (Mark) throws(ArchiveError) -> Result)
    throws(ArchiveError) -> Result
  {
    let mark = mark
    do {
      return try body(mark)
    } catch {
      abandon(from: mark)
      throw error
    }
  }

  /// Opens the cycles, and then lets each node go before the nodes that it holds.
  private func abandon(from mark: Mark) {
    hashChecks.removeSubrange(mark.hashCheck...)
    hooked.removeAll { $0 >= mark.node }
    unrecognizedNodes = unrecognizedNodes.filter { $0 < mark.node }
    while undoActions.count > mark.undoAction { undoActions.removeLast()() }
    for node in nodes[mark.node...] {
      if node.layout.isObject { objectNodes[node.archived.id] = -1 }
      valueNodes[ValueKey(id: node.archived.id, layout: ObjectIdentifier(node.layout))] = nil
      guard let instance = node.instance else { continue }
      for field in node.layout.fields { field.clear(in: instance) }
    }
    while made.count > mark.made { nodes[made.removeLast()].instance = nil }
    nodes.removeSubrange(mark.node...)
  }
}
