/// Lays out a snapshot as `NSKeyedArchiver` would: nil, the nodes, then leaves and classes.
struct KeyedArchiveWriter {
  private typealias Index = PropertyList.Index

  private let snapshot: Snapshot
  private let order: CanonicalOrder
  private let format: Archive.Format
  private var builder = PropertyListBuilder()
  /// The entries of `$objects`.
  private var objects: [Index]
  /// The reference to each leaf that is in `objects`, by the leaf's index.
  private var boxes: [Index?] = []
  private var classes: [[String]: Index] = [:]
  /// The keys of each shape, ending in `$class`, and the value of that.
  private var headers: [ObjectIdentifier: (keys: [Index], class: Index)] = [:]
  private var nullObject: Index?

  static func bytes(of snapshot: Snapshot, as format: Archive.Format) throws(ArchiveError)
    -> [UInt8]
  {
    try snapshot.checkCycles()
    return try Self(snapshot, format: format).propertyList().bytes(as: format)
  }

  private init(_ snapshot: Snapshot, format: Archive.Format) {
    (self.snapshot, order, self.format) = (snapshot, CanonicalOrder(snapshot), format)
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
        values.append(shape.fields[offset].isInline ? builder.add(value) : reference(to: value))
      }
      return write(shape, values)
    case .array: return write(shape, [array(members)])
    case .set: return write(shape, [array(order.entries(of: node))])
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

  /// Foundation's collections cannot hold nil, so it becomes `NSNull`.
  private mutating func array(_ positions: some Collection<Int>) -> Index {
    let references = positions.map { position in
      let reference = reference(to: snapshot.members[position])
      if reference != 0 { return reference }
      if nullObject == nil { nullObject = append(write(.null, [])) }
      return nullObject ?? 0
    }
    return builder.add(array: references)
  }

  private mutating func reference(to value: Snapshot.Value) -> Index {
    switch value {
    case .null: return 0
    case .reference(let node): return order.ranks[node] == .max ? 0 : Index(order.ranks[node] + 1)
    case .string(let text)
    where format == .xml && !text.unicodeScalars.allSatisfy(XMLPlistWriter.canHold):
      // Foundation on Linux traps on bytes alone, so it is given the nearest text as well.
      let nearest = text.unicodeScalars.map { XMLPlistWriter.canHold($0) ? $0 : "\u{fffd}" }
      let forms: [Snapshot.Value] = [
        .data(Data(text.utf8)), .string(String(String.UnicodeScalarView(nearest))),
      ]
      return append(write(.stringAsBytes, forms.map { builder.add($0) }))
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

  private mutating func makeHeader(_ shape: Shape) -> (keys: [Index], class: Index) {
    if classes[shape.classNames] == nil {
      let names = shape.classNames.map { builder.add(.string($0)) }
      let description = builder.add(dictionary: [
        "$classname": names[0], "$classes": builder.add(array: names),
      ])
      classes[shape.classNames] = append(description)
    }
    let keys =
      switch shape.kind {
      case .object: shape.fields.map { $0.key.hasPrefix("$") ? "$" + $0.key : $0.key }
      case .array, .set: ["NS.objects"]
      case .dictionary, .record: ["NS.keys", "NS.objects"]
      }
    let header = (
      (keys + ["$class"]).map { builder.add(.string($0)) }, classes[shape.classNames] ?? 0
    )
    headers[ObjectIdentifier(shape)] = header
    return header
  }

  /// Adds an entry to `$objects`, and returns the reference to it.
  private mutating func append(_ object: Index) -> Index {
    objects.append(object)
    return builder.add(.reference(objects.count - 1))
  }
}
