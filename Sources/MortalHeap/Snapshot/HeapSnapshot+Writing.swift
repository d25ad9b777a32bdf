import MortalGraph
import MortalReport

extension HeapSnapshot {
  /// The contents of a snapshot file. All code is looked up now, while the binaries are at hand.
  package var bytes: [UInt8] {
    let closures = describe(graph.sites)
    let sites = graph.sites.sorted {
      ($0.function, $0.contextMetadata) < ($1.function, $1.contextMetadata)
    }
    let numbers = Dictionary(uniqueKeysWithValues: zip(sites, 0...))
    var writer = SnapshotBytes.Writer()
    writer.write(SnapshotBytes.version)
    writer.write(program, memory)
    writer.write(texts: notes)
    writer.write(list: gaps) { writer, gap in
      writer.write(gap.explanation)
      writer.write(gap.hidesMemory)
    }
    writer.write(graph.rootQuality, among: SnapshotChoices.qualities)
    writer.write(graph.hasExited)
    writer.write(list: sites) { $0.write(closures[$1] ?? ClosureDescription()) }
    writer.write(list: graph.types) { $0.write($1, site: $1.holder?.site.flatMap { numbers[$0] }) }
    writer.write(list: graph.labels) { $0.write($1, site: $1.closure.flatMap { numbers[$0] }) }
    writer.write(nodesOf: graph)
    writer.write(list: graph.roots) { $0.write($1) }
    return writer.finish()
  }
}

extension SnapshotBytes.Writer {
  fileprivate mutating func write(_ program: ProgramSummary, _ memory: MemorySplit) {
    for text in [program.name, program.path, program.ending] { write(text) }
    let counts = [
      Int(max(0, program.processID)), program.objects, program.bytes, program.partlyGuessedObjects,
      program.unreadObjects,
    ]
    for number in counts + [memory.swiftObjects, memory.otherBlocks] { write(number) }
    write(optional: memory.free) { $0.write($1) }
  }

  fileprivate mutating func write(_ closure: ClosureDescription) {
    write(optional: closure.function) { writer, function in
      let name = if case .localFunction(let name) = function.kind { name } else { "" }
      writer.write(name)
      writer.write(function.kind, among: SnapshotChoices.functions(local: name))
      writer.write(function.module)
      for text in [function.owner, function.member] {
        writer.write(optional: text) { $0.write($1) }
      }
    }
    write(optional: closure.boundMethod) { $0.write($1) }
    write(optional: closure.location) {
      $0.write($1.file)
      $0.write($1.line)
    }
    write(list: closure.captureLists) { $0.write(texts: $1) }
    write(closure.mayCaptureSelf)
    write(closure.isToolchain)
    write(texts: closure.gaps)
  }

  fileprivate mutating func write(_ type: NodeType, site: Int?) {
    write(type.kind, among: SnapshotChoices.kinds)
    write(type.name)
    write(type.shortName)
    write(type.involvesUser)
    write(type.isUserClass)
    write(texts: type.lineage)
    write(optional: type.holder) { writer, holder in
      writer.write(holder.kind, among: SnapshotChoices.holders)
      writer.write(holder.title)
      writer.write(holder.shortTitle)
      writer.write(holder.traits.rawValue)
      writer.write(optional: site) { $0.write($1) }
    }
    let name = if case .gone(let name) = type.mark { name } else { "" }
    write(name)
    write(type.mark, among: SnapshotChoices.marks(gone: name))
  }

  fileprivate mutating func write(_ label: EdgeLabel, site: Int?) {
    write(label.strength, among: SnapshotChoices.strengths)
    write(label.place.path)
    write(label.place.assignablePath)
    write(label.place.slot, among: SnapshotChoices.slots)
    write(optional: label.place.capture) {
      $0.write($1.index)
      $0.write($1.count)
    }
    write(optional: site) { $0.write($1) }
  }

  /// Most nodes are just like some other, so what they have in common is written once, as a pattern.
  fileprivate mutating func write(nodesOf graph: HeapGraph) {
    var patterns: [[Int]: Int] = [:]
    var (fields, end) = ([Int](), 0)
    write(graph.entries.count)
    for (node, entry) in zip(graph.links.nodes, graph.entries) {
      let edges = graph.links.edges(from: node)
      fields.removeAll(keepingCapacity: true)
      fields += [
        Int(entry.address) - end, entry.bytes, Int(entry.type), Int(entry.strongCount),
        Int(entry.unownedCount), edges.count,
      ]
      if edges.count <= SnapshotBytes.labelsInPattern {
        for edge in edges { fields.append(Int(graph.labelOfEdge[edge])) }
      }
      end = Int(entry.address) + entry.bytes
      if let known = patterns[fields] {
        write(known + 1)
      } else {
        patterns[fields] = patterns.count
        write(0)
        write(signed: fields[0])
        for field in fields.dropFirst() { write(field) }
      }
      var previous = Int(node)
      for edge in edges {
        if edges.count > SnapshotBytes.labelsInPattern { write(graph.labelOfEdge[edge]) }
        write(signed: Int(graph.links.target(of: edge)) - previous)
        previous = Int(graph.links.target(of: edge))
      }
    }
  }
}
