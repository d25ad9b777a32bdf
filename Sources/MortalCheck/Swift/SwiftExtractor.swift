internal import SwiftParser
internal import SwiftSyntax

/// Reduces a Swift file to its declarations. ``BodyLowering`` does their bodies.
final class SwiftExtractor {
  let builder: FactBuilder
  /// The generic parameters in scope, which must not be taken for the project's types.
  var genericNames: [Name] = []

  private init(source: [UInt8]) { builder = FactBuilder(source: source) }

  static func facts(of source: [UInt8]) -> FileFacts {
    let extractor = SwiftExtractor(source: source)
    if let offset = NestingGuard.excess(in: source) {
      extractor.builder.facts.header.damage = .nesting(
        line: extractor.builder.position(at: offset).line)
      return extractor.builder.facts
    }
    let tree = source.withUnsafeBufferPointer { Parser.parse(source: $0, maximumNestingLevel: 256) }
    if tree.hasError { extractor.noteFirstError(in: Syntax(tree)) }
    extractor.addFile(tree)
    return extractor.builder.facts
  }

  func name(_ token: TokenSyntax) -> Name {
    let text = token.text
    if text == "_" { return .none }
    return builder.name(text.utf8.first == 96 ? text.filter { $0 != "`" } : text)
  }

  func position(of node: some SyntaxProtocol) -> Position {
    builder.position(at: node.positionAfterSkippingLeadingTrivia.utf8Offset)
  }

  private func noteFirstError(in root: Syntax) {
    var node = root
    for _ in 0..<FactBuilder.depthLimit {
      guard let child = node.children(viewMode: .all).first(where: \.hasError) else { break }
      node = child
    }
    builder.facts.header.damage = .syntax(line: position(of: node).line)
  }

  private func addFile(_ file: SourceFileSyntax) {
    var code: [CodeBlockItemSyntax] = []
    addGlobals(file.statements, code: &code)
    guard let first = code.first else { return }
    let fact = FunctionFact(name: .none, kind: .topLevelCode, position: position(of: first))
    addFunction(fact) { body in
      for item in code { _ = body.lower(item) }
    }
  }

  private func addGlobals(_ items: CodeBlockItemListSyntax, code: inout [CodeBlockItemSyntax]) {
    for item in items {
      if let conditional = item.item.as(IfConfigDeclSyntax.self) {
        for case .statements(let items) in conditional.clauses.compactMap(\.elements) {
          addGlobals(items, code: &code)
        }
      } else if case .decl(let declaration) = item.item {
        add(declaration, to: nil)
      } else {
        code.append(item)
      }
    }
  }

  func add(_ declaration: DeclSyntax, to owner: Int32?, inheriting shared: Traits = []) {
    guard builder.descend(at: declaration.position.utf8Offset) else { return }
    let outerGenerics = genericNames.count
    defer {
      builder.ascend()
      genericNames.removeLast(genericNames.count - outerGenerics)
    }
    switch Syntax(declaration).as(SyntaxEnum.self) {
    case .classDecl(let type): addType(type, .class, type.name, type.genericParameterClause, owner)
    case .actorDecl(let type): addType(type, .class, type.name, type.genericParameterClause, owner)
    case .structDecl(let type):
      addType(type, .struct, type.name, type.genericParameterClause, owner)
    case .enumDecl(let type): addType(type, .enum, type.name, type.genericParameterClause, owner)
    case .protocolDecl(let type): addType(type, .protocol, type.name, nil, owner)
    case .extensionDecl(let type): addExtension(type)
    case .typeAliasDecl(let alias): addAlias(alias, to: owner)
    case .associatedTypeDecl(let type):
      builder.facts.types.append(
        TypeFact(name: name(type.name), kind: .alias, parent: owner, position: position(of: type)))
    case .variableDecl(let variable): addProperties(variable, to: owner, inheriting: shared)
    case .functionDecl(let function): addMethod(function, to: owner, inheriting: shared)
    case .initializerDecl(let initializer): addInitializer(initializer, to: owner)
    case .deinitializerDecl(let deinitializer):
      let fact = FunctionFact(
        name: builder.name("deinit"), kind: .deinitializer, owner: owner,
        position: position(of: deinitializer))
      addFunction(fact) { $0.lowerBody(deinitializer.body?.statements) }
    case .enumCaseDecl(let cases): addCases(cases, to: owner)
    case .ifConfigDecl(let conditional):
      for case .decls(let members) in conditional.clauses.compactMap(\.elements) {
        for member in members { add(member.decl, to: owner, inheriting: shared) }
      }
    case .importDecl(let module):
      if ["XCTest", "Testing", "Quick"].contains(module.path.first?.name.text) {
        builder.facts.header.importsTestFramework = true
      }
    default: break
    }
  }

  func declareGenerics(_ clause: GenericParameterClauseSyntax?) {
    genericNames += clause?.parameters.map { name($0.name) } ?? []
  }

  private func addType(
    _ type: some DeclGroupSyntax, _ kind: TypeFact.Kind, _ token: TokenSyntax,
    _ generics: GenericParameterClauseSyntax?, _ parent: Int32?
  ) {
    declareGenerics(generics)
    addGroup(
      type, TypeFact(name: name(token), kind: kind, parent: parent, position: position(of: token)))
  }

  private func addExtension(_ syntax: ExtensionDeclSyntax) {
    let extended = reference(to: syntax.extendedType)
    addGroup(
      syntax,
      TypeFact(
        name: extended.isCollection ? builder.name("Array") : extended.name, kind: .extension,
        qualifier: extended.qualifier, position: position(of: syntax.extendedType)))
  }

  private func addGroup(_ group: some DeclGroupSyntax, _ fact: TypeFact) {
    var fact = fact
    let marks = marks(group.attributes, group.modifiers)
    let inherited = group.inheritanceClause?.inheritedTypes.map { reference(to: $0.type) } ?? []
    fact.inherited = builder.facts.typeReferences.appendRun(inherited)
    (fact.traits, fact.runtimeName) = (marks.traits, marks.runtimeName)
    if fact.kind == .class, !marks.exposesMembers { fact.traits.remove(.exposed) }
    let index = builder.facts.types.appendIndexed(fact)
    let shared = fact.traits.intersection(
      fact.kind == .extension ? [.exposed, .private, .public] : .exposed)
    for member in group.memberBlock.members { add(member.decl, to: index, inheriting: shared) }
  }

  private func addAlias(_ alias: TypeAliasDeclSyntax, to parent: Int32?) {
    declareGenerics(alias.genericParameterClause)
    let target = builder.facts.typeReferences.appendRun([reference(to: alias.initializer.value)])
    let fact = TypeFact(
      name: name(alias.name), kind: .alias, parent: parent, inherited: target,
      traits: marks(alias.attributes, alias.modifiers).traits, position: position(of: alias.name))
    builder.facts.types.append(fact)
  }
}
