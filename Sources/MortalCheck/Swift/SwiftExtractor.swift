internal import SwiftParser
internal import SwiftSyntax

/// Reduces a Swift file to its facts. It reads the declarations, and ``BodyLowering`` their bodies.
final class SwiftExtractor {
  /// How deeply the parser lets brackets nest.
  private static let bracketDepthLimit = 256

  let builder: FactBuilder
  let reader: SyntaxReader

  private init(source: [UInt8]) {
    builder = FactBuilder(source: source)
    reader = SyntaxReader(builder: builder)
  }

  /// - Parameter source: Well-formed UTF-8.
  static func facts(of source: [UInt8]) -> FileFacts {
    let extractor = SwiftExtractor(source: source)
    extractor.parse(source)
    return extractor.builder.facts
  }

  static func tree(of source: [UInt8]) -> SourceFileSyntax {
    source.withUnsafeBufferPointer {
      Parser.parse(source: $0, maximumNestingLevel: bracketDepthLimit)
    }
  }

  // MARK: Files

  private func parse(_ source: [UInt8]) {
    if let offset = NestingGuard.excess(in: source) {
      builder.facts.header.damage = .nesting(line: builder.position(at: offset).line)
      return
    }
    let tree = Self.tree(of: source)
    if tree.hasError { builder.facts.header.damage = .syntax(line: lineOfFirstError(in: tree)) }

    var topLevelCode: [CodeBlockItemSyntax] = []
    addGlobals(tree.statements, topLevelCode: &topLevelCode)
    guard let first = topLevelCode.first else { return }
    let fact = FunctionFact(name: .none, kind: .topLevelCode, position: reader.position(of: first))
    addFunction(fact) { lowering in
      for item in topLevelCode { lowering.lower(item) }
    }
  }

  private func lineOfFirstError(in tree: SourceFileSyntax) -> Int32 {
    var node = Syntax(tree)
    for _ in 0..<FactBuilder.depthLimit {
      guard let child = node.children(viewMode: .all).first(where: \.hasError) else { break }
      node = child
    }
    return reader.position(of: node).line
  }

  /// Adds a file's declarations, and collects its other statements.
  private func addGlobals(
    _ items: CodeBlockItemListSyntax, topLevelCode: inout [CodeBlockItemSyntax]
  ) {
    for item in items {
      if let conditional = item.item.as(IfConfigDeclSyntax.self) {
        for case .statements(let items) in conditional.clauses.compactMap(\.elements) {
          addGlobals(items, topLevelCode: &topLevelCode)
        }
      } else if case .decl(let declaration) = item.item {
        add(declaration, to: nil)
      } else {
        topLevelCode.append(item)
      }
    }
  }

  /// - Parameters:
  ///   - owner: The type that the declaration is in, as an index in ``FileFacts/types``.
  ///   - shared: The traits that the type passes on to its members.
  func add(_ declaration: DeclSyntax, to owner: Int32?, inheriting shared: Traits = []) {
    guard builder.descend(at: declaration.position.utf8Offset) else { return }
    defer { builder.ascend() }
    switch Syntax(declaration).as(SyntaxEnum.self) {
    case .classDecl(let type): addGenericType(type, kind: .class, to: owner)
    case .actorDecl(let type): addGenericType(type, kind: .class, to: owner)
    case .structDecl(let type): addGenericType(type, kind: .struct, to: owner)
    case .enumDecl(let type): addGenericType(type, kind: .enum, to: owner)
    case .protocolDecl(let type): addType(type, kind: .protocol, to: owner)
    case .extensionDecl(let type): addExtension(type)
    case .typeAliasDecl(let alias):
      reader.withGenerics(alias.genericParameterClause) { addAlias(alias, to: owner) }
    case .associatedTypeDecl(let type): addAssociatedType(type, to: owner)
    case .variableDecl(let variable): addProperties(variable, to: owner, inheriting: shared)
    case .functionDecl(let method):
      reader.withGenerics(method.genericParameterClause) {
        addMethod(method, to: owner, inheriting: shared)
      }
    case .initializerDecl(let initializer):
      reader.withGenerics(initializer.genericParameterClause) {
        addInitializer(initializer, to: owner)
      }
    case .subscriptDecl(let accessor):
      reader.withGenerics(accessor.genericParameterClause) { addSubscript(accessor, to: owner) }
    case .deinitializerDecl(let deinitializer): addDeinitializer(deinitializer, to: owner)
    case .enumCaseDecl(let cases): addCases(cases, to: owner)
    case .ifConfigDecl(let conditional):
      for case .decls(let members) in conditional.clauses.compactMap(\.elements) {
        for member in members { add(member.decl, to: owner, inheriting: shared) }
      }
    case .importDecl(let module):
      if let name = module.path.first?.name.text, FrameworkClasses.testModules.contains(name) {
        builder.facts.header.importsTestFramework = true
      }
    default: break
    }
  }

  // MARK: Types

  private func addGenericType(
    _ type: some DeclGroupSyntax & NamedDeclSyntax & WithGenericParametersSyntax,
    kind: TypeFact.Kind, to parent: Int32?
  ) {
    reader.withGenerics(type.genericParameterClause) { addType(type, kind: kind, to: parent) }
  }

  private func addType(
    _ type: some DeclGroupSyntax & NamedDeclSyntax, kind: TypeFact.Kind, to parent: Int32?
  ) {
    let fact = TypeFact(
      name: reader.name(type.name), kind: kind, parent: parent,
      position: reader.position(of: type.name))
    add(fact, withMembersOf: type)
  }

  private func addExtension(_ syntax: ExtensionDeclSyntax) {
    let extended = reader.reference(to: syntax.extendedType)
    let fact = TypeFact(
      name: extended.isCollection ? builder.name("Array") : extended.name, kind: .extension,
      qualifier: extended.qualifier, position: reader.position(of: syntax.extendedType))
    add(fact, withMembersOf: syntax)
  }

  private func add(_ fact: TypeFact, withMembersOf group: some DeclGroupSyntax) {
    let modifiers = reader.modifiers(group.modifiers, attributes: group.attributes)
    let inherited = group.inheritanceClause?.inheritedTypes.map { reader.reference(to: $0.type) }
    var fact = fact
    fact.inherited = builder.facts.typeReferences.appendIndexed(contentsOf: inherited ?? [])
    fact.traits = modifiers.traits
    fact.runtimeName = modifiers.runtimeName
    // `@objc` exposes the members of an extension or a protocol. A class needs `@objcMembers`.
    if fact.kind == .class, !modifiers.hasObjCMembers { fact.traits.remove(.exposed) }
    let index = builder.facts.types.appendIndexed(fact)

    let passedOn: Traits = fact.kind == .extension ? [.exposed, .private, .public] : .exposed
    let shared = fact.traits.intersection(passedOn)
    for member in group.memberBlock.members { add(member.decl, to: index, inheriting: shared) }
  }

  private func addAlias(_ alias: TypeAliasDeclSyntax, to parent: Int32?) {
    let target = reader.reference(to: alias.initializer.value)
    let inherited = builder.facts.typeReferences.appendIndexed(contentsOf: [target])
    let fact = TypeFact(
      name: reader.name(alias.name), kind: .alias, parent: parent, inherited: inherited,
      traits: reader.modifiers(of: alias).traits, position: reader.position(of: alias.name))
    builder.facts.types.append(fact)
  }

  /// An associated type is an alias for an unknown type.
  private func addAssociatedType(_ type: AssociatedTypeDeclSyntax, to parent: Int32?) {
    let fact = TypeFact(
      name: reader.name(type.name), kind: .alias, parent: parent,
      position: reader.position(of: type))
    builder.facts.types.append(fact)
  }

  // MARK: Functions

  /// Adds a function whose body `lower` produces, and returns its index.
  @discardableResult
  private func addFunction(_ fact: FunctionFact, lower: (BodyLowering) -> Void) -> Int32 {
    let lowering = BodyLowering(of: fact, extractor: self)
    lower(lowering)
    var fact = fact
    fact.body = builder.facts.instructions.appendIndexed(contentsOf: lowering.code.instructions)
    return builder.facts.functions.appendIndexed(fact)
  }

  private func addFunction(
    _ fact: FunctionFact, signature: FunctionSignatureSyntax, body: CodeBlockSyntax?
  ) {
    let parameters = signature.parameterClause.parameters
    let parameterFacts = parameters.map(parameterFact)
    var fact = fact
    fact.parameters = builder.facts.parameters.appendIndexed(contentsOf: parameterFacts)
    guard let body else {
      builder.facts.functions.append(fact)
      return
    }
    addFunction(fact) { lowering in
      lowering.code.declareParameters(parameters.map { reader.name($0.secondName ?? $0.firstName) })
      lowering.lowerBody(body.statements)
    }
  }

  private func parameterFact(_ parameter: FunctionParameterSyntax) -> ParameterFact {
    let flag = parameter.defaultValue?.value.as(BooleanLiteralExprSyntax.self)
    let type = reader.reference(to: parameter.type)
    return ParameterFact(
      label: reader.name(parameter.firstName), type: type,
      hasDefault: parameter.defaultValue != nil, isVariadic: parameter.ellipsis != nil,
      defaultFlag: flag.map { $0.literal.text == "true" },
      defaultType: typeCreated(by: parameter.defaultValue?.value, as: type))
  }

  /// The type that `Store(…)` names, or the wanted type for `.init(…)`.
  private func typeCreated(by value: ExprSyntax?, as wanted: TypeReference) -> Name {
    guard let callee = value?.as(FunctionCallExprSyntax.self)?.calledExpression else {
      return .none
    }
    if callee.trimmedDescription == ".init" { return wanted.isCollection ? .none : wanted.name }
    guard let reference = callee.as(DeclReferenceExprSyntax.self) else { return .none }
    let name = reader.name(reference.baseName)
    return name.isCapitalized ? name : .none
  }

  private func addMethod(_ method: FunctionDeclSyntax, to owner: Int32?, inheriting shared: Traits)
  {
    let modifiers = reader.modifiers(of: method)
    var fact = FunctionFact(
      name: reader.name(method.name), kind: .method, owner: owner,
      traits: modifiers.traits.union(shared), selector: modifiers.runtimeName,
      result: reader.reference(to: method.signature.returnClause?.type),
      position: reader.position(of: method.name))
    if Self.needsSpecialCall(method.signature) { fact.traits.insert(.needsSpecialCall) }
    addFunction(fact, signature: method.signature, body: method.body)
  }

  private static func needsSpecialCall(_ signature: FunctionSignatureSyntax) -> Bool {
    signature.effectSpecifiers != nil
      || signature.parameterClause.parameters.contains {
        $0.ellipsis != nil || $0.type.as(AttributedTypeSyntax.self)?.specifiers.isEmpty == false
      }
  }

  /// Each accessor becomes a method of its own, with the new value as its last parameter.
  private func addSubscript(_ syntax: SubscriptDeclSyntax, to owner: Int32?) {
    let bodies: [(keyword: String, statements: CodeBlockItemListSyntax?)] =
      switch syntax.accessorBlock?.accessors {
      case .getter(let statements): [("get", statements)]
      case .accessors(let accessors):
        accessors.map { ($0.accessorSpecifier.text, $0.body?.statements) }
      default: []
      }
    let parameters = syntax.parameterClause.parameters
    var names = parameters.map { reader.name($0.secondName ?? $0.firstName) }
    let isOfWrapper = parameters.first?.firstName.text == "_enclosingInstance"
    let wrapperKeyPath = isOfWrapper ? names.last : nil
    names.append(builder.name("newValue"))

    let result = reader.reference(to: syntax.returnClause.type)
    let parameterFacts = parameters.map(parameterFact) + [ParameterFact(label: .none, type: result)]
    var fact = FunctionFact(
      name: .none, kind: .method, owner: owner,
      // A use of a subscript is not in the call graph, so any code may call it.
      traits: reader.modifiers(of: syntax).traits.union(.public),
      parameters: builder.facts.parameters.appendIndexed(contentsOf: parameterFacts),
      result: result, position: reader.position(of: syntax.subscriptKeyword))
    for (keyword, statements) in bodies {
      fact.name = builder.name("subscript." + keyword)
      addFunction(fact) { lowering in
        lowering.wrapperKeyPath = wrapperKeyPath
        lowering.code.declareParameters(names)
        lowering.lowerBody(statements)
      }
    }
  }

  private func addInitializer(_ initializer: InitializerDeclSyntax, to owner: Int32?) {
    let fact = FunctionFact(
      name: builder.name("init"), kind: .initializer, owner: owner,
      traits: reader.modifiers(of: initializer).traits,
      position: reader.position(of: initializer.initKeyword))
    addFunction(fact, signature: initializer.signature, body: initializer.body)
  }

  private func addDeinitializer(_ deinitializer: DeinitializerDeclSyntax, to owner: Int32?) {
    let fact = FunctionFact(
      name: builder.name("deinit"), kind: .deinitializer, owner: owner,
      position: reader.position(of: deinitializer))
    addFunction(fact) { $0.lowerBody(deinitializer.body?.statements) }
  }

  /// A case with a payload is a static function. The other cases hold nothing, and are left out.
  private func addCases(_ cases: EnumCaseDeclSyntax, to owner: Int32?) {
    for element in cases.elements {
      guard let payload = element.parameterClause?.parameters else {
        let rawValue = element.rawValue?.value.as(StringLiteralExprSyntax.self)
        builder.noteText(rawValue?.segments.description ?? element.name.text)
        continue
      }
      let parameterFacts = payload.map { part in
        ParameterFact(
          label: part.firstName.map(reader.name) ?? .none, type: reader.reference(to: part.type),
          hasDefault: part.defaultValue != nil)
      }
      let parameters = builder.facts.parameters.appendIndexed(contentsOf: parameterFacts)
      let fact = FunctionFact(
        name: reader.name(element.name), kind: .enumCase, owner: owner, traits: .static,
        parameters: parameters, position: reader.position(of: element))
      builder.facts.functions.append(fact)
    }
  }

  // MARK: Properties

  private func addProperties(
    _ variable: VariableDeclSyntax, to owner: Int32?, inheriting shared: Traits
  ) {
    let modifiers = reader.modifiers(of: variable)
    var traits = modifiers.traits.union(shared)
    if owner == nil { traits.insert(.static) }
    if variable.bindingSpecifier.text == "let" { traits.insert(.constant) }

    for (binding, type) in zip(variable.bindings, Self.types(of: variable.bindings)) {
      guard let pattern = binding.pattern.as(IdentifierPatternSyntax.self) else { continue }
      var property = PropertyFact(
        name: reader.name(pattern.identifier), owner: owner, type: reader.reference(to: type),
        strength: modifiers.strength, traits: traits, runtimeName: modifiers.runtimeName,
        position: reader.position(of: pattern.identifier))
      if modifiers.wrappers.count == 1 { property.wrapper = modifiers.wrappers[0] }
      if type?.is(ImplicitlyUnwrappedOptionalTypeSyntax.self) == true {
        property.traits.insert(.implicitlyUnwrapped)
      }
      if let value = binding.initializer?.value {
        property.getter = addAccessor(.initialValue, of: property) { $0.lowerReturn(value) }
      }
      if let block = binding.accessorBlock { addAccessors(block, to: &property) }
      builder.facts.properties.append(property)
    }
  }

  /// The written type of each binding. In `var a, b: T`, the type after `b` is that of `a` too.
  private static func types(of bindings: PatternBindingListSyntax) -> [TypeSyntax?] {
    var types: [TypeSyntax?] = []
    var laterType: TypeSyntax?
    for binding in bindings.reversed() {
      if binding.typeAnnotation != nil || binding.initializer != nil {
        laterType = binding.typeAnnotation?.type
      }
      types.append(laterType)
    }
    return types.reversed()
  }

  private func addAccessors(_ block: AccessorBlockSyntax, to property: inout PropertyFact) {
    switch block.accessors {
    case .getter(let statements):
      property.traits.insert(.computed)
      property.getter = addAccessor(.getter, of: property) { $0.lowerBody(statements) }
    case .accessors(let accessors):
      for accessor in accessors { add(accessor, to: &property) }
    @unknown default:
      property.traits.insert(.opaque)
    }
  }

  private func add(_ accessor: AccessorDeclSyntax, to property: inout PropertyFact) {
    let keyword = accessor.accessorSpecifier.text
    if keyword != "willSet", keyword != "didSet" { property.traits.insert(.computed) }
    guard let body = accessor.body else { return }
    if keyword == "get" {
      property.getter = addAccessor(.getter, of: property) { $0.lowerBody(body.statements) }
      return
    }

    let writtenParameter = accessor.parameters.map { reader.name($0.name) }
    let parameter = writtenParameter ?? builder.name(keyword == "didSet" ? "oldValue" : "newValue")
    let kind: FunctionFact.Kind =
      switch keyword {
      case "set": .setter
      case "didSet": .didSet
      default: .willSet
      }
    let index = addAccessor(kind, of: property) { lowering in
      lowering.code.declareParameters([parameter])
      lowering.lowerBody(body.statements)
    }
    switch keyword {
    case "set": property.setter = index
    case "willSet": property.willSet = index
    case "didSet": property.didSet = index
    default: break
    }
  }

  private func addAccessor(
    _ kind: FunctionFact.Kind, of property: PropertyFact, lower: (BodyLowering) -> Void
  ) -> Int32 {
    var fact = FunctionFact(
      name: property.name, kind: kind, owner: property.owner, traits: property.traits,
      position: property.position)
    if kind == .getter || kind == .initialValue {
      fact.result = property.type
    } else {
      let parameter = ParameterFact(label: .none, type: property.type)
      let parameters = Array(repeating: parameter, count: kind == .didSet ? 2 : 1)
      fact.parameters = builder.facts.parameters.appendIndexed(contentsOf: parameters)
    }
    return addFunction(fact, lower: lower)
  }
}
