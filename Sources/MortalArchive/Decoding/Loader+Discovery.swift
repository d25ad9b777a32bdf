extension Loader {
  func need(object: ArchivedValue, as layout: Layout) {
    if objectNodes[object.id] < 0 {
      objectNodes[object.id] = Int32(nodes.count)
      nodes.append(Node(archived: object, layout: layout))
    }
    needs.append(Int(objectNodes[object.id]))
  }

  func need(value: ArchivedValue, as layout: Layout) {
    let key = ValueKey(id: value.id, layout: ObjectIdentifier(layout))
    if let known = valueNodes[key] { return needs.append(known) }
    valueNodes[key] = nodes.count
    needs.append(nodes.count)
    nodes.append(Node(archived: value, layout: layout))
  }

  func discover(from first: Int) throws(ArchiveError) {
    var node = first
    while node < nodes.count {
      do {
        try fillSlots(of: node)
        try discoverFields(of: node)
        nodes[node].endOfNeeds = needs.count
      } catch {
        throw locating(error, in: node)
      }
      node += 1
    }
  }

  private func fillSlots(of node: Int) throws(ArchiveError) {
    let (layout, first) = (nodes[node].layout, slots.count)
    let fields = layout.fields
    nodes[node].firstSlot = first
    slots += repeatElement(-1, count: fields.count)
    var guess = 0
    let count = nodes[node].archived.forEachKey { key, value in
      guard let position = layout.position(of: key, guess: guess) else { return }
      guess = position + 1
      let field = fields[position]
      // A property that used to be optional takes its default in place of nil.
      if field.traits.contains(.hasDefault), field.codec.refusesNil, value.isNil { return }
      if slots[first + position] < 0 || key == field.key {
        slots[first + position] = Int32(value.id)
      }
    }
    try spend(count)
    for position in fields.indices where slots[first + position] < 0 {
      let field = fields[position]
      if let twin = field.twin, slots[first + twin] >= 0 {
        let message =
          "a class and its superclass now both have this property, and the file has one value; give the newer property another key with @ArchiveKey"
        throw ArchiveError(.mismatch, message).inside(.key(fields[twin].key))
      }
      guard !field.traits.contains(.hasDefault), !field.codec.isOptional else { continue }
      let message = "the file has no such key, and the property has no default value"
      throw ArchiveError(.mismatch, message).inside(.key(field.key))
    }
  }

  private func discoverFields(of node: Int) throws(ArchiveError) {
    let (layout, first) = (nodes[node].layout, needs.count)
    let fields = layout.fields
    for position in layout.withNodes.made {
      try discover(fields[position], at: position, of: node)
    }
    nodes[node].needs = first..<needs.count
    for position in layout.withNodes.connected {
      let first = needs.count
      try discover(fields[position], at: position, of: node)
      connections.append(Connection(node: node, field: position, needs: first..<needs.count))
    }
  }

  private func discover(_ field: Field, at position: Int, of node: Int) throws(ArchiveError) {
    guard let archived = archived(position, of: node) else { return }
    guard field.owns else { return needs.append(~archived.id) }
    do { try field.codec.discover(in: archived, with: self) } catch {
      throw error.inside(.key(field.key))
    }
  }
}

extension ArchivedValue {
  /// Whether this is a dictionary, or an object of a class that is not Foundation's.
  var isRecord: Bool {
    switch content {
    case .dictionary: true
    case .fields: family == nil
    case .leaf, .list: false
    }
  }

  /// Visits an object's fields, or a dictionary's values for strings. Returns how many there were.
  func forEachKey(_ body: (String, ArchivedValue) -> Void) -> Int {
    switch content {
    case .dictionary(let keys, let values):
      for (key, value) in zip(keys, values) {
        if let key = table.member(key).string { body(key, table.member(value)) }
      }
      return keys.count
    case .fields:
      let range = table.list[index].memberRange
      let count = range.count / 2
      for position in range.prefix(count) {
        guard let key = table.list.string(at: table.list.members[position]) else { continue }
        if key.utf8.first != UInt8(ascii: "$") {
          body(key, table.member(position + count))
        } else if key != "$class" {
          body(key.hasPrefix("$$") ? String(key.dropFirst()) : key, table.member(position + count))
        }
      }
      return count
    case .leaf, .list: return 0
    }
  }
}
