/// Lowers the statements of an Objective-C function or block.
struct ObjectiveCStatements {
  /// How far into a branch to look for the name that its condition tests.
  private static let lookahead = 40

  let body: ObjectiveCBody

  private var cursor: TokenCursor { body.cursor }
  private var code: BodyBuilder { body.code }
  private var expressions: ObjectiveCExpressions { ObjectiveCExpressions(body: body) }

  /// Lowers the statements up to the end of the current group.
  func lowerToEnd() { cursor.forEachItem { lowerStatement() } }

  /// Returns whether the statement ends in a `return`.
  @discardableResult
  private func lowerStatement() -> Bool {
    body.nested {
      switch cursor.text {
      case "{": return lowerCompound()
      case "return":
        cursor.advance()
        if let value = expressions.lower() { code.emit(.return(value)) }
        endJump()
        return true
      case "break", "continue", "goto", "@throw":
        cursor.advance()
        expressions.lower()
        endJump()
      case "if": lowerIf()
      case "switch": lowerSwitch()
      case "for", "while", "do": lowerLoop()
      case "@try", "@finally", "@autoreleasepool", "@synchronized":
        cursor.advance()
        cursor.inGroup("(", expressions.lowerToEnd)
        lowerStatement()
      case "@catch":
        cursor.advance()
        cursor.inGroup("(") {}
        code.inBranch(.choice) { lowerStatement() }
      default: lowerSimpleStatement()
      }
      return false
    } ?? false
  }

  private func endJump() {
    cursor.accept(";")
    code.noteJump()
  }

  private func lowerCompound() -> Bool {
    var returns = false
    cursor.inGroup("{") {
      code.inScope { cursor.forEachItem { returns = lowerStatement() } }
    }
    return returns
  }

  private func lowerSimpleStatement() {
    if !OwnershipMacros(body: body).lower(), !lowerDeclaration() {
      repeat { expressions.lower() } while cursor.accept(",")
    }
    cursor.accept(";")
  }

  // MARK: Declarations

  /// Lowers a declaration of variables, or consumes nothing and returns `false`.
  private func lowerDeclaration() -> Bool {
    let start = cursor.index
    guard let specifiers = body.declarators.readSpecifiers(),
      case var declarator = body.declarators.readDeclarator(after: specifiers),
      declarator.name != nil, ["=", ";", ",", "[", "in"].contains(cursor.text)
    else {
      cursor.index = start
      return false
    }
    while true {
      while cursor.text == "[" { cursor.skip() }
      lowerVariable(declarator)
      guard cursor.accept(",") else { return true }
      declarator = body.declarators.readDeclarator(after: specifiers)
    }
  }

  private func lowerVariable(_ declarator: DeclaratorReader.Declarator) {
    // A variable is in scope in its own initial value, which is how a block gets to call itself.
    guard declarator.qualifiers.contains("__block"), cursor.text == "=",
      cursor.text(ahead: 1) == "^"
    else {
      declare(declarator, as: lowerInitialValue())
      return
    }
    let variable = declare(declarator, as: nil)
    let block = lowerInitialValue()
    if let variable { code.write(block, to: variable, at: declarator.position) }
  }

  /// Lowers `= value`, or the `in collection` of a loop.
  private func lowerInitialValue() -> Slot? {
    if cursor.accept("=") { return expressions.lower() }
    guard cursor.accept("in"), let collection = expressions.lower() else { return nil }
    return code.emit(.element(of: collection))
  }

  /// A block copies a variable when the block is made. Only a `__block` variable is shared.
  @discardableResult
  private func declare(_ declarator: DeclaratorReader.Declarator, as value: Slot?) -> Slot? {
    guard let name = declarator.name.map(body.builder.name) else { return nil }
    let strength = declarator.strength ?? .strong
    guard !declarator.qualifiers.contains("static") else {
      body.builder.facts.properties.append(
        PropertyFact(
          name: name, owner: body.owner, type: declarator.type, strength: strength,
          traits: [.static, .private], position: declarator.position))
      return nil
    }
    return code.declare(
      name, as: body.cast(value, to: declarator.type), strength: strength,
      isMutable: declarator.qualifiers.contains("__block"), at: declarator.position)
  }

  // MARK: Choices

  private func lowerIf() {
    cursor.advance()
    let condition = cursor.groupContents
    let flag = flag(testedBy: condition)
    let start = code.instructions.count
    let jumpsBefore = code.jumpCount
    cursor.inGroup("(", expressions.lowerToEnd)
    let branch = isPrecondition(condition) ? BodyBuilder.Branch.precondition : .choice

    let thenStart = code.instructions.count
    var returns = false
    code.inBranch(branch) {
      if let flag { code.assume(parameter: flag.parameter, is: flag.value) }
      returns = lowerStatement()
    }
    let thenSlots = IndexRange(thenStart..<code.instructions.count)
    func assumeOpposite() {
      if let flag { code.assume(parameter: flag.parameter, is: !flag.value) }
    }

    if cursor.accept("else") {
      code.inBranch(branch) {
        assumeOpposite()
        lowerStatement()
      }
      code.emit(.excludes(thenSlots, upTo: Slot(code.instructions.count)))
    } else if returns {
      // The rest of the function is the `else` branch.
      if code.closureDepth == 0 { code.emit(.excludes(thenSlots, upTo: .max)) }
      assumeOpposite()
    } else if branch == .precondition, code.jumpCount == jumpsBefore {
      code.mergeReleases(from: start, by: FrameworkCalls.releasingCalls)
    }
  }

  /// The parameter in a condition of the form `flag` or `!flag`, and the value that passes.
  private func flag(testedBy condition: ArraySlice<TokenCursor.Token>)
    -> (parameter: Int32, value: Bool)?
  {
    let isNegated = condition.first?.text == "!"
    guard condition.count == (isNegated ? 2 : 1), let word = condition.last,
      let parameter = code.variable(Name(word.text)).flatMap(code.parameter(declaredAt:))
    else { return nil }
    return (parameter, !isNegated)
  }

  /// Whether a condition only asks if something exists or is running. The cursor is just after it.
  ///
  /// `if (self.timer)` looks like a test of a `BOOL`, so it counts if the branch uses that name.
  private func isPrecondition(_ condition: ArraySlice<TokenCursor.Token>) -> Bool {
    let texts = condition.prefix(Self.lookahead).map(\.text)
    if texts.contains(where: { $0 == "nil" || FrameworkClasses.lifeTests.contains($0) }) {
      return true
    }
    guard let last = condition.last, last.kind == .word else { return false }
    // `_timer` and `self.timer` are the same thing.
    let name = last.text.drop { $0 == "_" }
    return (0..<Self.lookahead).contains { ahead in
      cursor.text(ahead: ahead).drop { $0 == "_" } == name && !isAssignedFlag(ahead: ahead)
    }
  }

  private func isAssignedFlag(ahead: Int) -> Bool {
    cursor.text(ahead: ahead + 1) == "=" && ["YES", "NO"].contains(cursor.text(ahead: ahead + 2))
  }

  private func lowerSwitch() {
    cursor.advance()
    cursor.inGroup("(", expressions.lowerToEnd)
    var closedCases: [IndexRange] = []
    cursor.inGroup("{") {
      cursor.forEachItem {
        let start = code.instructions.count
        let jumpsBefore = code.jumpCount
        code.inBranch(.choice, lowerCase)
        // A case with no `break` runs on into the next.
        if code.jumpCount > jumpsBefore {
          closedCases.append(IndexRange(start..<code.instructions.count))
        }
      }
    }
    let end = Slot(code.instructions.count)
    for slots in closedCases where !slots.isEmpty { code.emit(.excludes(slots, upTo: end)) }
  }

  private var isAtCaseLabel: Bool { cursor.text == "case" || cursor.text == "default" }

  private func lowerCase() {
    while isAtCaseLabel {
      cursor.skip(until: [":"])
      cursor.advance()
    }
    while !cursor.isAtEnd, !isAtCaseLabel {
      let start = cursor.index
      lowerStatement()
      if cursor.index == start { cursor.advance() }
    }
  }

  /// The `while (…);` of a `do` is read as a loop of its own, with an empty body.
  private func lowerLoop() {
    cursor.advance()
    code.inBranch(.loop) {
      cursor.inGroup("(") { cursor.forEachItem(lowerSimpleStatement) }
      lowerStatement()
    }
  }
}
