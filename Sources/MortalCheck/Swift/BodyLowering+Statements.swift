internal import SwiftSyntax

extension BodyLowering {
  func lower(_ statement: StmtSyntax) {
    switch Syntax(statement).as(SyntaxEnum.self) {
    case .expressionStmt(let wrapper): _ = lower(wrapper.expression)
    case .labeledStmt(let labeled): lower(labeled.statement)
    case .returnStmt(let exit):
      if let value = exit.expression { lowerReturn(value) }
      noteJump(leavesLoop: true)
    case .throwStmt(let exit):
      _ = lower(exit.expression)
      noteJump(leavesLoop: true)
    case .breakStmt(let exit): noteJump(leavesLoop: !exits.isInSwitch || exit.label != nil)
    case .continueStmt: noteJump(leavesLoop: false)
    case .guardStmt(let check):
      lower(check.conditions)
      inBranch(afterEnd: Self.testsForEnd(check.conditions)) {
        assume(check.conditions, are: false)
        lower(check.body.statements)
      }
      assume(check.conditions, are: true)
    case .deferStmt(let deferred): inBranch { lower(deferred.body.statements) }
    case .doStmt(let attempt):
      let wasCaught = exits.isCaught
      exits.isCaught = wasCaught || !attempt.catchClauses.isEmpty
      inScope { lower(attempt.body.statements) }
      exits.isCaught = wasCaught
      for clause in attempt.catchClauses {
        inBranch {
          declare(builder.name("error"), as: nil)
          bind(clause.catchItems, to: nil)
          lower(clause.body.statements)
        }
      }
    case .forStmt(let loop): lower(loop)
    case .whileStmt(let loop):
      lowerLoop(loop, isEndless: Self.isEndless(loop.conditions.trimmedDescription)) {
        lower(loop.conditions)
        lower(loop.body.statements)
      }
    case .repeatStmt(let loop):
      lowerLoop(loop, isEndless: Self.isEndless(loop.condition.trimmedDescription)) {
        lower(loop.body.statements)
        _ = lower(loop.condition)
      }
    default: lowerParts(of: statement)
    }
  }

  func lower(_ conditions: ConditionElementListSyntax) {
    for element in conditions {
      switch element.condition {
      case .expression(let expression): _ = lower(expression)
      case .matchingPattern(let match): bind(match.pattern, to: lower(match.initializer.value))
      case .optionalBinding(let binding):
        let shorthand = binding.pattern.as(IdentifierPatternSyntax.self)?.identifier
        let value =
          if let source = binding.initializer { lower(source.value) } else {
            shorthand.map(lowerIdentifier)
          }
        unwrap(value, isChecked: true)
        bind(binding.pattern, to: value, isMutable: binding.bindingSpecifier.text == "var")
      default: break
      }
    }
  }

  private func lower(_ loop: ForStmtSyntax) {
    let sequence = lower(loop.sequence)
    let waits = loop.awaitKeyword != nil
    lowerLoop(
      loop, isEndless: waits && sequence != nil, over: sequence, canThrow: loop.tryKeyword != nil
    ) {
      if waits { exits.awaits += 1 }
      bind(loop.pattern, to: waits ? nil : sequence.map { emit(.element(of: $0)) })
      _ = loop.whereClause.map { lower($0.condition) }
      lower(loop.body.statements)
    }
  }

  private func lowerLoop(
    _ loop: some SyntaxProtocol, isEndless: Bool, over sequence: Slot? = nil,
    canThrow: Bool = false, body: () -> Void
  ) {
    let before = exits
    (exits.isInSwitch, exits.isCaught) = (false, false)
    inBranch(body)
    let thrower: Instruction.Thrower? =
      canThrow ? .sequence : exits.errors > before.errors ? .body : nil
    (exits.isInSwitch, exits.isCaught) = (before.isInSwitch, before.isCaught)
    if before.isCaught { exits.errors = before.errors }
    guard isEndless, exits.fromLoop == before.fromLoop, exits.awaits > before.awaits else { return }
    let alive = scope[closureStart...].map { Argument(value: variable($0)) }
    emit(
      .endlessLoop(
        variables: builder.facts.arguments.appendRun(alive), sequence: sequence, thrower: thrower),
      at: extractor.position(of: loop))
  }

  func inBranch(afterEnd: Bool, _ body: () -> Void) {
    let wasAfterEnd = exits.isAfterEnd
    exits.isAfterEnd = wasAfterEnd || afterEnd
    inBranch(body)
    exits.isAfterEnd = wasAfterEnd
  }

  func noteError(from attempt: TryExprSyntax) {
    guard attempt.questionOrExclamationMark == nil, !exits.isCaught else { return }
    let operand = attempt.expression.as(AwaitExprSyntax.self)?.expression ?? attempt.expression
    let callee = operand.as(FunctionCallExprSyntax.self)?.calledExpression
    let name = callee?.as(MemberAccessExprSyntax.self)?.declName.baseName.text ?? ""
    if !Language.cancellationPoints.contains(name) { exits.errors += 1 }
  }

  private func noteJump(leavesLoop: Bool) {
    exits.jumps += 1
    if leavesLoop, !exits.isAfterEnd { exits.fromLoop += 1 }
  }

  private static func isEndless(_ condition: String) -> Bool {
    ["true", "!Task.isCancelled", "Task.isCancelled == false"].contains(condition)
  }

  /// Whether a `guard` fails only once its task is cancelled or its owner has gone.
  private static func testsForEnd(_ conditions: ConditionElementListSyntax) -> Bool {
    conditions.allSatisfy { element in
      guard case .optionalBinding(let binding) = element.condition else {
        return isCancellationTest(element)
      }
      let source = binding.initializer.map { Syntax($0.value) } ?? Syntax(binding.pattern)
      return source.totalLength.utf8Length < 40 && source.trimmedDescription == "self"
    }
  }

  static func mentionsCancelling(_ conditions: ConditionElementListSyntax) -> Bool {
    conditions.contains(where: isCancellationTest)
  }

  private static func isCancellationTest(_ element: ConditionElementSyntax) -> Bool {
    guard case .expression(let test) = element.condition else { return false }
    let operand = test.as(PrefixOperatorExprSyntax.self)?.expression ?? test
    return operand.as(MemberAccessExprSyntax.self)?.declName.baseName.text == "isCancelled"
  }
}
