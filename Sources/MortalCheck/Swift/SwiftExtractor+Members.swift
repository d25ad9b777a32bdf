internal import SwiftSyntax

extension SwiftExtractor {
  @discardableResult
  func addFunction(_ fact: FunctionFact, lowering: (BodyLowering) -> Void) -> Int32 {
    let body = BodyLowering(of: fact, extractor: self)
    lowering(body)
    var fact = fact
    fact.body = builder.facts.instructions.appendRun(body.instructions)
    return builder.facts.functions.appendIndexed(fact)
  }

  func addMethod(_ function: FunctionDeclSyntax, to owner: Int32?, inheriting shared: Traits) {
    declareGenerics(function.genericParameterClause)
    let marks = marks(function.attributes, function.modifiers)
    let fact = FunctionFact(
      name: name(function.name), kind: .method, owner: owner, traits: marks.traits.union(shared),
      selector: marks.runtimeName, result: reference(to: function.signature.returnClause?.type),
      position: position(of: function.name))
    add(fact, signature: function.signature, body: function.body)
  }

  func addInitializer(_ initializer: InitializerDeclSyntax, to owner: Int32?) {
    declareGenerics(initializer.genericParameterClause)
    let fact = FunctionFact(
      name: builder.name("init"), kind: .initializer, owner: owner,
      traits: marks(initializer.attributes, initializer.modifiers).traits,
      position: position(of: initializer.initKeyword))
    add(fact, signature: initializer.signature, body: initializer.body)
  }

  func addCases(_ cases: EnumCaseDeclSyntax, to owner: Int32?) {
    for element in cases.elements {
      guard let payload = element.parameterClause?.parameters else { continue }
      let parameters = payload.map {
        ParameterFact(
          label: $0.firstName.map(name) ?? .none, type: reference(to: $0.type),
          hasDefault: $0.defaultValue != nil)
      }
      let fact = FunctionFact(
        name: name(element.name), kind: .enumCase, owner: owner, traits: .static,
        parameters: builder.facts.parameters.appendRun(parameters), position: position(of: element))
      builder.facts.functions.append(fact)
    }
  }

  func addProperties(_ variable: VariableDeclSyntax, to owner: Int32?, inheriting shared: Traits) {
    let marks = marks(variable.attributes, variable.modifiers)
    // In `var a, b: T` the type is written once, after the names that have it.
    var laterType: TypeSyntax?
    let types = variable.bindings.reversed().map { binding in
      laterType = binding.typeAnnotation?.type ?? (binding.initializer == nil ? laterType : nil)
      return laterType
    }
    for (binding, type) in zip(variable.bindings, types.reversed()) {
      guard let token = binding.pattern.as(IdentifierPatternSyntax.self)?.identifier else {
        continue
      }
      var property = PropertyFact(
        name: name(token), owner: owner, type: reference(to: type), strength: marks.strength,
        traits: marks.traits.union(shared), runtimeName: marks.runtimeName,
        position: position(of: token))
      if owner == nil { property.traits.insert(.static) }
      if variable.bindingSpecifier.text == "let" { property.traits.insert(.constant) }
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

  private func add(_ fact: FunctionFact, signature: FunctionSignatureSyntax, body: CodeBlockSyntax?)
  {
    var fact = fact
    let parameters = signature.parameterClause.parameters
    fact.parameters = builder.facts.parameters.appendRun(
      parameters.map {
        ParameterFact(
          label: name($0.firstName), type: reference(to: $0.type),
          hasDefault: $0.defaultValue != nil, isVariadic: $0.ellipsis != nil,
          defaultFlag: $0.defaultValue?.value.as(BooleanLiteralExprSyntax.self).map {
            $0.literal.text == "true"
          })
      })
    addFunction(fact) { lowering in
      guard let body else { return }
      lowering.declareParameters(parameters.map { name($0.secondName ?? $0.firstName) })
      lowering.lowerBody(body.statements)
    }
  }

  private func addAccessors(_ block: AccessorBlockSyntax, to property: inout PropertyFact) {
    switch block.accessors {
    case .getter(let statements):
      property.traits.insert(.computed)
      property.getter = addAccessor(.getter, of: property) { $0.lowerBody(statements) }
    case .accessors(let accessors):
      for accessor in accessors {
        let keyword = accessor.accessorSpecifier.text
        let kind: FunctionFact.Kind =
          keyword == "get" ? .getter : keyword == "set" ? .setter : .observer
        if !keyword.hasSuffix("Set") { property.traits.insert(.computed) }
        guard let body = accessor.body else { continue }
        let parameter =
          accessor.parameters.map { name($0.name) }
          ?? builder.name(keyword == "didSet" ? "oldValue" : "newValue")
        let index = addAccessor(kind, of: property) {
          if kind != .getter { $0.declareParameters([parameter]) }
          $0.lowerBody(body.statements)
        }
        if kind == .getter { property.getter = index }
        if kind == .setter { property.setter = index }
      }
    @unknown default: property.traits.insert(.opaque)
    }
  }

  private func addAccessor(
    _ kind: FunctionFact.Kind, of property: PropertyFact, lowering: (BodyLowering) -> Void
  ) -> Int32 {
    var fact = FunctionFact(
      name: property.name, kind: kind, owner: property.owner, traits: property.traits,
      position: property.position)
    if kind == .setter || kind == .observer {
      let parameter = ParameterFact(label: .none, type: property.type)
      fact.parameters = builder.facts.parameters.appendRun([parameter])
    } else {
      fact.result = property.type
    }
    return addFunction(fact, lowering: lowering)
  }
}
