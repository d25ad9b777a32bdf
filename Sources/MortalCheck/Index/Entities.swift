// The builder shares this file with the entities, so that nothing else can change them.

/// Something in the index. It is equal only to itself.
protocol Entity: AnyObject, Hashable {}

extension Entity {
  static func == (left: Self, right: Self) -> Bool { left === right }
  func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

/// One source file of the project.
final class SourceFile: Entity {
  let path: String
  let folders: [Substring]
  let facts: FileFacts
  let isTest: Bool
  /// The entity for each of ``FileFacts/functions``.
  fileprivate(set) var functions: [Function] = []

  fileprivate init(_ source: ParsedSource) {
    path = source.path
    folders = Self.folders(of: source.path)
    facts = source.facts
    isTest = source.isInTestFolder || facts.header.importsTestFramework
  }

  var isObjectiveC: Bool { facts.header.isObjectiveC }

  /// The names of the folders on a file's path, as it is written.
  static func folders(of path: String) -> [Substring] { path.split(separator: "/").dropLast() }
}

/// A type with all its extensions.
final class TypeEntity: Entity {
  /// The properties and functions that share a name.
  struct Members {
    var properties: [Property] = []
    var functions: [Function] = []
    /// The property whose storage is the Objective-C instance variable of this name.
    var variable: Property?

    var hasInstanceMember: Bool {
      properties.contains { !$0.isStatic } || functions.contains { !$0.isStatic }
    }
  }

  /// The declaration of the type, or one extension.
  struct Part {
    let file: SourceFile
    let fact: TypeFact

    /// What it inherits, or what an alias stands for.
    var inherited: ArraySlice<TypeReference> { file.facts.typeReferences[fact.inherited.range] }
  }

  let name: Name
  let kind: TypeFact.Kind
  /// The type that it is nested in.
  let parent: TypeEntity?
  /// Whether it is one of ``Language/plainValues``.
  let isPlainValue: Bool
  /// The declaration comes first, if the project has it.
  fileprivate(set) var parts: [Part] = []
  fileprivate(set) var members: [Name: Members] = [:]
  fileprivate(set) var storedProperties: [Property] = []
  fileprivate(set) var nested: [Name: TypeEntity] = [:]
  /// The type itself, its superclasses, and then the protocols of them all.
  fileprivate(set) var lineage: [TypeEntity] = []
  /// The other classes, structs and enums that have this type in their lineage.
  fileprivate(set) var descendants: [TypeEntity] = []
  /// Whether some of its parts are in each language.
  fileprivate(set) var hasObjectiveCPart = false
  fileprivate(set) var hasSwiftPart = false
  /// What it stands for, if it is an alias.
  fileprivate(set) var expansion: ValueType?

  fileprivate init(name: Name, kind: TypeFact.Kind, parent: TypeEntity? = nil) {
    self.name = name
    self.kind = kind
    self.parent = parent
    isPlainValue = kind == .external && Language.plainValues.contains(name)
  }

  var declaration: Part? { kind == .external ? nil : parts.first }
  var site: FilePosition? {
    declaration.map { FilePosition(file: $0.file, position: $0.fact.position) }
  }

  var isValue: Bool { kind == .struct || kind == .enum }
  var isView: Bool { inherits(anyOf: FrameworkClasses.views) }
  var isList: Bool { inherits(anyOf: FrameworkClasses.lists) }
  /// Whether it is a view or a controller, and so retains a hierarchy of views.
  var ownsViews: Bool { isView || inherits(anyOf: FrameworkClasses.controllers) }

  func inherits(_ name: Name) -> Bool { lineage.contains { $0.name == name } }
  func inherits(anyOf names: [Name]) -> Bool { names.contains(where: inherits) }

  /// Whether an instance of one type may be an instance of the other.
  func isRelated(to other: TypeEntity) -> Bool {
    lineage.contains(other) || other.lineage.contains(self)
  }

  /// Whether the type or one of its subclasses adopts a protocol.
  func mayAdopt(_ other: TypeEntity) -> Bool {
    lineage.contains(other) || descendants.contains { $0.lineage.contains(other) }
  }

  /// The declaration of a property, which may be inherited. An override is not a declaration.
  func property(_ name: Name, isStatic: Bool = false) -> Property? {
    for ancestor in lineage {
      // The last is taken, since an Objective-C class extension redeclares its header's property.
      let declared = ancestor.members[name]?.properties.last {
        $0.isStatic == isStatic && !$0.fact.traits.contains(.override)
      }
      if let declared { return declared }
    }
    return nil
  }

  /// The setter of its subscript, if it has just one. It is then a collection of the project's own.
  var subscriptSetter: Function? {
    let setters = members[.subscriptSetter]?.functions.filter { !$0.isStatic } ?? []
    return setters.count == 1 ? setters[0] : nil
  }

  /// The property behind an Objective-C instance variable, which may be inherited.
  func instanceVariable(_ name: Name) -> Property? {
    for ancestor in lineage {
      if let variable = ancestor.members[name]?.variable { return variable }
    }
    return nil
  }
}

/// A property, an instance variable or a global variable.
final class Property: Entity {
  /// Its index among all the project's properties.
  let number: Int
  fileprivate(set) var fact: PropertyFact
  let file: SourceFile
  let owner: TypeEntity?
  /// Its getter, or the function that computes its initial value.
  fileprivate(set) var getter: Function?
  fileprivate(set) var setter: Function?

  fileprivate init(number: Int, fact: PropertyFact, file: SourceFile, owner: TypeEntity?) {
    self.number = number
    self.fact = fact
    self.file = file
    self.owner = owner
    getter = fact.getter.map { file.functions[Int($0)] }
    setter = fact.setter.map { file.functions[Int($0)] }
  }

  var name: Name { fact.name }
  var strength: Strength { fact.strength }
  var site: FilePosition { FilePosition(file: file, position: fact.position) }
  var isStatic: Bool { fact.traits.contains(.static) }
  var isOutlet: Bool { fact.traits.contains(.outlet) }
  var isStored: Bool { fact.traits.isDisjoint(with: [.computed, .opaque, .override]) }
  /// Whether a struct's memberwise initialiser takes it. It takes no `let` with an initial value.
  var isMemberwiseParameter: Bool {
    !isStatic && !(fact.traits.contains(.constant) && fact.getter != nil)
  }
  var willSet: Function? { fact.willSet.map { file.functions[Int($0)] } }
  var didSet: Function? { fact.didSet.map { file.functions[Int($0)] } }
  /// The function that reading the property calls, if it is computed.
  var computingGetter: Function? { fact.traits.contains(.computed) ? getter : nil }

  /// Whether the two are the same, or one is a protocol's requirement that the other meets.
  func mayBe(_ other: Property) -> Bool {
    if self === other { return true }
    guard name == other.name, let owner, let otherOwner = other.owner else { return false }
    if owner.kind == .protocol, otherOwner.mayAdopt(owner) { return true }
    return otherOwner.kind == .protocol && owner.mayAdopt(otherOwner)
  }
}

/// A function, an accessor, an initial value, or a file's top-level code.
final class Function: Entity {
  /// Its index among all the project's functions.
  let number: Int
  let fact: FunctionFact
  let file: SourceFile
  let owner: TypeEntity?

  fileprivate init(number: Int, fact: FunctionFact, file: SourceFile, owner: TypeEntity?) {
    self.number = number
    self.fact = fact
    self.file = file
    self.owner = owner
  }

  var name: Name { fact.name }
  var kind: FunctionFact.Kind { fact.kind }
  /// Whether it runs without an instance, as a global function does too.
  var isStatic: Bool { owner == nil || fact.traits.contains(.static) }
  /// Even a requirement of a Swift protocol has instructions, which declare `self`.
  var hasInstructions: Bool { !fact.body.isEmpty }
  var parameters: ArraySlice<ParameterFact> { file.facts.parameters[fact.parameters.range] }

  /// Whether it is an Objective-C method that other files can see, and so can a library's users.
  var isDeclaredInHeader: Bool {
    file.isObjectiveC && owner?.members[name]?.functions.contains { $0.file !== file } == true
  }

  func parameter(_ index: Int) -> ParameterFact {
    file.facts.parameters[fact.parameters.range.lowerBound + index]
  }
}

/// Joins the facts of all files into the entities of a ``Project``.
final class IndexBuilder {
  /// An extension can extend a type that another extension declares, so types are declared in
  /// rounds. Each round after the first resolves at least one more level of such extensions.
  private static let declarationRounds = 5
  /// How many levels of inheritance are followed.
  private static let inheritanceDepthLimit = 100

  let files: [SourceFile]
  private(set) var types: [TypeEntity] = []
  private(set) var functionCount = 0
  private(set) var propertyCount = 0
  private(set) var lookup = TypeLookup()
  private(set) var externals: [Name: TypeEntity] = [:]
  private(set) var globals: [Name: TypeEntity.Members] = [:]
  private(set) var addedMethods: [Name: [Function]] = [:]
  private(set) var methodNames: Set<Name> = []
  private(set) var functionAliases: Set<Name> = []
  private(set) var spellings: [Name: String] = [:]
  /// For each capitalised name, how many files outside the tests have it.
  private(set) var mentionCounts: [Name: Int] = [:]

  /// The capitalised names of all files, in the order in which they first occur.
  private var capitalizedNames: [Name] = []
  /// The `@synthesize` and `@dynamic` lines of each class, which declare no members.
  private var directives: [TypeEntity: [Property]] = [:]

  init(_ sources: [ParsedSource]) {
    files = sources.map(SourceFile.init)
    for file in files { addSpellings(of: file) }
    let ownersByFile = declareTypes()
    for (file, owners) in zip(files, ownersByFile) {
      for type in owners.joined() {
        if file.isObjectiveC { type.hasObjectiveCPart = true } else { type.hasSwiftPart = true }
      }
      declareFunctions(of: file, owners: owners)
      declareProperties(of: file, owners: owners)
    }
    for type in types { completeLineage(of: type, depth: 0) }
    inheritAddedProtocols()
    for type in types where type.hasObjectiveCPart { synthesizeProperties(of: type) }
    expandAliases()
    linkDescendants()
    declareRemainingExternals()
  }

  /// Entities refer to each other strongly, so they have to be taken apart to be freed.
  static func breakCycles(in types: [TypeEntity], _ files: [SourceFile]) {
    for type in types {
      type.parts = []
      type.members = [:]
      type.storedProperties = []
      type.nested = [:]
      type.lineage = []
      type.descendants = []
      type.expansion = nil
    }
    for file in files { file.functions = [] }
  }

  private func addSpellings(of file: SourceFile) {
    file.facts.spellings.withUnsafeBufferPointer { buffer in
      for bytes in buffer.split(separator: 0) {
        let name = Name(bytes: bytes)
        if name.isCapitalized, !file.isTest { mentionCounts[name, default: 0] += 1 }
        guard spellings[name] == nil else { continue }
        spellings[name] = String(decoding: bytes, as: UTF8.self)
        if name.isCapitalized { capitalizedNames.append(name) }
      }
    }
  }

  // MARK: Types

  /// For each of a file's ``FileFacts/types``, the entities that get its members.
  ///
  /// A declaration has one entity. An extension has several if its name is ambiguous.
  private typealias Owners = [[TypeEntity]]

  private func declareTypes() -> [Owners] {
    var ownersByFile = files.map { Owners(repeating: [], count: $0.facts.types.count) }
    for round in 0..<Self.declarationRounds {
      for (index, file) in files.enumerated() {
        declareTypes(of: file, owners: &ownersByFile[index], round: round)
      }
    }
    return ownersByFile
  }

  private func declareTypes(of file: SourceFile, owners: inout Owners, round: Int) {
    for (index, fact) in file.facts.types.enumerated() where owners[index].isEmpty {
      if fact.kind == .extension {
        // An extension waits until every file's top-level types are declared.
        guard round > 0 else { continue }
        owners[index] = extend(by: fact, in: file, isLastRound: round == Self.declarationRounds - 1)
      } else if let parentIndex = fact.parent {
        guard let parent = owners[Int(parentIndex)].first else { continue }
        owners[index] = [declare(fact, in: file, parent: parent)]
      } else {
        owners[index] = [declare(fact, in: file, parent: nil)]
      }
    }
  }

  private func declare(_ fact: TypeFact, in file: SourceFile, parent: TypeEntity?) -> TypeEntity {
    let part = TypeEntity.Part(file: file, fact: fact)
    // The two sides of an `#if` may each declare the type.
    let twin = parent == nil ? lookup.topLevel[fact.name]?.last : parent?.nested[fact.name]
    if let twin, twin.parts[0].file === file, twin.kind == fact.kind, fact.kind != .alias {
      twin.parts.append(part)
      return twin
    }

    let type = TypeEntity(name: fact.name, kind: fact.kind, parent: parent)
    type.parts = [part]
    types.append(type)
    if let parent {
      parent.nested[fact.name] = type
    } else {
      lookup.topLevel[fact.name, default: []].append(type)
    }
    // Nibs and Objective-C know the type by its `@objc(…)` name, which is always top-level.
    if fact.runtimeName != .none, fact.runtimeName != fact.name || parent != nil {
      lookup.topLevel[fact.runtimeName, default: []].append(type)
    }
    return type
  }

  /// Adds an extension to the types that it may extend, and returns those types.
  private func extend(by fact: TypeFact, in file: SourceFile, isLastRound: Bool) -> [TypeEntity] {
    var extended = declaredTypes(extendedBy: fact, in: file)
    // A later round may still declare the `B` of `extension A.B`.
    let canWait = fact.qualifier != .none && !isLastRound
    if extended.isEmpty, !canWait { extended = [external(fact.name)] }
    for type in extended { type.parts.append(TypeEntity.Part(file: file, fact: fact)) }
    return extended
  }

  private func declaredTypes(extendedBy fact: TypeFact, in file: SourceFile) -> [TypeEntity] {
    if fact.qualifier != .none {
      let reference = TypeReference(name: fact.name, qualifier: fact.qualifier)
      return lookup.declaredType(reference, in: nil, file: file).map { [$0] } ?? []
    }
    let nearest = lookup.nearestTypes(named: fact.name, to: file.folders, from: file)
    return nearest.compactMap { lookup.expand($0, external: external).nominal }
  }

  /// The one entity for a type that the project uses and does not declare.
  @discardableResult
  private func external(_ name: Name) -> TypeEntity {
    if let known = externals[name] { return known }
    let type = TypeEntity(name: name, kind: .external)
    externals[name] = type
    types.append(type)
    type.lineage = [type]
    if let superclass = FrameworkClasses.superclass(of: spellings[name] ?? "") {
      type.lineage += external(spelled: superclass).lineage
    }
    return type
  }

  @discardableResult
  private func external(spelled text: String) -> TypeEntity {
    let name = Name(text)
    spellings[name] = text
    return external(name)
  }

  /// Declares every type that a later lookup can ask for, so that no lookup changes the index.
  private func declareRemainingExternals() {
    for name in capitalizedNames { external(name) }
    for text in FrameworkClasses.impliedTypes { external(spelled: text) }

    // A few types, such as `id` and `dispatch_queue_t`, are not capitalised.
    func declareIfLowercase(_ reference: TypeReference) {
      if reference.name != .none, !reference.name.isCapitalized { external(reference.name) }
    }
    for file in files {
      for property in file.facts.properties { declareIfLowercase(property.type) }
      for function in file.facts.functions { declareIfLowercase(function.result) }
      for parameter in file.facts.parameters { declareIfLowercase(parameter.type) }
      for reference in file.facts.typeReferences { declareIfLowercase(reference) }
    }
  }

  // MARK: Members

  private func declareFunctions(of file: SourceFile, owners: Owners) {
    for fact in file.facts.functions {
      let types = fact.owner.map { owners[Int($0)] } ?? []
      let function = Function(number: functionCount, fact: fact, file: file, owner: types.first)
      functionCount += 1
      file.functions.append(function)

      guard fact.kind.isMember else { continue }
      if fact.kind == .method, !types.isEmpty { methodNames.insert(fact.name) }
      if types.isEmpty { globals[fact.name, default: .init()].functions.append(function) }
      for type in types { type.members[fact.name, default: .init()].functions.append(function) }
      if function.owner?.kind == .external { addedMethods[fact.name, default: []].append(function) }
    }
  }

  private func declareProperties(of file: SourceFile, owners: Owners) {
    for fact in file.facts.properties {
      let types = fact.owner.map { owners[Int($0)] } ?? []
      let property = Property(number: propertyCount, fact: fact, file: file, owner: types.first)
      propertyCount += 1
      guard fact.traits.isDisjoint(with: [.synthesized, .dynamic]) else {
        for type in types { directives[type, default: []].append(property) }
        continue
      }

      if types.isEmpty { globals[fact.name, default: .init()].properties.append(property) }
      for type in types {
        type.members[fact.name, default: .init()].properties.append(property)
        if !fact.traits.contains(.computed) { type.storedProperties.append(property) }
      }
    }
  }

  /// Joins each Objective-C property of a class with its instance variable and its accessors.
  private func synthesizeProperties(of type: TypeEntity) {
    let synthesis = PropertySynthesis(of: type, directives: directives[type] ?? []) {
      self.spellings[$0] ?? ""
    }
    for variable in type.storedProperties where variable.fact.traits.contains(.instanceVariable) {
      type.members[variable.name]?.variable = variable
    }
    for plan in synthesis.plans {
      let property = plan.property
      if property.owner === type {
        property.fact = plan.fact
        property.getter = plan.getter
        property.setter = plan.setter
      }
      guard let name = plan.variableName else { continue }
      type.members[name, default: .init()].variable = property
      guard let declared = plan.declaredVariable else { continue }
      type.members[name]?.properties = [property]
      type.storedProperties.removeAll { $0 === declared }
    }
  }

  // MARK: Inheritance

  /// Passes the protocols that the project adds to a framework's class on to its subclasses.
  private func inheritAddedProtocols() {
    for type in types {
      for ancestor in type.lineage.dropFirst() where ancestor.kind == .external {
        let added = ancestor.lineage.filter { $0.kind == .protocol && !type.lineage.contains($0) }
        type.lineage += added
      }
    }
  }

  /// Adds to a type's lineage what its declaration and its extensions inherit.
  private func completeLineage(of type: TypeEntity, depth: Int) {
    // An external type starts out with its superclasses. It gets the protocols of the project's
    // extensions on its own turn, and not when a subclass asks.
    let isSettled = type.kind == .external ? depth > 0 : !type.lineage.isEmpty
    guard !isSettled, depth <= Self.inheritanceDepthLimit else { return }
    // Setting the lineage before the recursion ends a loop of classes that inherit each other.
    if type.lineage.isEmpty { type.lineage = [type] }
    guard type.kind != .alias else { return }

    var ancestors = Array(type.lineage.dropFirst())
    var seen = Set(type.lineage)
    for part in type.parts {
      for reference in part.inherited {
        let inherited = lookup.resolve(
          reference, in: type.parent, file: part.file, external: external)
        guard let parent = inherited.nominal else { continue }
        completeLineage(of: parent, depth: depth + 1)
        ancestors += parent.lineage.filter { seen.insert($0).inserted }
      }
    }
    let superclasses = ancestors.filter { $0.kind != .protocol }
    let protocols = ancestors.filter { $0.kind == .protocol }
    type.lineage = [type] + superclasses + protocols
  }

  private func expandAliases() {
    for alias in types where alias.kind == .alias {
      let expansion = lookup.expand(alias, external: external)
      alias.expansion = expansion
      if expansion.isFunction { functionAliases.insert(alias.name) }
    }
  }

  private func linkDescendants() {
    for type in types where type.kind == .class || type.isValue {
      for ancestor in type.lineage.dropFirst() { ancestor.descendants.append(type) }
    }
  }
}
