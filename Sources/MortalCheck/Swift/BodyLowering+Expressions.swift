internal import SwiftSyntax

extension BodyLowering {
  /// Returns the slot of the expression's value, or `nil` if that value is not followed.
  @discardableResult
  func lower(_ expression: ExprSyntax) -> Slot? {
    guard builder.descend(at: expression.position.utf8Offset) else { return nil }
    defer { builder.ascend() }
    switch Syntax(expression).as(SyntaxEnum.self) {
    case .declReferenceExpr(let reference): return lowerIdentifier(reference.baseName)
    case .memberAccessExpr(let access): return lower(access)
    case .functionCallExpr(let call): return lower(call)
    case .closureExpr(let closure): return lower(closure)
    case .sequenceExpr(let sequence): return lowerOperators(Array(sequence.elements)[...])
    case .subscriptCallExpr(let access): return lower(access)
    case .optionalChainingExpr(let chain):
      let value = lower(chain.expression)
      noteUnwrapping(of: value, isChecked: false)
      return value
    case .forceUnwrapExpr(let wrapper): return lower(wrapper.expression)
    case .inOutExpr(let wrapper): return lower(wrapper.expression)
    case .genericSpecializationExpr(let wrapper): return lower(wrapper.expression)
    case .tryExpr(let attempt):
      noteError(from: attempt)
      return lower(attempt.expression)
    case .awaitExpr(let wrapper):
      flow.awaits += 1
      return lower(wrapper.expression)
    case .tupleExpr(let tuple):
      let parts = tuple.elements.map(\.expression)
      return parts.count == 1 ? lower(parts[0]) : lowerCollection(parts)
    case .arrayExpr(let array): return lowerCollection(array.elements.map(\.expression))
    case .dictionaryExpr(let dictionary):
      guard case .elements(let pairs) = dictionary.content else { return lowerCollection([]) }
      return lowerCollection(pairs.map(\.value))
    case .nilLiteralExpr: return code.emit(.constant(.nothing))
    case .booleanLiteralExpr(let flag):
      return code.emit(.constant(flag.literal.text == "true" ? .true : .false))
    case .superExpr: return code.variable(.receiver).map { code.emit(.read(variable: $0)) }
    case .ifExpr(let choice): return lower(choice)
    case .switchExpr(let choice): return lower(choice)
    case .integerLiteralExpr, .floatLiteralExpr, .keyPathExpr: return nil
    case .stringLiteralExpr(let literal):
      lower(literal)
      return nil
    case .macroExpansionExpr(let macro):
      // `#selector(self.tap)` names a member, and does not use it.
      let onlyNames = macro.macroName.text == "selector" || macro.macroName.text == "keyPath"
      let isPreview = macro.macroName.text == FrameworkClasses.previewMacro
      if !onlyNames, !isPreview { lowerParts(of: macro) }
      return nil
    default:
      lowerParts(of: expression)
      return nil
    }
  }

  /// Lowers the expressions inside a node whose own value is not followed.
  func lowerParts(of node: some SyntaxProtocol) {
    for child in node.children(viewMode: .sourceAccurate) where !child.is(TokenSyntax.self) {
      if let expression = child.as(ExprSyntax.self) {
        lower(expression)
      } else if builder.descend(at: child.position.utf8Offset) {
        lowerParts(of: child)
        builder.ascend()
      }
    }
  }

  // MARK: Names and members

  private var implicitBase: Instruction.Base { .implicit(receiver: code.variable(.receiver)) }

  func lowerIdentifier(_ token: TokenSyntax) -> Slot {
    let name = reader.name(token)
    let position = reader.position(of: token)
    if let variable = code.variable(name) {
      return code.emit(.read(variable: variable), at: position)
    }
    return code.emit(.member(name, of: implicitBase), at: position)
  }

  private func lower(_ access: MemberAccessExprSyntax) -> Slot? {
    if Self.spellsNil(access) { return code.emit(.constant(.nothing)) }
    let token = access.declName.baseName
    // Of the names after a leading dot, only a container's scope matters, as in `.container`.
    guard access.base != nil || SingleRuns.lastingScopes.contains(Name(token.text)) else {
      return nil
    }
    let base = lowerBase(access.base)
    return code.emit(.member(reader.name(token), of: base), at: reader.position(of: token))
  }

  private func lower(_ access: SubscriptCallExprSyntax) -> Slot? {
    let base = lower(access.calledExpression)
    lowerParts(of: access.arguments)
    guard let base else { return nil }
    if let wrapperKeyPath,
      let keyPath = access.arguments.first?.expression.as(DeclReferenceExprSyntax.self),
      reader.name(keyPath.baseName) == wrapperKeyPath
    {
      return code.emit(.wrapper(of: base), at: reader.position(of: access))
    }
    return code.emit(.element(of: base))
  }

  /// Whether an expression is `.none` or `Optional.none`.
  private static func spellsNil(_ access: MemberAccessExprSyntax) -> Bool {
    guard access.declName.baseName.text == "none" else { return false }
    guard let base = access.base else { return true }
    return base.as(DeclReferenceExprSyntax.self)?.baseName.text == "Optional"
  }

  private func lowerBase(_ base: ExprSyntax?) -> Instruction.Base {
    guard let base else { return .inferred }
    guard let value = lower(base) else { return .unknown }
    return base.is(SuperExprSyntax.self) ? .superclass(value) : .value(value)
  }

  /// Notes that the code allows for `nil` in a value, if that value is a member that was just read.
  func noteUnwrapping(of value: Slot?, isChecked: Bool) {
    guard let value, value == code.instructions.count - 1, case .member = code[value] else {
      return
    }
    code.emit(.unwrap(isChecked: isChecked))
  }

  // MARK: Values

  func cast(_ value: Slot?, to type: TypeReference) -> Slot? {
    guard type.isKnown else { return value }
    let index = builder.facts.typeReferences.appendIndexed(type)
    return code.emit(.cast(value, to: index))
  }

  private func lower(_ literal: StringLiteralExprSyntax) {
    for segment in literal.segments {
      switch segment {
      case .stringSegment(let text):
        if text.totalLength.utf8Length <= FactBuilder.textLimit {
          builder.noteText(text.content.text)
        }
      default: lowerParts(of: segment)
      }
    }
  }

  private func lowerCollection(_ elements: [ExprSyntax]) -> Slot? {
    if elements.isEmpty { return code.emit(.constant(.nothing)) }
    let values = elements.compactMap(lower).map { Argument(value: $0) }
    let parts = builder.facts.arguments.appendIndexed(contentsOf: values)
    return code.emit(.collection(parts))
  }

  // MARK: Operators

  /// Lowers operands and operators, which the parser leaves in one flat list.
  ///
  /// Only assignment, `+=`, `?:`, `??`, `as` and the operators that join collections pass a
  /// reference on.
  @discardableResult
  private func lowerOperators(_ parts: ArraySlice<ExprSyntax>) -> Slot? {
    guard let first = parts.first else { return nil }
    if parts.count > 2, builder.descend(at: first.position.utf8Offset) {
      defer { builder.ascend() }
      let firstOperator = parts[parts.startIndex + 1]
      let rightSide = parts.dropFirst(2)
      if firstOperator.is(AssignmentExprSyntax.self) {
        assign(lowerOperators(rightSide), to: first)
        return nil
      }
      if Self.symbol(of: firstOperator) == "+=" {
        let value = lowerOperators(rightSide)
        if let target = lower(first), let value { code.emit(.insert(value, into: target)) }
        return nil
      }
      if let split = parts.firstIndex(where: { $0.is(UnresolvedTernaryExprSyntax.self) }) {
        return lowerTernary(parts, at: split)
      }
    }
    return lowerLeftToRight(parts)
  }

  private func lowerTernary(_ parts: ArraySlice<ExprSyntax>, at split: Int) -> Slot? {
    lowerOperators(parts[..<split])
    let thenExpression = parts[split].as(UnresolvedTernaryExprSyntax.self)?.thenExpression
    var thenValue: Slot?
    var elseValue: Slot?
    code.inBranch(.choice) { thenValue = thenExpression.flatMap(lower) }
    code.inBranch(.choice) { elseValue = lowerOperators(parts[(split + 1)...]) }
    return code.either(thenValue, elseValue)
  }

  private func lowerLeftToRight(_ parts: ArraySlice<ExprSyntax>) -> Slot? {
    var lastOperand = lower(parts[parts.startIndex])
    var value = lastOperand
    for index in stride(from: parts.startIndex + 1, to: parts.endIndex - 1, by: 2) {
      let right = parts[index + 1]
      if let type = right.as(TypeExprSyntax.self)?.type {
        let isCast = parts[index].is(UnresolvedAsExprSyntax.self)
        value = isCast ? cast(value, to: reader.reference(to: type)) : nil
        continue
      }
      let symbol = Self.symbol(of: parts[index]) ?? ""
      if LibraryCalls.appendingOperators.contains(symbol) {
        value = emitCall(symbol, with: lower(right), on: value, at: parts[index])
        continue
      }
      let isCoalescing = symbol == "??"
      if isCoalescing || right.is(NilLiteralExprSyntax.self) {
        noteUnwrapping(of: lastOperand, isChecked: true)
      }
      lastOperand = lower(right)
      // The sum of two arrays holds what either of them holds.
      let joinsArrays = symbol == "+" && (isLiteral(value) || isLiteral(lastOperand))
      value = isCoalescing || joinsArrays ? code.either(value, lastOperand) : nil
    }
    return value
  }

  private func isLiteral(_ collection: Slot?) -> Bool {
    guard let collection, case .collection = code[collection] else { return false }
    return true
  }

  /// Emits the call of a method that the source spells as an operator or as a function.
  private func emitCall(
    _ method: String, with argument: Slot?, on receiver: Slot?, at node: some SyntaxProtocol
  ) -> Slot {
    let arguments = builder.facts.arguments.appendIndexed(contentsOf: [Argument(value: argument)])
    let base = receiver.map(Instruction.Base.value) ?? .unknown
    return code.emit(
      .call(builder.name(method), arguments: arguments, of: base), at: reader.position(of: node))
  }

  private static func symbol(of part: ExprSyntax) -> String? {
    part.as(BinaryOperatorExprSyntax.self)?.operator.text
  }

  private func assign(_ value: Slot?, to target: ExprSyntax) {
    let position = reader.position(of: target)
    switch Syntax(target).as(SyntaxEnum.self) {
    case .declReferenceExpr(let reference):
      let name = reader.name(reference.baseName)
      if let variable = code.variable(name) {
        code.write(value, to: variable, at: position)
      } else {
        code.emit(.store(name, of: implicitBase, value: value), at: position)
      }
    case .memberAccessExpr(let access):
      let base = lowerBase(access.base)
      let name = reader.name(access.declName.baseName)
      code.emit(.store(name, of: base, value: value), at: position)
    case .subscriptCallExpr(let access):
      lowerParts(of: access.arguments)
      guard let collection = lower(access.calledExpression) else { return }
      code.emit(.insert(value, into: collection), at: position)
    case .tupleExpr(let tuple):
      let parts = elements(of: value, count: tuple.elements.count)
      for (element, part) in zip(tuple.elements, parts) { assign(part, to: element.expression) }
    case .tryExpr(let wrapper): assign(value, to: wrapper.expression)
    default: lower(target)
    }
  }

  /// The values of a tuple's elements. They are known only if the tuple is a literal.
  private func elements(of tuple: Slot?, count: Int) -> [Slot?] {
    guard let tuple, case .collection(let parts) = code[tuple], parts.range.count == count else {
      return Array(repeating: nil, count: count)
    }
    return builder.facts.arguments[parts.range].map(\.value)
  }

  // MARK: Calls

  private func lower(_ call: FunctionCallExprSyntax) -> Slot? {
    var callee = call.calledExpression
    if let specialized = callee.as(GenericSpecializationExprSyntax.self) {
      callee = specialized.expression
      let name = callee.as(DeclReferenceExprSyntax.self).map { reader.name($0.baseName) }
      if let name, Language.collections.contains(name) {
        let type = reader.reference(named: name, arguments: specialized.genericArgumentClause)
        return lowerNewCollection(call, type: type)
      }
    }
    switch Syntax(callee).as(SyntaxEnum.self) {
    case .memberAccessExpr(let access):
      return lower(call, named: access.declName.baseName, on: lowerBase(access.base))
    case .declReferenceExpr(let reference) where !callsVariable(call, named: reference.baseName):
      return lower(call, named: reference.baseName, on: implicitBase)
    case .arrayExpr(let array):
      return lowerNewCollection(call, type: elementType(array.elements.first?.expression))
    case .dictionaryExpr(let dictionary):
      guard case .elements(let pairs) = dictionary.content else { return nil }
      return lowerNewCollection(call, type: elementType(pairs.first?.value))
    case .closureExpr(let closure):
      return lowerInvocation(call, of: lower(closure, isCalledAtOnce: true))
    default:
      return lowerInvocation(call, of: lower(callee))
    }
  }

  /// Whether a call is of a local function, or of a closure in a variable.
  ///
  /// A closure takes no labels. So `load(from: url)` calls a method even if a variable is named
  /// `load`.
  private func callsVariable(_ call: FunctionCallExprSyntax, named token: TokenSyntax) -> Bool {
    guard let variable = code.variable(reader.name(token)) else { return false }
    let next = code.instructions.dropFirst(Int(variable) + 1).first?.operation
    if case .beginClosure(let localFunction, _) = next, localFunction != .none { return true }
    return call.arguments.allSatisfy { $0.label == nil }
  }

  private func lower(
    _ call: FunctionCallExprSyntax, named token: TokenSyntax, on base: Instruction.Base
  ) -> Slot {
    let name = reader.name(token)
    if let result = lowerConfiguring(call, named: name, on: base) { return result }
    if name == Self.association, let result = lowerAssociation(call) { return result }
    var iterated: Slot?
    if case .value(let slot) = base, Language.iterators.contains(name) { iterated = slot }
    let values = lowerArguments(of: call, iterating: iterated)
    let arguments = builder.facts.arguments.appendIndexed(contentsOf: values)
    return code.emit(.call(name, arguments: arguments, of: base), at: reader.position(of: token))
  }

  /// Lowers `Button().then { $0.title = … }`, which runs its closure on the new object.
  private func lowerConfiguring(
    _ call: FunctionCallExprSyntax, named name: Name, on base: Instruction.Base
  ) -> Slot? {
    guard let closure = call.trailingClosure, call.arguments.isEmpty,
      LibraryCalls.configuringMethods.contains(name), case .value(let object) = base,
      case .call(let type, _, _) = code[object], type.isCapitalized,
      !LibraryCalls.promises.contains(type)
    else { return nil }
    _ = lower(closure, calledAtOnceWith: object)
    return object
  }

  private static let association = Name(FrameworkCalls.association.function)

  /// Lowers `objc_setAssociatedObject(holder, key, value, policy)`, if the policy retains.
  private func lowerAssociation(_ call: FunctionCallExprSyntax) -> Slot? {
    let arguments = call.arguments.map(\.expression)
    guard arguments.count == 4 else { return nil }
    let policy = arguments[3].trimmedDescription
    guard FrameworkCalls.isRetaining(associationPolicy: policy) else { return nil }
    let holder = lower(arguments[0])
    let value = lower(arguments[2])
    return emitCall(FrameworkCalls.association.method, with: value, on: holder, at: call)
  }

  private func lowerInvocation(_ call: FunctionCallExprSyntax, of closure: Slot?) -> Slot? {
    lowerArguments(of: call)
    return closure.map { code.emit(.invoke($0)) }
  }

  /// - Parameter collection: The collection on whose elements the call runs its closure.
  @discardableResult
  private func lowerArguments(of call: FunctionCallExprSyntax, iterating collection: Slot? = nil)
    -> [Argument]
  {
    var arguments: [Argument] = []
    for argument in call.arguments {
      var lowered: Argument =
        if let closure = argument.expression.as(ClosureExprSyntax.self) {
          lowerArgument(closure, iterating: collection)
        } else {
          Argument(value: lower(argument.expression))
        }
      lowered.label = argument.label.map(reader.name) ?? .none
      if lowered.value == nil, FrameworkCalls.handlerNameLabels.contains(lowered.label) {
        lowered.value = lowerText(argument.expression)
      }
      arguments.append(lowered)
    }
    if let closure = call.trailingClosure {
      var lowered = lowerArgument(closure, iterating: collection)
      lowered.isTrailing = true
      arguments.append(lowered)
    }
    for extra in call.additionalTrailingClosures {
      arguments.append(Argument(label: reader.name(extra.label), value: lower(extra.closure)))
    }
    return arguments
  }

  /// The value of a string literal that has no interpolation.
  private func lowerText(_ expression: ExprSyntax) -> Slot? {
    guard let segments = expression.as(StringLiteralExprSyntax.self)?.segments, segments.count == 1,
      case .stringSegment(let segment) = segments.first
    else { return nil }
    return code.emit(.text(Name(segment.content.text)))
  }

  private func lowerArgument(_ closure: ClosureExprSyntax, iterating collection: Slot?) -> Argument
  {
    let value = lower(closure, iterating: collection)
    return Argument(value: value, isSynchronousClosure: !lastClosureAwaits)
  }

  /// Lowers `[Element]()` or `Set<Element>()`.
  private func lowerNewCollection(_ call: FunctionCallExprSyntax, type: TypeReference) -> Slot? {
    let isEmpty = lowerArguments(of: call).isEmpty
    let value = isEmpty ? code.emit(.constant(.nothing)) : nil
    return cast(value, to: type.collection)
  }

  private func elementType(_ expression: ExprSyntax?) -> TypeReference {
    guard let token = expression?.as(DeclReferenceExprSyntax.self)?.baseName else {
      return TypeReference()
    }
    return reader.reference(named: reader.name(token))
  }

  // MARK: Closures

  /// - Parameters:
  ///   - collection: The collection on whose elements the closure is run.
  ///   - object: The one argument with which the closure is run at once.
  private func lower(
    _ closure: ClosureExprSyntax, iterating collection: Slot? = nil, isCalledAtOnce: Bool = false,
    calledAtOnceWith object: Slot? = nil
  ) -> Slot {
    // The code around a closure evaluates its capture list. So an outer closure captures `self`
    // strongly in order to give it to an inner `[weak self]`.
    let captures = closure.signature?.capture?.items ?? []
    let capturedValues = captures.map { capture -> Slot? in
      guard let initializer = capture.initializer else { return lowerIdentifier(capture.name) }
      return lower(initializer.value)
    }
    let element = collection.map { code.emit(.element(of: $0)) } ?? object
    let isInline = isCalledAtOnce || element != nil
    return inClosure(named: .none, isInline: isInline, at: reader.position(of: closure)) {
      for (capture, value) in zip(captures, capturedValues) {
        code.declareCapture(reader.name(capture.name), as: value, strength: Self.strength(capture))
      }
      let parameters = parameters(of: closure)
      let argument = parameters.count == 1 ? element : nil
      for (name, type) in parameters { code.declare(name, as: cast(argument, to: type)) }
      lowerBody(closure.statements)
    }
  }

  private static func strength(_ capture: ClosureCaptureSyntax) -> Strength {
    switch capture.specifier?.specifier.text {
    case nil: .strong
    case "weak": .weak
    default: .unowned
    }
  }

  private func parameters(of closure: ClosureExprSyntax) -> [(name: Name, type: TypeReference)] {
    switch closure.signature?.parameterClause {
    case .simpleInput(let list):
      list.map { (reader.name($0.name), TypeReference()) }
    case .parameterClause(let clause):
      clause.parameters.map {
        (reader.name($0.secondName ?? $0.firstName), reader.reference(to: $0.type))
      }
    default:
      [(builder.name("$0"), TypeReference())]
    }
  }

  /// A local function is a named closure in a variable. The variable comes first, for recursion.
  func lowerLocalFunction(_ function: FunctionDeclSyntax) {
    let name = reader.name(function.name)
    let variable = code.declare(name, as: nil)
    let closure = inClosure(named: name, isInline: false, at: reader.position(of: function)) {
      for parameter in function.signature.parameterClause.parameters {
        let name = reader.name(parameter.secondName ?? parameter.firstName)
        code.declare(name, as: cast(nil, to: reader.reference(to: parameter.type)))
      }
      lowerBody(function.body?.statements)
    }
    code.emit(.write(variable: variable, value: closure))
  }

  private func inClosure(named name: Name, isInline: Bool, at position: Position, body: () -> Void)
    -> Slot
  {
    let outerFlow = flow
    flow = ControlFlow(firstVariable: code.variableNames.count)
    let closure = code.inClosure(named: name, isInline: isInline, at: position, body: body)
    lastClosureAwaits = flow.awaits > 0
    flow = outerFlow
    return closure
  }
}
