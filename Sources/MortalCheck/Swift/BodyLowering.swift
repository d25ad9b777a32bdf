internal import SwiftSyntax

/// Turns the body of one function, with its closures, into instructions.
final class BodyLowering {
  let extractor: SwiftExtractor
  private(set) var instructions: [Instruction] = []
  /// The variables in scope, the innermost last.
  var scope: [Name] = []
  /// Where in `scope` the innermost closure's variables begin.
  var closureStart = 0
  var exits = Exits()
  private(set) var stretch: Int32 = 0

  /// The declarations of each name in scope, the innermost last.
  private var variables: [Name: [Slot]] = [:]
  private var stretches: Int32 = 0
  private var openAssumptions = 0
  private let function: FunctionFact

  /// The ways out that have been seen in the innermost closure.
  struct Exits {
    /// Every `return`, `throw`, `break` and `continue`.
    var jumps = 0
    /// Those that end a loop of its own accord.
    var fromLoop = 0
    var awaits = 0
    /// Every `try` whose error would leave the innermost loop.
    var errors = 0
    var isInSwitch = false
    var isCaught = false
    /// Whether this code runs only once the task is cancelled or its owner has gone.
    var isAfterEnd = false
  }

  var builder: FactBuilder { extractor.builder }
  var owner: Int32? { function.owner }
  var implicitBase: Instruction.Base { .implicit(receiver: variable(.receiver)) }

  init(of function: FunctionFact, extractor: SwiftExtractor) {
    (self.function, self.extractor) = (function, extractor)
    let hasReceiver = function.kind != .initialValue || function.traits.contains(.lazy)
    if function.owner != nil, hasReceiver {
      let receiver = emit(.receiver, at: function.position)
      declare(builder.name("self"), as: receiver, at: function.position)
    }
  }

  /// Only instructions that a report can point at need a position.
  @discardableResult
  func emit(_ operation: Instruction.Operation, at position: Position? = nil) -> Slot {
    let position = position ?? instructions.last?.position ?? function.position
    return instructions.appendIndexed(
      Instruction(operation: operation, position: position, stretch: stretch))
  }

  func variable(_ name: Name) -> Slot? { variables[name]?.last }

  @discardableResult
  func declare(
    _ name: Name, as value: Slot?, strength: Strength = .strong, isMutable: Bool = false,
    at position: Position? = nil
  ) -> Slot {
    introduce(
      name, by: .declare(name, value: value, strength: strength, isMutable: isMutable), at: position
    )
  }

  @discardableResult
  func introduce(_ name: Name, by operation: Instruction.Operation, at position: Position?) -> Slot
  {
    let slot = emit(operation, at: position)
    scope.append(name)
    variables[name, default: []].append(slot)
    return slot
  }

  func declareParameters(_ names: [Name]) {
    for (index, name) in names.enumerated() where name != .none {
      declare(name, as: emit(.parameter(Int32(index))))
    }
  }

  /// Lowers code whose variables end with it.
  func inScope<Result>(_ body: () -> Result) -> Result {
    let (outer, assumptions) = (scope.count, openAssumptions)
    defer {
      while scope.count > outer { variables[scope.removeLast()]?.removeLast() }
      for _ in assumptions..<openAssumptions { emit(.endAssumption) }
      openAssumptions = assumptions
    }
    return body()
  }

  /// Notes what the flags among some conditions are, from here to the end of the scope.
  func assume(_ conditions: ConditionElementListSyntax, are value: Bool) {
    for element in conditions {
      guard case .expression(let test) = element.condition, value || conditions.count == 1,
        let (parameter, isNegated) = flag(testedBy: test)
      else { continue }
      emit(.assume(parameter: parameter, is: value != isNegated))
      openAssumptions += 1
    }
  }

  /// Lowers code that may not run. If it can jump away, what follows it may not run either.
  func inBranch(_ body: () -> Void) {
    let (outer, jumps) = (stretch, exits.jumps)
    startStretch()
    inScope(body)
    if exits.jumps == jumps { stretch = outer } else { startStretch() }
  }

  /// Counts the instructions from `start` on as part of the present stretch.
  func mergeStretch(from start: Int) {
    for index in start..<instructions.count { instructions[index].stretch = stretch }
  }

  private func startStretch() {
    stretches += 1
    stretch = stretches
  }

  func cast(_ value: Slot?, to type: TypeReference) -> Slot? {
    guard type.isKnown else { return value }
    return emit(.cast(value, to: builder.facts.typeReferences.appendIndexed(type)))
  }

  func lowerReturn(_ expression: ExprSyntax) {
    if let value = lower(expression) { emit(.return(value)) }
  }

  /// Lowers the statements of a function or a closure, which returns a lone expression.
  func lowerBody(_ statements: CodeBlockItemListSyntax?) {
    if let value = statements.flatMap(lowerValue) { emit(.return(value)) }
  }

  /// Lowers some statements, and returns their value if they are a lone expression.
  func lowerValue(of statements: CodeBlockItemListSyntax) -> Slot? {
    if statements.count == 1, let only = statements.first { return lower(only) }
    lower(statements)
    return nil
  }

  func lower(_ statements: CodeBlockItemListSyntax) {
    for statement in statements { _ = lower(statement) }
  }

  func lower(_ item: CodeBlockItemSyntax) -> Slot? {
    guard builder.descend(at: item.position.utf8Offset) else { return nil }
    defer { builder.ascend() }
    switch item.item {
    case .expr(let expression): return lower(expression)
    case .stmt(let statement):
      if let wrapper = statement.as(ExpressionStmtSyntax.self) { return lower(wrapper.expression) }
      lower(statement)
    case .decl(let declaration): lower(declaration)
    @unknown default: break
    }
    return nil
  }

  private func lower(_ declaration: DeclSyntax) {
    switch Syntax(declaration).as(SyntaxEnum.self) {
    case .variableDecl(let variable): lowerVariables(variable)
    case .functionDecl(let function): lowerLocalFunction(function)
    case .ifConfigDecl(let conditional):
      for case .statements(let statements) in conditional.clauses.compactMap(\.elements) {
        lower(statements)
      }
    default: extractor.add(declaration, to: owner)
    }
  }

  private func lowerVariables(_ variable: VariableDeclSyntax) {
    let strength = extractor.marks(variable.attributes, variable.modifiers).strength
    for binding in variable.bindings {
      let value = cast(
        binding.initializer.flatMap { lower($0.value) },
        to: extractor.reference(to: binding.typeAnnotation?.type))
      if case .getter(let statements) = binding.accessorBlock?.accessors {
        inBranch { lower(statements) }
      }
      bind(
        binding.pattern, to: value, strength: strength,
        isMutable: variable.bindingSpecifier.text == "var")
    }
  }

  /// Declares the variables of a pattern. Only one that stands for the whole gets the value.
  func bind(
    _ pattern: some SyntaxProtocol, to value: Slot?, strength: Strength = .strong,
    isMutable: Bool = false
  ) {
    guard builder.descend(at: pattern.position.utf8Offset) else { return }
    defer { builder.ascend() }
    switch Syntax(pattern).as(SyntaxEnum.self) {
    case .identifierPattern(let name):
      declare(
        extractor.name(name.identifier), as: value, strength: strength, isMutable: isMutable,
        at: extractor.position(of: name))
    case .valueBindingPattern(let binding):
      bind(binding.pattern, to: value, isMutable: binding.bindingSpecifier.text == "var")
    case .expressionPattern(let wrapper): bind(wrapper.expression, to: value, isMutable: isMutable)
    case .patternExpr(let wrapper): bind(wrapper.pattern, to: value, isMutable: isMutable)
    case .optionalChainingExpr(let some): bind(some.expression, to: value, isMutable: isMutable)
    case .sequenceExpr(let sequence):
      guard let first = sequence.elements.first else { return }
      let type = extractor.reference(to: sequence.elements.last?.as(TypeExprSyntax.self)?.type)
      bind(first, to: cast(value, to: type), isMutable: isMutable)
    default:
      for child in pattern.children(viewMode: .sourceAccurate) { bind(child, to: nil) }
    }
  }
}
