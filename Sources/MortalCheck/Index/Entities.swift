/// One source file of the project.
final class SourceFile {
  let path: String
  let folders: [Substring]
  let facts: FileFacts
  let isTest: Bool
  /// What each of the facts' declarations became. An extension is the type that it extends.
  var types: [TypeEntity] = []
  var functions: [Function] = []

  init(_ source: Source, facts: FileFacts) {
    (path, folders, self.facts) = (source.path, source.path.pathComponents.dropLast(), facts)
    isTest = source.isInTestFolder || facts.header.importsTestFramework
  }
}

/// A position in a file.
struct Place: Hashable {
  let file: SourceFile
  let position: Position

  static func == (left: Place, right: Place) -> Bool {
    left.file === right.file && left.position == right.position
  }

  func hash(into hasher: inout Hasher) { hasher.combine(position) }
}

/// Something that is equal only to itself.
protocol Entity: AnyObject, Hashable {}

extension Entity {
  static func == (left: Self, right: Self) -> Bool { left === right }
  func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

/// A type with all its extensions.
final class TypeEntity: Entity {
  /// The properties and functions of one name.
  struct Members {
    var properties: [Property] = []
    var functions: [Function] = []
  }

  /// The declaration of the type, or one extension.
  struct Part {
    let file: SourceFile
    let fact: TypeFact
  }

  let name: Name
  let kind: TypeFact.Kind
  let parent: TypeEntity?
  /// The declaration comes first, if the project has it.
  var parts: [Part] = []
  var members: [Name: Members] = [:]
  var storedProperties: [Property] = []
  var nested: [Name: TypeEntity] = [:]
  /// Itself, its superclasses, and then the protocols of them all.
  var lineage: [TypeEntity] = []
  /// The classes and structs that have this type in their lineage.
  var descendants: [TypeEntity] = []
  /// What it stands for, if it is an alias.
  var expansion: ValueType?

  init(name: Name, kind: TypeFact.Kind, parent: TypeEntity? = nil) {
    (self.name, self.kind, self.parent) = (name, kind, parent)
  }

  var declaration: Part? { kind == .external ? nil : parts.first }
  var place: Place? { declaration.map { Place(file: $0.file, position: $0.fact.position) } }
  var isValue: Bool { kind == .struct || kind == .enum }

  func inherits(_ name: Name) -> Bool { lineage.contains { $0.name == name } }
  /// Whether an instance of one may be an instance of the other.
  func isRelated(to other: TypeEntity) -> Bool {
    lineage.contains(other) || other.lineage.contains(self)
  }

  /// Whether it, or a subclass, adopts a protocol.
  func isAdopter(of other: TypeEntity) -> Bool {
    lineage.contains(other) || descendants.contains { $0.lineage.contains(other) }
  }
}

final class Property: Entity {
  let fact: PropertyFact
  let file: SourceFile
  let owner: TypeEntity?
  /// Found on first use.
  var type: ValueType?

  init(_ fact: PropertyFact, in file: SourceFile, owner: TypeEntity?) {
    (self.fact, self.file, self.owner) = (fact, file, owner)
  }

  var name: Name { fact.name }
  var place: Place { Place(file: file, position: fact.position) }
  var isStatic: Bool { fact.traits.contains(.static) }
  var isStored: Bool { fact.traits.isDisjoint(with: [.computed, .opaque, .override]) }
  var getter: Function? { fact.getter.map { file.functions[Int($0)] } }
  var setter: Function? { fact.setter.map { file.functions[Int($0)] } }

  /// Whether it is the other, or one of them is a protocol's requirement that the other meets.
  func mayBe(_ other: Property) -> Bool {
    guard self !== other else { return true }
    guard name == other.name, let owner, let otherOwner = other.owner else { return false }
    return owner.kind == .protocol && otherOwner.isAdopter(of: owner)
      || otherOwner.kind == .protocol && owner.isAdopter(of: otherOwner)
  }
}

final class Function: Entity {
  let fact: FunctionFact
  let file: SourceFile
  let owner: TypeEntity?
  /// Set when the function has been analysed.
  var summary: Summary?
  /// The calls that are known to lead here.
  var calls: [Moment] = []

  init(_ fact: FunctionFact, in file: SourceFile, owner: TypeEntity?) {
    (self.fact, self.file, self.owner) = (fact, file, owner)
  }

  var name: Name { fact.name }
  var isStatic: Bool { owner == nil || fact.traits.contains(.static) }
  var parameters: ArraySlice<ParameterFact> { file.facts.parameters[fact.parameters.range] }
}

/// What is known of the type of a value.
struct ValueType {
  /// For a collection, that of its elements.
  var entity: TypeEntity?
  /// The `B` of `A<B>`.
  var argument: TypeEntity?
  var isCollection = false
  var isFunction = false

  var isKnown: Bool { entity != nil || isCollection || isFunction }
  /// The type to look for members in.
  var nominal: TypeEntity? { isCollection ? nil : entity }
  var element: ValueType {
    isCollection
      ? ValueType(entity: entity, argument: argument, isFunction: isFunction) : ValueType()
  }
}
