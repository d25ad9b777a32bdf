internal import SwiftSyntax

extension BodyLowering {
  /// Returns the slot of the expression's value, unless that is of no interest.
  func lower(_ expression: ExprSyntax) -> Slot? {
    guard builder.descend(at: expression.position.utf8Offset) else { return nil }
    defer { builder.ascend() }
    switch Syntax(expression).as(SyntaxEnum.self) {
    case .declReferenceExpr(let reference): return lowerIdentifier(reference.baseName)
    case .memberAccessExpr(let access):
      if access.declName.baseName.text == "none",
        access.base.map({ $0.as(DeclReferenceExprSyntax.self)?.baseName.text == "Optional" })
          ?? true
      {
        return emit(.constant(.nothing))
      }
      guard access.base != nil else { return nil }
      let (base, token) = (lowerBase(access.base), access.declName.baseName)
      return emit(.member(extractor.name(token), of: base), at: extractor.position(of: token))
    case .functionCallExpr(let call): return lower(call)
    case .closureExpr(let closure): return lower(closure)
    case .sequenceExpr(let sequence): return lowerOperators(Array(sequence.elements)[...])
    case .subscriptCallExpr(let access):
      let base = lower(access.calledExpression)
      lowerParts(of: access.arguments)
      return base.map { emit(.element(of: $0)) }
    case .optionalChainingExpr(let chain):
      let value = lower(chain.expression)
      unwrap(value, isChecked: false)
      return value
    case .forceUnwrapExpr(let wrapper): return lower(wrapper.expression)
    case .tryExpr(let attempt):
      noteError(from: attempt)
      return lower(attempt.expression)
    case .inOutExpr(let wrapper): return lower(wrapper.expression)
    case .genericSpecializationExpr(let wrapper): return lower(wrapper.expression)
    case .awaitExpr(let wrapper):
      exits.awaits += 1
      return lower(wrapper.expression)
    case .tupleExpr(let tuple):
      let parts = tuple.elements.map(\.expression)
      return parts.count == 1 ? lower(parts[0]) : lowerCollection(parts)
    case .arrayExpr(let array): return lowerCollection(array.elements.map(\.expression))
    case .dictionaryExpr(let dictionary):
      guard case .elements(let pairs) = dictionary.content else { return lowerCollection([]) }
      return lowerCollection(pairs.map(\.value))
    case .nilLiteralExpr: return emit(.constant(.nothing))
    case .booleanLiteralExpr(let flag):
      return emit(.constant(flag.literal.text == "true" ? .true : .false))
    case .superExpr: return variable(.receiver).map { emit(.read(variable: $0)) }
    case .ifExpr(let choice): return lower(choice)
    case .switchExpr(let choice): return lower(choice)
    case .integerLiteralExpr, .floatLiteralExpr, .keyPathExpr: break
    case .macroExpansionExpr(let macro):
      if !["selector", "keyPath"].contains(macro.macroName.text) { lowerParts(of: macro) }
    default: lowerParts(of: expression)
    }
    return nil
  }

  /// Lowers the expressions inside a node whose own value is of no interest.
  func lowerParts(of node: some SyntaxProtocol) {
    for child in node.children(viewMode: .sourceAccurate) where !child.is(TokenSyntax.self) {
      if let expression = child.as(ExprSyntax.self) {
        _ = lower(expression)
      } else if builder.descend(at: child.position.utf8Offset) {
        lowerParts(of: child)
        builder.ascend()
      }
    }
  }

  func lowerIdentifier(_ token: TokenSyntax) -> Slot {
    let (name, position) = (extractor.name(token), extractor.position(of: token))
    if let variable = variable(name) { return emit(.read(variable: variable), at: position) }
    return emit(.member(name, of: implicitBase), at: position)
  }

  func lowerBase(_ base: ExprSyntax?) -> Instruction.Base {
    guard let base else { return .inferred }
    guard let value = lower(base) else { return .unknown }
    return base.is(SuperExprSyntax.self) ? .superclass(value) : .value(value)
  }

  func unwrap(_ value: Slot?, isChecked: Bool) {
    guard value == Slot(instructions.count - 1), case .member = instructions.last?.operation else {
      return
    }
    emit(.unwrap(isChecked: isChecked))
  }

  private func lowerCollection(_ elements: [ExprSyntax]) -> Slot? {
    if elements.isEmpty { return emit(.constant(.nothing)) }
    let values = elements.compactMap(lower).map { Argument(value: $0) }
    return emit(.collection(builder.facts.arguments.appendRun(values)))
  }

  /// The parser leaves operands and operators in one list. Few of them pass a reference on.
  private func lowerOperators(_ parts: ArraySlice<ExprSyntax>) -> Slot? {
    guard let first = parts.first else { return nil }
    let start = parts.startIndex
    if parts.count > 2, builder.descend(at: first.position.utf8Offset) {
      defer { builder.ascend() }
      if parts[start + 1].is(AssignmentExprSyntax.self) {
        assign(lowerOperators(parts.dropFirst(2)), to: first)
        return nil
      }
      if Self.symbol(parts[start + 1]) == "+=" {
        let value = lowerOperators(parts.dropFirst(2))
        if let target = lower(first), value != nil { emit(.insert(value, into: target)) }
        return nil
      }
      if let split = parts.firstIndex(where: { $0.is(UnresolvedTernaryExprSyntax.self) }) {
        _ = lowerOperators(parts[..<split])
        let chosen = parts[split].as(UnresolvedTernaryExprSyntax.self)?.thenExpression
        var (first, second) = (Slot?.none, Slot?.none)
        inBranch { first = chosen.flatMap(lower) }
        inBranch { second = lowerOperators(parts[(split + 1)...]) }
        return either(first, second)
      }
    }
    var (value, operand) = (lower(first), Slot?.none)
    operand = value
    for index in stride(from: start + 1, to: parts.endIndex - 1, by: 2) {
      let (symbol, right) = (Self.symbol(parts[index]), parts[index + 1])
      if let type = right.as(TypeExprSyntax.self)?.type {
        let isCast = parts[index].is(UnresolvedAsExprSyntax.self)
        value = isCast ? cast(value, to: extractor.reference(to: type)) : nil
        continue
      }
      if symbol == "??" || right.is(NilLiteralExprSyntax.self) { unwrap(operand, isChecked: true) }
      operand = lower(right)
      value = symbol == "??" ? either(value, operand) : nil
    }
    return value
  }

  /// A choice between constants is no constant.
  func either(_ first: Slot?, _ second: Slot?) -> Slot? {
    guard let first = first ?? second else { return nil }
    return emit(.either(first, second ?? first))
  }

  private static func symbol(_ part: ExprSyntax) -> String? {
    part.as(BinaryOperatorExprSyntax.self)?.operator.text
  }

  private func assign(_ value: Slot?, to target: ExprSyntax) {
    let position = extractor.position(of: target)
    switch Syntax(target).as(SyntaxEnum.self) {
    case .declReferenceExpr(let reference):
      let name = extractor.name(reference.baseName)
      if let variable = variable(name) {
        emit(.write(variable: variable, value: value), at: position)
      } else {
        emit(.store(name, of: implicitBase, value: value), at: position)
      }
    case .memberAccessExpr(let access):
      let base = lowerBase(access.base)
      emit(.store(extractor.name(access.declName.baseName), of: base, value: value), at: position)
    case .subscriptCallExpr(let access):
      lowerParts(of: access.arguments)
      guard let collection = lower(access.calledExpression) else { return }
      emit(.insert(value, into: collection), at: position)
    case .tupleExpr(let tuple):
      let parts = elements(of: value, count: tuple.elements.count)
      for (element, part) in zip(tuple.elements, parts) { assign(part, to: element.expression) }
    case .tryExpr(let wrapper): assign(value, to: wrapper.expression)
    default: _ = lower(target)
    }
  }

  private func elements(of tuple: Slot?, count: Int) -> [Slot?] {
    guard let tuple, case .collection(let run) = instructions[Int(tuple)].operation,
      run.range.count == count
    else { return Array(repeating: nil, count: count) }
    return builder.facts.arguments[run.range].map(\.value)
  }
}
