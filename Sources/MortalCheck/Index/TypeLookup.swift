/// Finds the type that a name means in a given scope and file.
///
/// There are no build settings to go by. If several types have the name, a file means the type
/// whose folder is nearest to its own, and none if two are equally near.
struct TypeLookup {
  /// Gives the entity for a type that the project does not declare.
  typealias ExternalTypes = (Name) -> TypeEntity?

  /// How many aliases may lead to each other. The limit ends a loop of aliases.
  private static let aliasDepthLimit = 20

  /// The types that are declared outside any other type.
  var topLevel: [Name: [TypeEntity]] = [:]

  func resolve(
    _ reference: TypeReference, in scope: TypeEntity?, file: SourceFile, aliasDepth: Int = 0,
    external: ExternalTypes
  ) -> ValueType {
    var type = ValueType(isFunction: reference.isFunction, returnsNothing: reference.returnsNothing)
    if reference.name == .selfType {
      type.entity = scope
    } else if let declared = declaredType(reference, in: scope, file: file) {
      type = expand(declared, aliasDepth: aliasDepth, external: external)
    } else if reference.name != .none, isExternal(reference, from: file) {
      type.entity = external(reference.name)
    }
    if reference.argument != .none {
      type.argument = declaredType(TypeReference(name: reference.argument), in: scope, file: file)
    }
    if reference.isCollection { type.isCollection = true }
    return type
  }

  /// The type that an alias stands for. Any other type stands for itself.
  func expand(_ type: TypeEntity, aliasDepth: Int = 0, external: ExternalTypes) -> ValueType {
    guard type.kind == .alias else { return ValueType(entity: type) }
    if let known = type.expansion { return known }
    let declaration = type.parts[0]
    guard aliasDepth < Self.aliasDepthLimit, let target = declaration.inherited.first else {
      return ValueType()
    }
    return resolve(
      target, in: type.parent, file: declaration.file, aliasDepth: aliasDepth + 1,
      external: external)
  }

  /// The project's own type that a reference means.
  func declaredType(_ reference: TypeReference, in scope: TypeEntity?, file: SourceFile)
    -> TypeEntity?
  {
    guard reference.name != .none else { return nil }
    if reference.qualifier != .none {
      let qualifier = TypeReference(name: reference.qualifier)
      if let outer = declaredType(qualifier, in: scope, file: file) {
        return outer.nested[reference.name]
      }
      if FrameworkClasses.modules.contains(reference.qualifier) { return nil }
      // Any other qualifier may be one of the project's own modules, which is a folder's name too.
      let inModule = topLevel[reference.name]?.filter { type in
        type.parts[0].file.folders.contains { Name(bytes: $0.utf8) == reference.qualifier }
      }
      if let inModule, inModule.count == 1 { return inModule[0] }
    }
    if let nested = nestedType(named: reference.name, seenFrom: scope) { return nested }

    guard let candidates = topLevel[reference.name] else { return nil }
    if candidates.count == 1 { return isVisible(candidates[0], from: file) ? candidates[0] : nil }
    let nearest = nearestTypes(named: reference.name, to: file.folders, from: file)
    return nearest.count == 1 ? nearest[0] : nil
  }

  /// The top-level types of a name that lie nearest to a folder.
  ///
  /// - Parameter file: The file that uses the name, or `nil` for a nib, which can see every type.
  func nearestTypes(named name: Name, to folders: [Substring], from file: SourceFile?)
    -> [TypeEntity]
  {
    var nearest: [TypeEntity] = []
    var best = (sharedFolders: -1, preference: 0)
    for type in topLevel[name] ?? [] where isVisible(type, from: file) {
      let home = type.parts[0].file
      let sharedFolders = home === file ? .max : zip(home.folders, folders).prefix(while: ==).count
      // Objective-C often has a class and a protocol with the same name. The class is meant.
      let preference = type.kind == .protocol ? 0 : 1
      let nearness = (sharedFolders, preference)
      if nearness > best {
        best = nearness
        nearest = [type]
      } else if nearness == best {
        nearest.append(type)
      }
    }
    return nearest
  }

  /// Looks in a type and its superclasses, and then in the types around it.
  private func nestedType(named name: Name, seenFrom scope: TypeEntity?) -> TypeEntity? {
    var scope = scope
    while let outer = scope {
      if let inner = outer.nested[name] { return inner }
      for ancestor in outer.lineage where ancestor.kind == .class && ancestor !== outer {
        if let inner = ancestor.nested[name] { return inner }
      }
      scope = outer.parent
    }
    return nil
  }

  /// A name that several of the project's types share is ambiguous, and not external.
  private func isExternal(_ reference: TypeReference, from file: SourceFile) -> Bool {
    if FrameworkClasses.modules.contains(reference.qualifier) { return true }
    let namesakes = topLevel[reference.name] ?? []
    return !namesakes.contains { isVisible($0, from: file) }
  }

  /// A private type is visible only in its file, and a type of the tests only to tests.
  private func isVisible(_ type: TypeEntity, from file: SourceFile?) -> Bool {
    let declaration = type.parts[0]
    guard let file, declaration.file !== file else { return true }
    if declaration.fact.traits.contains(.private) { return false }
    return file.isTest || !declaration.file.isTest
  }
}
