/// Lays out a snapshot as `NSKeyedArchiver` would: nil, the nodes, then leaves and classes.
struct KeyedArchiveWriter {
  private typealias Index = PropertyList.Index

  private let snapshot: Snapshot
  private let order: CanonicalOrder
  private var builder = PropertyListBuilder()
  /// The entries of `$objects`.
  private var objects: [Index]
  /// The reference to each leaf that is in `objects`, by the leaf's index.
  private var boxes: [Index?] = []
  private var classes: [ClassDescription: Index] = [:]
  /// The keys of each shape, ending in `$class`, and the value of that.
  private var headers: [ObjectIdentifier: (keys: [Index], class: Index)] = [:]
  private var nullObject: Index?

  static func bytes(of snapshot: consuming Snapshot, as format: Archive.Format) throws(ArchiveError)
    -> [UInt8]
  {
    try snapshot.checkCycles()
    var list = Self(snapshot).propertyList()
    if format == .xml, !XMLPlistWriter.canHoldStrings(of: list) {
      list = StringRewriter.list(of: try ObjectTable(list, fileSize: 0), for: .xml)
    }
    return try list.bytes(as: format)
  }

  /// What reading the archive of a snapshot would give, without the bytes in between.
  static func root(of snapshot: Snapshot) throws(ArchiveError) -> ArchivedValue {
    let table = try ObjectTable(Self(snapshot).propertyList(), fileSize: 0)
    return table.top[0].value
  }

  private init(_ snapshot: Snapshot) {
    self.snapshot = snapshot
    order = CanonicalOrder(snapshot)
    builder.reserve(
      values: 2 * snapshot.nodes.count + snapshot.members.count / 2,
      members: 2 * (snapshot.members.count + 2 * snapshot.nodes.count))
    // The references to nil and to the nodes come first, so that each one's index is its number.
    for number in 0...order.nodes.count { _ = builder.add(.reference(number)) }
    objects = Array(repeating: builder.add(.string("$null")), count: order.nodes.count + 1)
  }

  private consuming func propertyList() -> PropertyList {
    for (rank, number) in order.nodes.enumerated() {
      let index = write(snapshot.nodes[number])
      objects[rank + 1] = index
    }
    let top = reference(to: snapshot.root)
    let root = builder.add(dictionary: [
      "$version": builder.add(.integer(100_000)),
      "$archiver": builder.add(.string("NSKeyedArchiver")),
      "$top": builder.add(dictionary: ["root": top]), "$objects": builder.add(array: objects),
    ])
    return builder.finish(root: root)
  }

  private mutating func write(_ node: Snapshot.Node) -> Index {
    let shape = node.shape ?? .null
    let members = node.members
    switch shape.kind {
    case .object:
      var values: [Index] = []
      values.reserveCapacity(members.count + 1)
      for (offset, position) in members.enumerated() {
        let value = snapshot.members[position]
        values.append(shape.fields[offset].isInline ? inline(value) : reference(to: value))
      }
      return write(shape, values)
    case .array: return write(shape, [array(members)])
    case .set: return write(shape, [array(order.entries(of: node))])
    case .orderedSet:
      let entries = members.enumerated().map { ("NS.object.\($0)", element(at: $1)) }
      return write(shape, numbered: entries)
    case .countedSet:
      let positions = order.entries(of: node)
      var entries = [("NS.count", builder.add(.integer(Int64(positions.count))))]
      for (number, position) in positions.enumerated() {
        entries.append(("NS.object\(number)", element(at: position)))
        entries.append(("NS.count\(number)", inline(snapshot.members[position + 1])))
      }
      return write(shape, numbered: entries)
    case .dictionary, .record:
      let keys =
        shape.kind == .record
        ? Array(stride(from: members.lowerBound, to: members.upperBound, by: 2))
        : order.entries(of: node)
      return write(shape, [array(keys), array(keys.lazy.map { $0 + 1 })])
    }
  }

  private mutating func write(_ shape: Shape, _ values: consuming [Index]) -> Index {
    let header = headers[ObjectIdentifier(shape)] ?? makeHeader(shape)
    values.append(header.class)
    return builder.add(keys: header.keys, values: values)
  }

  /// Writes a collection that has a key for each member.
  private mutating func write(_ shape: Shape, numbered entries: [(String, Index)]) -> Index {
    let keys = (entries.map(\.0) + ["$class"]).map { builder.add(.string($0)) }
    let values = entries.map(\.1) + [reference(to: shape.description)]
    return builder.add(keys: keys, values: values)
  }

  private mutating func array(_ positions: some Collection<Int>) -> Index {
    let references = positions.map { element(at: $0) }
    return builder.add(array: references)
  }

  /// Foundation's collections cannot hold nil, so it becomes `NSNull`.
  private mutating func element(at position: Int) -> Index {
    let reference = reference(to: snapshot.members[position])
    if reference != 0 { return reference }
    if nullObject == nil { nullObject = append(write(.null, [])) }
    return nullObject ?? 0
  }

  private mutating func inline(_ value: Snapshot.Value) -> Index {
    switch value {
    case .null, .reference: reference(to: value)
    default: builder.add(value)
    }
  }

  private mutating func reference(to value: Snapshot.Value) -> Index {
    switch value {
    case .null: return 0
    case .reference(let node): return order.ranks[node] == .max ? 0 : Index(order.ranks[node] + 1)
    // Left bare, this string would be read as nil.
    case .string("$null"): return append(write(.wrappedString, [builder.add(value)]))
    default:
      let leaf = builder.add(value)
      while boxes.count <= leaf { boxes.append(nil) }
      if let known = boxes[Int(leaf)] { return known }
      let reference = append(leaf)
      boxes[Int(leaf)] = reference
      return reference
    }
  }

  private mutating func reference(to description: ClassDescription) -> Index {
    if let known = classes[description] { return known }
    var lists = [("$classes", description.names)]
    if let nilKeys = description.nilKeys { lists.append((ClassDescription.nilKeysKey, nilKeys)) }
    if !description.requiredKeys.isEmpty {
      lists.append((ClassDescription.requiredKeysKey, description.requiredKeys))
    }
    if !description.renames.isEmpty {
      let pairs = description.renames.flatMap { [$0.former, $0.present] }
      lists.append((ClassDescription.renamedKeysKey, pairs))
    }
    if !description.setterKeys.isEmpty {
      lists.append((ClassDescription.setterKeysKey, description.setterKeys))
    }
    let keys = (["$classname"] + lists.map(\.0)).map { builder.add(.string($0)) }
    var values = [builder.add(.string(description.names[0]))]
    for (_, texts) in lists {
      let elements = texts.map { builder.add(.string($0)) }
      values.append(builder.add(array: elements))
    }
    let reference = append(builder.add(keys: keys, values: values))
    classes[description] = reference
    return reference
  }

  private mutating func makeHeader(_ shape: Shape) -> (keys: [Index], class: Index) {
    let description = reference(to: shape.description)
    let keys =
      switch shape.kind {
      case .object: shape.fields.map { Self.escaping($0.key) }
      case .dictionary, .record: ["NS.keys", "NS.objects"]
      default: ["NS.objects"]
      }
    let header = ((keys + ["$class"]).map { builder.add(.string($0)) }, description)
    headers[ObjectIdentifier(shape)] = header
    return header
  }

  /// A key that starts with `$` gets a second one, except `$0` and the like of unkeyed values.
  private static func escaping(_ key: String) -> String {
    key.hasPrefix("$") && UInt(key.dropFirst()) == nil ? "$" + key : key
  }

  /// Adds an entry to `$objects`, and returns the reference to it.
  private mutating func append(_ object: Index) -> Index {
    objects.append(object)
    return builder.add(.reference(objects.count - 1))
  }
}
