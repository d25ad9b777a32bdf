/// The first pass: finds the nodes that the root owns, and the archived value for each field.
extension Loader {
  func need(object: ArchivedValue, as layout: Layout) {
    if objectNodes[object.id] < 0 {
      objectNodes[object.id] = Int32(nodes.count)
      nodes.append(Node(archived: object, layout: layout))
    }
    needs.append(Int(objectNodes[object.id]))
  }

  func need(object: ArchivedValue, as match: ClassFinder.Match) {
    if match.isFallback, objectNode(object.id) == nil { leftovers.unknownClasses.insert(object.id) }
    need(object: object, as: match.layout)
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
        if nodes[node].layout.kind == .coding {
          let first = needs.count
          try coding.discoverMembers(of: nodes[node].archived, with: self)
          nodes[node].needs = first..<needs.count
        } else {
          noteSetterKeys(of: node)
          try fillSlots(of: node)
          try discoverFields(of: node)
        }
        nodes[node].endOfNeeds = needs.count
      } catch {
        throw locating(error, in: node)
      }
      node += 1
    }
  }

  /// Marks the wrappers that the save found to have a variable that is not their value.
  private func noteSetterKeys(of node: Int) {
    let layout = nodes[node].layout
    let archived = nodes[node].archived
    guard !layout.wrapped.isEmpty, let number = archived.classNumber,
      classesWithWrappers.insert(ValueKey(id: number, layout: ObjectIdentifier(layout))).inserted
    else { return }
    for key in archived.classDescription?.setterKeys ?? [] {
      if let position = layout.position(of: key, guess: 0) {
        layout.fields[position].needsSetter = true
      }
    }
  }

  /// Matches the archived keys of a node with its fields, and notes the keys that no field reads.
  private func fillSlots(of node: Int) throws(ArchiveError) {
    let layout = nodes[node].layout
    let archived = nodes[node].archived
    let fields = layout.fields
    let first = slots.count
    nodes[node].firstSlot = first
    slots += repeatElement(Slot.missing, count: fields.count)
    var guess = 0
    var knownCount = 0
    var unknownKeys: [String] = []
    let count = archived.forEachKey { key, value in
      let known = layout.position(of: key, guess: guess)
      guard let position = known ?? self.position(ofRenamed: key, in: archived, layout) else {
        if layout.retiredKeys.contains(key) { knownCount += 1 } else { unknownKeys.append(key) }
        return
      }
      guess = position + 1
      knownCount += 1
      let field = fields[position]
      // A property that used to be optional takes its default in place of nil.
      if field.traits.contains(.hasDefault), field.codec.refusesNil, value.isNil { return }
      if slots[first + position] < 0 || key == field.key {
        slots[first + position] = Int32(value.id)
      }
    }
    try spend(count)
    guard knownCount + unknownKeys.count == count else {
      throw ArchiveError(
        .mismatch, "expected \(layout.type), found a dictionary whose keys are not all strings")
    }
    if !unknownKeys.isEmpty { leftovers.unknownKeys[archived.id] = unknownKeys }
    if slots[first...].contains(Slot.missing) {
      knownCount += fillOmittedNils(of: node)
      try checkMissingKeys(of: node)
    }
    // An object has its class to show that it is meant, and associated values have their case.
    let isNamed = layout.kind == .enumCase || layout.kind == .object && archived.family == nil
    if knownCount == 0, !unknownKeys.isEmpty, !isNamed { unrecognizedNodes.insert(node) }
  }

  /// The keys that a newer version says `key` used to be, and that the record does not have.
  func formerKeys(of key: String, in record: ArchivedValue) -> [String] {
    guard let number = record.classNumber else { return [] }
    if formerKeysByClass[number] == nil {
      let renames = record.classDescription?.renames ?? []
      let groups = Dictionary(grouping: renames, by: \.present)
      formerKeysByClass[number] = groups.mapValues { $0.map(\.former) }
    }
    return formerKeysByClass[number]?[key]?.filter { record.value(for: $0) == nil } ?? []
  }

  /// The field whose key a newer version has renamed. Carrying the new key would hide its edits.
  private func position(ofRenamed key: String, in record: ArchivedValue, _ layout: Layout) -> Int? {
    guard !layout.retiredKeys.contains(key) else { return nil }
    return formerKeys(of: key, in: record).compactMap { layout.position(of: $0, guess: 0) }.first
  }

  /// Gives nil to the optional properties that `Codable` left out, and returns how many there are.
  private func fillOmittedNils(of node: Int) -> Int {
    let layout = nodes[node].layout
    let archived = nodes[node].archived
    guard archived.family == .dictionary, ArchivedValue(table: table, id: 0).isNil else { return 0 }
    let first = nodes[node].firstSlot
    let optionals = layout.fields.indices.filter {
      slots[first + $0] == Slot.missing && layout.fields[$0].codec.isOptional
    }
    guard !optionals.isEmpty else { return 0 }
    if let nilKeys = archived.classDescription?.nilKeys {
      let omitted = nilKeys.compactMap { layout.position(of: $0, guess: 0) }
      for position in optionals where omitted.contains(position) { slots[first + position] = 0 }
      return omitted.count
    }
    let wasCodable = layout.isObject || layout.type is any Decodable.Type
    if wasCodable, mayOmitNils(archived) {
      for position in optionals { slots[first + position] = Slot.presumedNil }
    }
    return 0
  }

  /// Whether version 0.1.0, which listed no nil keys, may have left nils out of a dictionary.
  ///
  /// It left them out only of a `Codable` value, which has sorted keys and holds no object.
  /// A value that has one nil in the file has the others there too.
  private func mayOmitNils(_ dictionary: ArchivedValue) -> Bool {
    let keys = dictionary.keys
    let isSorted = zip(keys, keys.dropFirst()).allSatisfy {
      $0.utf8.lexicographicallyPrecedes($1.utf8)
    }
    return isSorted && !dictionary.members.contains { $0.isNil || $0.isRecord && $0.family == nil }
  }

  private func checkMissingKeys(of node: Int) throws(ArchiveError) {
    let fields = nodes[node].layout.fields
    let first = nodes[node].firstSlot
    for position in fields.indices where slots[first + position] < 0 {
      let field = fields[position]
      if let twin = field.twin, slots[first + twin] >= 0, field.timing != .never,
        fields[twin].timing != .never
      {
        let message =
          "a class and its superclass now both have this property, and the file has one value; "
          + "give the newer property another key with @ArchiveKey"
        throw ArchiveError(.mismatch, message).inside(.key(fields[twin].key))
      }
      guard !field.traits.contains(.hasDefault), !field.codec.isOptional else { continue }
      let message = "the file has no such key, and the property has no default value"
      throw ArchiveError(.mismatch, message).inside(.key(field.key))
    }
  }

  private func discoverFields(of node: Int) throws(ArchiveError) {
    let layout = nodes[node].layout
    let first = needs.count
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
