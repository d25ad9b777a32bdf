internal import SwiftSyntax

extension BodyLowering {
  func lower(_ call: FunctionCallExprSyntax) -> Slot? {
    var callee = call.calledExpression
    if let specialized = callee.as(GenericSpecializationExprSyntax.self) {
      callee = specialized.expression
      if let name = callee.as(DeclReferenceExprSyntax.self).map({ extractor.name($0.baseName) }),
        Language.collections.contains(name)
      {
        return lowerNewCollection(
          extractor.reference(name, specialized.genericArgumentClause), call)
      }
    }
    switch Syntax(callee).as(SyntaxEnum.self) {
    case .memberAccessExpr(let access):
      return lower(call, of: access.declName.baseName, on: lowerBase(access.base))
    case .declReferenceExpr(let reference) where !isLocalFunction(reference.baseName, in: call):
      return lower(call, of: reference.baseName, on: implicitBase)
    case .arrayExpr(let array):
      return lowerNewCollection(elementType(array.elements.first?.expression), call)
    case .dictionaryExpr(let dictionary):
      guard case .elements(let pairs) = dictionary.content else { return nil }
      return lowerNewCollection(elementType(pairs.first?.value), call)
    default:
      let closure =
        callee.as(ClosureExprSyntax.self).map { lower($0, isCalledAtOnce: true) } ?? lower(callee)
      _ = lowerArguments(of: call, elementsOf: nil)
      return closure.map { emit(.invoke($0)) }
    }
  }

  /// A variable does not hide a method of its name from a call with labels.
  private func isLocalFunction(_ token: TokenSyntax, in call: FunctionCallExprSyntax) -> Bool {
    guard let variable = variable(extractor.name(token)) else { return false }
    let next = instructions.dropFirst(Int(variable) + 1).first?.operation
    if case .beginClosure(let name, _) = next, name != .none { return true }
    return call.arguments.allSatisfy { $0.label == nil }
  }

  private func lower(
    _ call: FunctionCallExprSyntax, of token: TokenSyntax, on base: Instruction.Base
  ) -> Slot {
    let name = extractor.name(token)
    var collection: Slot?
    if case .value(let slot) = base, Language.iterators.contains(name) { collection = slot }
    let arguments = lowerArguments(of: call, elementsOf: collection)
    return emit(
      .call(name, arguments: builder.facts.arguments.appendRun(arguments), of: base),
      at: extractor.position(of: token))
  }

  private func lowerArguments(of call: FunctionCallExprSyntax, elementsOf collection: Slot?)
    -> [Argument]
  {
    var arguments = call.arguments.map { argument in
      let value =
        argument.expression.as(ClosureExprSyntax.self).map { lower($0, elementsOf: collection) }
        ?? lower(argument.expression)
      return Argument(label: argument.label.map(extractor.name) ?? .none, value: value)
    }
    if let closure = call.trailingClosure {
      arguments.append(Argument(value: lower(closure, elementsOf: collection), isTrailing: true))
    }
    for extra in call.additionalTrailingClosures {
      arguments.append(Argument(label: extractor.name(extra.label), value: lower(extra.closure)))
    }
    return arguments
  }

  /// Lowers `[Element]()` or `Set<Element>()`.
  private func lowerNewCollection(_ element: TypeReference, _ call: FunctionCallExprSyntax) -> Slot?
  {
    let isEmpty = lowerArguments(of: call, elementsOf: nil).isEmpty
    return cast(isEmpty ? emit(.constant(.nothing)) : nil, to: extractor.collection(of: element))
  }

  private func elementType(_ expression: ExprSyntax?) -> TypeReference {
    let token = expression?.as(DeclReferenceExprSyntax.self)?.baseName
    return token.map { extractor.reference(extractor.name($0), nil) } ?? TypeReference()
  }

  /// - Parameter collection: What the closure is run on, an element at a time.
  func lower(
    _ closure: ClosureExprSyntax, elementsOf collection: Slot? = nil, isCalledAtOnce: Bool = false
  ) -> Slot {
    // The code around a closure evaluates its capture list, so that code holds even a weak `self`.
    let captures = (closure.signature?.capture?.items ?? []).map { capture in
      (capture, capture.initializer.map { lower($0.value) } ?? lowerIdentifier(capture.name))
    }
    let element = collection.map { emit(.element(of: $0)) }
    return inClosure(
      named: .none, isInline: isCalledAtOnce || collection != nil,
      at: extractor.position(of: closure)
    ) {
      for (capture, value) in captures {
        let keyword = capture.specifier?.specifier.text
        let strength: Strength = keyword == nil ? .strong : keyword == "weak" ? .weak : .unowned
        let name = extractor.name(capture.name)
        introduce(name, by: .capture(name, value: value, strength: strength), at: nil)
      }
      let parameters = parameters(of: closure)
      for (name, type) in parameters {
        declare(name, as: cast(parameters.count == 1 ? element : nil, to: type))
      }
      lowerBody(closure.statements)
    }
  }

  func lowerLocalFunction(_ function: FunctionDeclSyntax) {
    let name = extractor.name(function.name)
    let variable = declare(name, as: nil)
    let closure = inClosure(named: name, isInline: false, at: extractor.position(of: function)) {
      for parameter in function.signature.parameterClause.parameters {
        declare(
          extractor.name(parameter.secondName ?? parameter.firstName),
          as: cast(nil, to: extractor.reference(to: parameter.type)))
      }
      lowerBody(function.body?.statements)
    }
    emit(.write(variable: variable, value: closure))
  }

  private func parameters(of closure: ClosureExprSyntax) -> [(Name, TypeReference)] {
    switch closure.signature?.parameterClause {
    case .simpleInput(let list): list.map { (extractor.name($0.name), TypeReference()) }
    case .parameterClause(let clause):
      clause.parameters.map {
        (extractor.name($0.secondName ?? $0.firstName), extractor.reference(to: $0.type))
      }
    default: [(builder.name("$0"), TypeReference())]
    }
  }

  private func inClosure(named name: Name, isInline: Bool, at position: Position, body: () -> Void)
    -> Slot
  {
    let outer = (closureStart, exits)
    emit(.beginClosure(name: name, isInline: isInline), at: position)
    (closureStart, exits) = (scope.count, Exits())
    if isInline {
      inScope(body)
    } else {
      inBranch {
        body()
        exits.jumps = 0
      }
    }
    (closureStart, exits) = outer
    return emit(.endClosure, at: position)
  }
}
