internal import SwiftSyntax

/// Turns the body of one Swift function, with its closures, into instructions.
///
/// This file has the statements and the control flow. The expressions are in an extension.
final class BodyLowering {
  /// What has been seen so far of the control flow in one function or closure.
  ///
  /// A loop or a branch compares the counts from before and after its body.
  struct ControlFlow {
    /// The index in ``BodyBuilder/variableNames`` at which the closure's own variables begin.
    var firstVariable = 0
    /// The number of jumps that can end a loop while its task and its owner are still alive.
    var loopExits = 0
    var awaits = 0
    /// The number of `try` expressions whose error would leave the innermost loop.
    var throwingCalls = 0
    /// The number of `try` expressions that throw only if the task is cancelled.
    var cancellationPoints = 0
    /// Whether `break` would leave a `switch`, and not a loop.
    var isInSwitch = false
    /// Whether an error would be caught inside the innermost loop.
    var catchesErrors = false
    /// Whether the code runs only once the task is cancelled or its owner has gone.
    var isWindingDown = false
  }

  let code: BodyBuilder
  let builder: FactBuilder
  let reader: SyntaxReader
  var flow = ControlFlow()
  /// Whether the closure that was lowered last awaits anything.
  var lastClosureAwaits = false
  /// In a property wrapper's static subscript, the parameter with the key path to the wrapper.
  var wrapperKeyPath: Name?

  /// Takes the types that are declared inside the function.
  private let extractor: SwiftExtractor
  private let owner: Int32?

  init(of function: FunctionFact, extractor: SwiftExtractor) {
    self.extractor = extractor
    code = BodyBuilder(start: function.position)
    builder = extractor.builder
    reader = extractor.reader
    owner = function.owner

    // Of the initial values, only a lazy one can use `self`.
    let canUseSelf = function.kind != .initialValue || function.traits.contains(.lazy)
    if owner != nil, canUseSelf {
      let receiver = code.emit(.receiver)
      code.declare(builder.name("self"), as: receiver)
    }
  }

  private func inBranch(_ branch: BodyBuilder.Branch, isWindingDown: Bool, _ body: () -> Void) {
    let wasWindingDown = flow.isWindingDown
    flow.isWindingDown = wasWindingDown || isWindingDown
    code.inBranch(branch, body)
    flow.isWindingDown = wasWindingDown
  }

  // MARK: Statements

  /// Lowers the statements of a function or a closure. A lone expression is returned.
  func lowerBody(_ statements: CodeBlockItemListSyntax?) {
    guard let statements, let value = lower(statements) else { return }
    code.emit(.return(value))
  }

  func lowerReturn(_ expression: ExprSyntax) {
    if let value = lower(expression) { code.emit(.return(value)) }
  }

  /// Lowers some statements, and returns their value if they are a lone expression.
  @discardableResult
  private func lower(_ statements: CodeBlockItemListSyntax) -> Slot? {
    var value: Slot?
    for statement in statements { value = lower(statement) }
    return statements.count == 1 ? value : nil
  }

  @discardableResult
  func lower(_ item: CodeBlockItemSyntax) -> Slot? {
    guard builder.descend(at: item.position.utf8Offset) else { return nil }
    defer { builder.ascend() }
    switch item.item {
    case .expr(let expression):
      return lower(expression)
    case .stmt(let statement):
      if let wrapper = statement.as(ExpressionStmtSyntax.self) { return lower(wrapper.expression) }
      lower(statement)
    case .decl(let declaration):
      lower(declaration)
    @unknown default:
      break
    }
    return nil
  }

  private func lower(_ statement: StmtSyntax) {
    switch Syntax(statement).as(SyntaxEnum.self) {
    case .expressionStmt(let wrapper): lower(wrapper.expression)
    case .labeledStmt(let labeled): lower(labeled.statement)
    case .returnStmt(let exit):
      if let value = exit.expression { lowerReturn(value) }
      noteJump(leavesLoop: true)
    case .throwStmt(let exit):
      lower(exit.expression)
      noteJump(leavesLoop: true)
    case .breakStmt(let exit): noteJump(leavesLoop: !flow.isInSwitch || exit.label != nil)
    case .continueStmt: noteJump(leavesLoop: false)
    case .guardStmt(let check): lower(check)
    case .deferStmt(let deferred): code.inBranch(.postponed) { lower(deferred.body.statements) }
    case .doStmt(let attempt): lower(attempt)
    case .forStmt(let loop): lower(loop)
    case .whileStmt(let loop):
      lowerLoop(loop, isEndless: Self.isEndless(loop.conditions)) {
        lower(loop.conditions)
        lower(loop.body.statements)
      }
    case .repeatStmt(let loop):
      lowerLoop(loop, isEndless: Self.isEndless(loop.condition)) {
        lower(loop.body.statements)
        lower(loop.condition)
      }
    default: lowerParts(of: statement)
    }
  }

  private func noteJump(leavesLoop: Bool) {
    code.noteJump()
    if leavesLoop, !flow.isWindingDown { flow.loopExits += 1 }
  }

  private func lower(_ attempt: DoStmtSyntax) {
    let before = flow
    flow.catchesErrors = before.catchesErrors || !attempt.catchClauses.isEmpty
    code.inScope { lower(attempt.body.statements) }
    flow.catchesErrors = before.catchesErrors
    let points = flow.cancellationPoints - before.cancellationPoints
    let failsOnlyIfCancelled = points > 0 && attempt.body.placesThatThrow == points
    for clause in attempt.catchClauses {
      inBranch(.choice, isWindingDown: failsOnlyIfCancelled || clause.catchesOnlyCancellation) {
        code.declare(builder.name("error"), as: nil)
        bind(clause.catchItems, to: nil)
        lower(clause.body.statements)
      }
    }
  }

  // MARK: Local declarations

  private func lower(_ declaration: DeclSyntax) {
    switch Syntax(declaration).as(SyntaxEnum.self) {
    case .variableDecl(let variable): lower(variable)
    case .functionDecl(let function): lowerLocalFunction(function)
    case .ifConfigDecl(let conditional):
      for case .statements(let statements) in conditional.clauses.compactMap(\.elements) {
        lower(statements)
      }
    default: extractor.add(declaration, to: owner)
    }
  }

  private func lower(_ variable: VariableDeclSyntax) {
    let strength = reader.modifiers(of: variable).strength
    let isMutable = variable.bindingSpecifier.text == "var"
    for binding in variable.bindings {
      let initialValue = binding.initializer.flatMap { lower($0.value) }
      let value = cast(initialValue, to: reader.reference(to: binding.typeAnnotation?.type))
      if case .getter(let statements) = binding.accessorBlock?.accessors {
        code.inBranch(.postponed) { lower(statements) }
      }
      bind(binding.pattern, to: value, strength: strength, isMutable: isMutable)
    }
  }

  /// Declares the variables of a pattern. Only a variable for the whole value gets the value.
  private func bind(
    _ pattern: some SyntaxProtocol, to value: Slot?, strength: Strength = .strong,
    isMutable: Bool = false
  ) {
    guard builder.descend(at: pattern.position.utf8Offset) else { return }
    defer { builder.ascend() }
    switch Syntax(pattern).as(SyntaxEnum.self) {
    case .identifierPattern(let name):
      code.declare(
        reader.name(name.identifier), as: value, strength: strength, isMutable: isMutable,
        at: reader.position(of: name))
    case .valueBindingPattern(let binding):
      bind(binding.pattern, to: value, isMutable: binding.bindingSpecifier.text == "var")
    case .expressionPattern(let wrapper): bind(wrapper.expression, to: value, isMutable: isMutable)
    case .patternExpr(let wrapper): bind(wrapper.pattern, to: value, isMutable: isMutable)
    case .optionalChainingExpr(let some): bind(some.expression, to: value, isMutable: isMutable)
    case .sequenceExpr(let sequence):
      // As in `case let screen as Screen`.
      guard let first = sequence.elements.first else { return }
      let type = reader.reference(to: sequence.elements.last?.as(TypeExprSyntax.self)?.type)
      bind(first, to: cast(value, to: type), isMutable: isMutable)
    default:
      for child in pattern.children(viewMode: .sourceAccurate) { bind(child, to: nil) }
    }
  }

  // MARK: Conditions

  private func lower(_ conditions: ConditionElementListSyntax) {
    for element in conditions {
      switch element.condition {
      case .expression(let expression): lower(expression)
      case .matchingPattern(let match): bind(match.pattern, to: lower(match.initializer.value))
      case .optionalBinding(let binding):
        let value = lowerSource(of: binding)
        noteUnwrapping(of: value, isChecked: true)
        bind(binding.pattern, to: value, isMutable: binding.bindingSpecifier.text == "var")
      default: break
      }
    }
  }

  /// Lowers the `x` of `if let y = x`, or of `if let x`.
  private func lowerSource(of binding: OptionalBindingConditionSyntax) -> Slot? {
    if let source = binding.initializer { return lower(source.value) }
    return binding.pattern.as(IdentifierPatternSyntax.self).map { lowerIdentifier($0.identifier) }
  }

  /// Notes what some conditions say about the function's `Bool` parameters, until the scope ends.
  private func assume(_ conditions: ConditionElementListSyntax, are value: Bool) {
    // When a list of conditions fails, it is not known which of them did.
    guard value || conditions.count == 1 else { return }
    for element in conditions {
      guard case .expression(let test) = element.condition else { continue }
      let negation = test.as(PrefixOperatorExprSyntax.self)
      guard let parameter = parameter(namedBy: negation?.expression ?? test) else { continue }
      code.assume(parameter: parameter, is: negation == nil ? value : !value)
    }
  }

  private func parameter(namedBy expression: ExprSyntax) -> Int32? {
    guard let token = expression.as(DeclReferenceExprSyntax.self)?.baseName,
      let variable = code.variable(reader.name(token))
    else { return nil }
    return code.parameter(declaredAt: variable)
  }

  // MARK: Choices

  private func lower(_ check: GuardStmtSyntax) {
    lower(check.conditions)
    let failsOnlyAtEnd = check.conditions.allSatisfy {
      $0.testsCancellation || $0.unwrapsSelf
    }
    inBranch(check.conditions.branch, isWindingDown: failsOnlyAtEnd) {
      assume(check.conditions, are: false)
      lower(check.body.statements)
    }
    assume(check.conditions, are: true)
  }

  /// Lowers an `if`, and returns its value if it is an expression.
  func lower(_ choice: IfExprSyntax) -> Slot? {
    let start = code.instructions.count
    let jumpsBefore = code.jumpCount
    let branch = choice.conditions.branch
    var thenStart = start
    var thenValue: Slot?
    inBranch(branch, isWindingDown: choice.conditions.contains(where: \.testsCancellation)) {
      lower(choice.conditions)
      assume(choice.conditions, are: true)
      thenStart = code.instructions.count
      thenValue = lower(choice.body.statements)
    }
    let thenSlots = IndexRange(thenStart..<code.instructions.count)

    var elseValue: Slot?
    switch choice.elseBody {
    case .codeBlock(let block):
      code.inBranch(branch) {
        assume(choice.conditions, are: false)
        elseValue = lower(block.statements)
      }
    case .ifExpr(let next):
      code.inScope {
        assume(choice.conditions, are: false)
        elseValue = lower(ExprSyntax(next))
      }
    default:
      if code.jumpCount == jumpsBefore, testsForNil(from: start) {
        code.mergeReleases(from: start, by: FrameworkCalls.releasingCalls)
      }
      // After `if … { return }`, the rest of the function is the `else` branch.
      if choice.body.statements.last?.item.is(ReturnStmtSyntax.self) == true {
        if flow.firstVariable == 0 { code.emit(.excludes(thenSlots, upTo: .max)) }
        assume(choice.conditions, are: false)
      }
      return nil
    }
    code.emit(.excludes(thenSlots, upTo: Slot(code.instructions.count)))
    return code.either(thenValue, elseValue)
  }

  /// Whether the instructions from `start` on test a member for `nil`.
  private func testsForNil(from start: Int) -> Bool {
    code.instructions[start...].contains {
      if case .unwrap(isChecked: true) = $0.operation { true } else { false }
    }
  }

  private struct Case {
    let slots: Range<Int>
    let value: Slot?
  }

  /// Lowers a `switch`, and returns its value if it is an expression.
  func lower(_ choice: SwitchExprSyntax) -> Slot? {
    let subject = lower(choice.subject)
    let wasInSwitch = flow.isInSwitch
    flow.isInSwitch = true
    let cases = lower(choice.cases, subject: subject)
    flow.isInSwitch = wasInSwitch

    let end = Slot(code.instructions.count)
    // A single instruction cannot both compute a value and store it, so it makes no reference.
    for branch in cases.dropLast() where branch.slots.count > 1 {
      code.emit(.excludes(IndexRange(branch.slots), upTo: end))
    }
    return cases.map(\.value).reduce(nil, code.either)
  }

  private func lower(_ list: SwitchCaseListSyntax, subject: Slot?) -> [Case] {
    var cases: [Case] = []
    for element in list {
      switch element {
      case .switchCase(let branch):
        code.inBranch(.choice) { cases.append(lower(branch, subject: subject)) }
      case .ifConfigDecl(let conditional):
        for case .switchCases(let list) in conditional.clauses.compactMap(\.elements) {
          cases += lower(list, subject: subject)
        }
      @unknown default:
        break
      }
    }
    return cases
  }

  private func lower(_ branch: SwitchCaseSyntax, subject: Slot?) -> Case {
    let start = code.instructions.count
    if case .case(let label) = branch.label {
      for item in label.caseItems {
        bind(item.pattern, to: subject)
        if let clause = item.whereClause { lower(clause.condition) }
      }
    }
    let value = lower(branch.statements)
    return Case(slots: start..<code.instructions.count, value: value)
  }

  // MARK: Loops

  private func lower(_ loop: ForStmtSyntax) {
    let sequence = lower(loop.sequence)
    let isAsync = loop.awaitKeyword != nil
    let isEndless = isAsync && sequence != nil
    lowerLoop(loop, isEndless: isEndless, over: sequence, sequenceThrows: loop.tryKeyword != nil) {
      var element: Slot?
      if isAsync {
        flow.awaits += 1
      } else if let sequence {
        element = code.emit(.element(of: sequence))
      }
      bind(loop.pattern, to: element)
      if let clause = loop.whereClause { lower(clause.condition) }
      lower(loop.body.statements)
    }
  }

  /// - Parameter isEndless: Whether the loop's header alone might never end it.
  private func lowerLoop(
    _ loop: some SyntaxProtocol, isEndless: Bool, over sequence: Slot? = nil,
    sequenceThrows: Bool = false, body: () -> Void
  ) {
    let before = flow
    let start = Slot(code.instructions.count)
    flow.isInSwitch = false
    flow.catchesErrors = false
    code.inBranch(.loop, body)
    let bodyThrows = flow.throwingCalls > before.throwingCalls
    flow.isInSwitch = before.isInSwitch
    flow.catchesErrors = before.catchesErrors
    // An error that is caught around this loop cannot end an outer loop.
    if before.catchesErrors { flow.throwingCalls = before.throwingCalls }

    guard isEndless, flow.awaits > before.awaits else { return }
    var exit: Instruction.LoopExit?
    if bodyThrows { exit = .errorOfBody }
    if sequenceThrows { exit = .errorOfSequence }
    if flow.loopExits > before.loopExits { exit = .jump }
    let alive = code.variableNames[flow.firstVariable...].map { Argument(value: code.variable($0)) }
    let variables = builder.facts.arguments.appendIndexed(contentsOf: alive)
    code.emit(
      .endlessLoop(variables: variables, start: start, sequence: sequence, exit: exit),
      at: reader.position(of: loop))
  }

  /// Counts a `try` whose error may end the loop around it.
  func noteError(from attempt: TryExprSyntax) {
    guard attempt.questionOrExclamationMark == nil else { return }
    let operand = attempt.expression.as(AwaitExprSyntax.self)?.expression ?? attempt.expression
    let callee = operand.as(FunctionCallExprSyntax.self)?.calledExpression
    let name = callee?.as(MemberAccessExprSyntax.self)?.declName.baseName.text
    if let name, Language.cancellationPoints.contains(name) {
      flow.cancellationPoints += 1
    } else if !flow.catchesErrors {
      flow.throwingCalls += 1
      code.noteThrow()
    }
  }

  private static func isEndless(_ condition: some SyntaxProtocol) -> Bool {
    Language.endlessConditions.contains(condition.trimmedDescription)
  }
}
