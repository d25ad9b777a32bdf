/// The index of a whole project: its types, with their extensions, members and ancestors.
///
/// There are no build settings to go by. Of several declarations with one name, a file means the
/// one whose folder is nearest to its own, and none if two are equally near.
final class Project {
  let files: [SourceFile]
  private(set) var types: [TypeEntity] = []
  /// The types that are declared outside any other.
  private(set) var topLevel: [Name: [TypeEntity]] = [:]
  private(set) var globals: [Name: TypeEntity.Members] = [:]
  /// The methods that the project adds to types that it does not declare.
  private(set) var addedMethods: [Name: [Function]] = [:]

  /// The names of the aliases for function types.
  private(set) var functionAliases: Set<Name> = []

  private var externals: [Name: TypeEntity] = [:]
  private var spellings: [Name: String] = [:]
  private var spelledFiles: Set<ObjectIdentifier> = []

  init(files: [SourceFile]) {
    self.files = files
    let sharers = declareTypes()
    for (index, file) in files.enumerated() { declareMembers(of: file, sharers: sharers[index]) }
    for type in types { _ = lineage(of: type, depth: 0) }
    for type in types where type.kind == .alias {
      type.expansion = expand(type, depth: 0)
      if type.expansion?.isFunction == true { functionAliases.insert(type.name) }
    }
    for type in types where type.kind == .class || type.isValue {
      for ancestor in type.lineage.dropFirst() { ancestor.descendants.append(type) }
    }
  }

  /// The entities refer to each other strongly, so the index takes them apart.
  deinit {
    for type in types {
      (type.lineage, type.descendants, type.nested) = ([], [], [:])
      (type.parts, type.members, type.storedProperties, type.expansion) = ([], [:], [], nil)
    }
    for file in files {
      for function in file.functions { (function.summary, function.calls) = (nil, []) }
      (file.types, file.functions) = ([], [])
    }
  }

  /// - Parameter file: A file that has the name in it.
  func spelling(of name: Name, in file: SourceFile) -> String {
    if let known = spellings[name] { return known }
    guard spelledFiles.insert(ObjectIdentifier(file)).inserted else { return "" }
    for bytes in file.facts.spellings.split(separator: 0) {
      let name = Name(bytes: bytes)
      if spellings[name] == nil { spellings[name] = String(decoding: bytes, as: UTF8.self) }
    }
    return spellings[name] ?? ""
  }

  func spelling(of type: TypeEntity) -> String {
    let own = type.parts.first.map { spelling(of: type.name, in: $0.file) } ?? spellings[type.name]
    return (type.parent.map { spelling(of: $0) + "." } ?? "") + (own ?? "")
  }

  /// The one entity for a type that the project uses and does not declare.
  func external(_ name: Name, in file: SourceFile) -> TypeEntity {
    externals[name] ?? external(spelling(of: name, in: file), as: name)
  }

  func external(_ text: String) -> TypeEntity {
    externals[Name(text)] ?? external(text, as: Name(text))
  }

  private func external(_ text: String, as name: Name) -> TypeEntity {
    let type = TypeEntity(name: name, kind: .external)
    (externals[name], spellings[name]) = (type, text)
    types.append(type)
    type.lineage = [type] + (FrameworkClasses.superclass(of: text).map(external)?.lineage ?? [])
    return type
  }

  /// Returns, for each file, the further types that each of its extensions may belong to.
  private func declareTypes() -> [[Int: [TypeEntity]]] {
    var sharers = [[Int: [TypeEntity]]](repeating: [:], count: files.count)
    let unresolved = TypeEntity(name: .none, kind: .external)
    types.append(unresolved)
    for file in files { file.types = file.facts.types.map { _ in unresolved } }
    // An extension can extend a type that another extension declares, so this takes a few rounds.
    for round in 0..<5 {
      for (number, file) in files.enumerated() {
        for (index, fact) in file.facts.types.enumerated() where file.types[index] === unresolved {
          let parent = fact.parent.map { file.types[Int($0)] }
          if fact.kind != .extension {
            if parent !== unresolved { file.types[index] = declare(fact, in: file, parent: parent) }
          } else if round > 0 {
            var extended = extendedTypes(fact, in: file)
            if extended.isEmpty, round == 4 || fact.qualifier == .none {
              extended = [external(fact.name, in: file)]
            }
            for type in extended { type.parts.append(TypeEntity.Part(file: file, fact: fact)) }
            file.types[index] = extended.first ?? unresolved
            if extended.count > 1 { sharers[number][index] = Array(extended.dropFirst()) }
          }
        }
      }
    }
    return sharers
  }

  private func declare(_ fact: TypeFact, in file: SourceFile, parent: TypeEntity?) -> TypeEntity {
    let part = TypeEntity.Part(file: file, fact: fact)
    // The sides of an `#if` may each declare it.
    let twin = parent.map { $0.nested[fact.name] } ?? topLevel[fact.name]?.last
    if let twin, twin.parts[0].file === file, twin.kind == fact.kind, fact.kind != .alias {
      twin.parts.append(part)
      return twin
    }
    let type = TypeEntity(name: fact.name, kind: fact.kind, parent: parent)
    type.parts = [part]
    types.append(type)
    parent?.nested[fact.name] = type
    if parent == nil { topLevel[fact.name, default: []].append(type) }
    if fact.runtimeName != .none, fact.runtimeName != fact.name || parent != nil {
      topLevel[fact.runtimeName, default: []].append(type)
    }
    return type
  }

  private func extendedTypes(_ fact: TypeFact, in file: SourceFile) -> [TypeEntity] {
    guard fact.qualifier == .none else {
      let reference = TypeReference(name: fact.name, qualifier: fact.qualifier)
      return declaredType(reference, in: nil, file: file).map { [$0] } ?? []
    }
    return nearestTypes(named: fact.name, to: file.folders, from: file).compactMap {
      $0.kind == .alias ? expand($0, depth: 0).nominal : $0
    }
  }

  private func declareMembers(of file: SourceFile, sharers: [Int: [TypeEntity]]) {
    func owners(_ index: Int32) -> [TypeEntity] {
      [file.types[Int(index)]] + (sharers[Int(index)] ?? [])
    }
    for fact in file.facts.functions {
      let function = Function(fact, in: file, owner: fact.owner.map { file.types[Int($0)] })
      file.functions.append(function)
      guard [.method, .initializer, .deinitializer, .enumCase].contains(fact.kind) else { continue }
      guard let owner = fact.owner else {
        globals[fact.name, default: .init()].functions.append(function)
        continue
      }
      for type in owners(owner) {
        type.members[fact.name, default: .init()].functions.append(function)
      }
      if function.owner?.kind == .external { addedMethods[fact.name, default: []].append(function) }
    }
    for fact in file.facts.properties {
      let property = Property(fact, in: file, owner: fact.owner.map { file.types[Int($0)] })
      guard let owner = fact.owner else {
        globals[fact.name, default: .init()].properties.append(property)
        continue
      }
      for type in owners(owner) {
        type.members[fact.name, default: .init()].properties.append(property)
        if !fact.traits.contains(.computed) { type.storedProperties.append(property) }
      }
    }
  }

  private func lineage(of type: TypeEntity, depth: Int) -> [TypeEntity] {
    let isDone = type.kind != .external && !type.lineage.isEmpty
    if isDone || depth > 100 || type.kind == .external && depth > 0 { return type.lineage }
    if type.lineage.isEmpty { type.lineage = [type] }
    var (all, seen) = (type.lineage, Set(type.lineage))
    for part in type.parts where type.kind != .alias {
      for reference in part.file.facts.typeReferences[part.fact.inherited.range] {
        guard let parent = resolve(reference, in: type.parent, file: part.file).nominal else {
          continue
        }
        for ancestor in lineage(of: parent, depth: depth + 1) where seen.insert(ancestor).inserted {
          all.append(ancestor)
        }
      }
    }
    type.lineage = [type] + all.dropFirst().filter { $0.kind != .protocol }
    type.lineage += all.dropFirst().filter { $0.kind == .protocol }
    return type.lineage
  }
}
