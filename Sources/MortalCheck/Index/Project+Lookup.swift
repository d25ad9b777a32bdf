extension Project {
  func resolve(_ reference: TypeReference, in scope: TypeEntity?, file: SourceFile, depth: Int = 0)
    -> ValueType
  {
    var type = ValueType(isFunction: reference.isFunction)
    if reference.name == "Self" {
      type.entity = scope
    } else if let declared = declaredType(reference, in: scope, file: file) {
      type = declared.kind == .alias ? expand(declared, depth: depth) : ValueType(entity: declared)
    } else if reference.name != .none, isExternal(reference, from: file) {
      type.entity = external(reference.name, in: file)
    }
    if reference.argument != .none {
      type.argument = declaredType(TypeReference(name: reference.argument), in: scope, file: file)
    }
    type.isCollection = type.isCollection || reference.isCollection
    return type
  }

  func expand(_ alias: TypeEntity, depth: Int) -> ValueType {
    if let known = alias.expansion { return known }
    let part = alias.parts[0]
    guard depth < 20, let target = part.file.facts.typeReferences[part.fact.inherited.range].first
    else { return ValueType() }
    return resolve(target, in: alias.parent, file: part.file, depth: depth + 1)
  }

  func declaredType(_ reference: TypeReference, in scope: TypeEntity?, file: SourceFile)
    -> TypeEntity?
  {
    guard reference.name != .none else { return nil }
    if reference.qualifier != .none {
      let outer = declaredType(TypeReference(name: reference.qualifier), in: scope, file: file)
      if let outer { return outer.nested[reference.name] }
      // The qualifier is a module, or a type of some framework.
      if FrameworkClasses.modules.contains(reference.qualifier) { return nil }
    }
    var scope = scope
    while let outer = scope {
      if let inner = outer.nested[reference.name] { return inner }
      for ancestor in outer.lineage where ancestor.kind == .class && ancestor !== outer {
        if let inner = ancestor.nested[reference.name] { return inner }
      }
      scope = outer.parent
    }
    guard let candidates = topLevel[reference.name] else { return nil }
    if candidates.count == 1 { return isVisible(candidates[0], from: file) ? candidates[0] : nil }
    let nearest = nearestTypes(named: reference.name, to: file.folders, from: file)
    return nearest.count == 1 ? nearest[0] : nil
  }

  /// The top-level types of a name that lie nearest to a folder.
  func nearestTypes(named name: Name, to folders: [Substring], from file: SourceFile?)
    -> [TypeEntity]
  {
    var (nearest, best) = ([TypeEntity](), -1)
    for type in topLevel[name] ?? [] where isVisible(type, from: file) {
      let home = type.parts[0].file
      var nearness = home === file ? 10_000 : zip(home.folders, folders).prefix(while: ==).count
      // Objective-C often has a class and a protocol of one name.
      nearness = nearness * 2 + (type.kind == .protocol ? 0 : 1)
      if nearness > best { (nearest, best) = ([], nearness) }
      if nearness == best { nearest.append(type) }
    }
    return nearest
  }

  private func isExternal(_ reference: TypeReference, from file: SourceFile) -> Bool {
    FrameworkClasses.modules.contains(reference.qualifier)
      || topLevel[reference.name]?.contains { isVisible($0, from: file) } != true
  }

  private func isVisible(_ type: TypeEntity, from file: SourceFile?) -> Bool {
    let part = type.parts[0]
    guard let file, part.file !== file else { return true }
    return !part.fact.traits.contains(.private) && (file.isTest || !part.file.isTest)
  }

  /// The declaration that an instance or the type itself gets a property from.
  func property(_ name: Name, of type: TypeEntity, isStatic: Bool = false) -> Property? {
    for ancestor in type.lineage {
      guard let members = ancestor.members[name] else { continue }
      // A class extension in Objective-C has the last word on a property of its header.
      let found = members.properties.last {
        $0.isStatic == isStatic && !$0.fact.traits.contains(.override)
      }
      if let found { return found }
    }
    return nil
  }

  /// The project's types that adopt a protocol, less those of tests unless a test asks.
  func adopters(of type: TypeEntity, from file: SourceFile) -> [TypeEntity] {
    type.descendants.filter { $0.parts[0].file === file || !$0.parts[0].file.isTest }
  }

  /// The global properties and functions of a name that a file can see.
  func globals(named name: Name, from file: SourceFile) -> TypeEntity.Members? {
    guard var members = globals[name] else { return nil }
    members.properties.removeAll { $0.file !== file && $0.fact.traits.contains(.private) }
    members.functions.removeAll { $0.file !== file && $0.fact.traits.contains(.private) }
    return members
  }

  /// As in `Screen.open(_:animated:)`.
  func spelling(of function: Function) -> String {
    let (file, fact) = (function.file, function.fact)
    if fact.kind == .topLevelCode { return "top-level code" }
    var text = spelling(
      of: fact.selector != .none && file.facts.header.isObjectiveC ? fact.selector : fact.name,
      in: file)
    if !file.facts.header.isObjectiveC, fact.kind == .method || fact.kind == .initializer {
      let labels = function.parameters.map {
        $0.label == .none ? "_" : spelling(of: $0.label, in: file)
      }
      text += "(" + labels.map { $0 + ":" }.joined() + ")"
    }
    return (function.owner.map { spelling(of: $0) + "." } ?? "") + text
  }

  func spelling(of property: Property) -> String { spelling(of: property.name, in: property.file) }
}
