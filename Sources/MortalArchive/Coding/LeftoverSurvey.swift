/// Walks the part of an archive that a model has read, to find what holds each leftover.
struct LeftoverSurvey {
  /// A value, and whether its property's type has an enum with a fallback case in it.
  private typealias Visit = (value: ArchivedValue, mayFallBack: Bool)

  private let loader: Loader
  /// The node of each archivable struct and each case with associated values, by its id.
  private var structNodes: [Int: Int] = [:]
  private var reached = Set<Int>()
  /// The collections and structs that hold each value.
  private var holders: [Int: [Int]] = [:]

  /// Gives the loaded objects what they have to carry, and returns what the root has to.
  static func handOver(from loader: Loader, root: ArchivedValue, mayFallBack: Bool) -> Carried? {
    loader.leftovers.settle(keysRead: loader.keysRead)
    guard !loader.leftovers.isEmpty else { return nil }
    var survey = LeftoverSurvey(loader)
    let archive = survey.sourceArchive(root: (root, mayFallBack))
    CarriedKeys.add(survey.carriers(of: archive), archiveSize: loader.table.list.values.count)
    return archive.affected.contains(root.id) ? Carried(archive: archive, archived: root) : nil
  }

  private init(_ loader: Loader) {
    self.loader = loader
    for (number, node) in loader.nodes.enumerated()
    where !node.layout.isObject && node.archived.isRecord {
      structNodes[node.archived.id] = number
    }
  }

  private mutating func sourceArchive(root: Visit) -> SourceArchive {
    walk(from: [root])
    var objects: [Int: SourceArchive.LoadedObject] = [:]
    for node in loader.nodes where node.layout.isObject {
      let archived = node.archived
      // A date or an array that the model has replaced is not deleted from the unknown keys.
      let isValue = node.layout === loader.coding.foundationLayout
      objects[archived.id] = SourceArchive.LoadedObject(
        object: node.instance, wasInModel: reached.contains(archived.id) && !isValue)
    }
    // A hook may have put the objects that it loaded into the model.
    walk(from: loader.nodes.filter(\.layout.isObject).map { ($0.archived, false) })
    let affected = affected()
    let structs = affected.isEmpty ? [:] : structNodes
    return SourceArchive(
      table: loader.table, leftovers: loader.leftovers, objects: objects,
      structEntries: structs.mapValues(entries),
      addedKeys: Set(structs.values.flatMap(loader.missingKeys)), affected: affected)
  }

  private func carriers(of archive: SourceArchive) -> [(AnyObject, Carried)] {
    loader.nodes.indices.compactMap { number in
      let node = loader.nodes[number]
      guard node.layout.isObject, let object = node.instance else { return nil }
      let id = node.archived.id
      let values = entries(of: number).filter { archive.affected.contains($0.value.id) }
      let hasLeftovers =
        archive.leftovers.unknownKeys[id] != nil || archive.leftovers.unknownClasses.contains(id)
      guard hasLeftovers || !values.isEmpty else { return nil }
      return (object, Carried(archive: archive, archived: node.archived, values: values))
    }
  }

  private func entries(of node: Int) -> [SourceArchive.Entry] {
    loader.nodes[node].layout.fields.enumerated().compactMap { position, field in
      loader.archived(position, of: node).map { (field.key, $0) }
    }
  }

  private mutating func walk(from starts: [Visit]) {
    var waiting = starts
    while let visit = waiting.popLast() {
      let id = visit.value.id
      guard reached.insert(id).inserted, !loader.leftovers.unknownCases.contains(id) else {
        continue
      }
      let node = loader.objectNode(id)
      guard node != nil || !loader.leftovers.unloadedTargets.contains(id) else { continue }
      for child in children(of: visit, node: node ?? structNodes[id]) {
        // A file holds each number once, so the raw value of a case may also be a plain number.
        let isPlain = child.value.leaf != nil && !child.mayFallBack
        guard !isPlain else { continue }
        if node == nil { holders[child.value.id, default: []].append(id) }
        waiting.append(child)
      }
    }
  }

  private func children(of visit: Visit, node: Int?) -> [Visit] {
    if let node, loader.nodes[node].layout.kind != .coding {
      return loader.nodes[node].layout.fields.enumerated().compactMap { position, field in
        loader.archived(position, of: node).map { ($0, field.codec.mayFallBack) }
      }
    }
    guard let unknown = loader.leftovers.unknownKeys[visit.value.id].map(Set.init) else {
      return visit.value.members.map { ($0, visit.mayFallBack) }
    }
    var known: [Visit] = []
    _ = visit.value.forEachKey { if !unknown.contains($0) { known.append(($1, false)) } }
    return known
  }

  private func affected() -> Set<Int> {
    let leftovers = loader.leftovers
    var waiting = leftovers.unknownKeys.keys.filter { loader.objectNode($0) == nil }
    waiting += leftovers.unknownCases
    waiting += leftovers.unloadedTargets
    var affected = Set<Int>()
    while let id = waiting.popLast() {
      if affected.insert(id).inserted { waiting += holders[id] ?? [] }
    }
    return affected
  }
}
