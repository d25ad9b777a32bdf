/// Lowers the expressions of an Objective-C function or block, apart from messages.
///
/// Only assignment and `?:` pass a reference on, so the other operators need no precedence.
struct ObjectiveCExpressions {
  typealias Operand = ObjectiveCBody.Operand

  private static let binaryOperators = Set(
    "+ - * / % < > <= >= == != && || & | ^ += -= /= %= &= |= =".words)
  private static let prefixOperators = Set("+ - ! ~ * ++ --".words)
  private static let constants: [String: Instruction.Constant] = [
    "nil": .nothing, "NULL": .nothing, "nullptr": .nothing, "YES": .true, "true": .true,
    "TRUE": .true, "NO": .false, "false": .false, "FALSE": .false,
  ]
  /// The operators that name something, and do not evaluate it.
  private static let unevaluated = Set(
    "sizeof typeof __typeof __typeof__ @encode @protocol @available @keypath".words)

  let body: ObjectiveCBody

  private var cursor: TokenCursor { body.cursor }
  private var code: BodyBuilder { body.code }
  private var builder: FactBuilder { body.builder }

  /// Returns the slot of an expression's value, or `nil` if that value is not followed.
  @discardableResult
  func lower() -> Slot? { body.load(readOperand()) }

  /// Lowers the expressions up to the end of the group, for their effects alone.
  func lowerToEnd() { cursor.forEachItem { lower() } }

  /// Reads an expression, and leaves its last step to the caller.
  func readOperand() -> Operand {
    body.nested {
      let position = cursor.position
      let isBinding = cursor.text == "RAC"
      var operand = readUnary()
      if cursor.accept("=") {
        let value = lower()
        if isBinding { return lowerBinding(of: value, at: position) }
        body.assign(value, to: operand, at: position)
        return .value(value)
      }
      while Self.binaryOperators.contains(cursor.text) {
        body.load(operand)
        cursor.advance()
        body.load(readUnary())
        operand = .value(nil)
      }
      return cursor.accept("?") ? .value(lowerChoice(after: operand)) : operand
    } ?? .value(nil)
  }

  /// ReactiveObjC's `RAC(object, keyPath) = signal` subscribes to the signal.
  private func lowerBinding(of signal: Slot?, at position: Position) -> Operand {
    let signature = ObjectiveCNames.Signature(name: "setKeyPath", labels: ["onObject"])
    body.call(signature, with: [nil], on: body.base(.value(signal)), at: position)
    return .value(nil)
  }

  /// Lowers the rest of `a ? b : c`, or of `a ?: c`.
  private func lowerChoice(after condition: Operand) -> Slot? {
    var thenValue = body.load(condition)
    var elseValue: Slot?
    if cursor.text != ":" { code.inBranch(.choice) { thenValue = lower() } }
    cursor.accept(":")
    code.inBranch(.choice) { elseValue = lower() }
    return code.either(thenValue, elseValue)
  }

  private func readUnary() -> Operand {
    var isComputed = false
    while Self.prefixOperators.contains(cursor.text) || cursor.text == "&" {
      // `&objects` still stands for its variable, which the callee fills.
      if cursor.text != "&" { isComputed = true }
      cursor.advance()
    }
    let operand = readCast() ?? readSuffixes(after: readPrimary())
    guard isComputed else { return operand }
    body.load(operand)
    return .value(nil)
  }

  private func readCast() -> Operand? {
    guard cursor.text == "(" else { return nil }
    let start = cursor.index
    let position = cursor.position
    let contents = cursor.groupContents
    let declarator = cursor.inGroup("(") { () -> DeclaratorReader.Declarator? in
      guard let declarator = body.declarators.readSingle(), declarator.name == nil, cursor.isAtEnd
      else { return nil }
      return declarator
    }
    let isLoneVariable =
      contents.count == 1 && contents.contains { !DeclaratorReader.looksLikeType($0.text) }
    guard let declarator = declarator ?? nil, !isLoneVariable, beginsOperand else {
      cursor.index = start
      return nil
    }
    if !declarator.qualifiers.isDisjoint(with: ObjectiveCNames.manualReleases) {
      body.call("release", on: .unknown, at: position)
    }
    let value = body.nested { body.load(readUnary()) } ?? nil
    return .value(body.cast(value, to: declarator.type))
  }

  private var beginsOperand: Bool {
    guard let token = cursor.token else { return false }
    return token.kind != .symbol || ["(", "[", "{", "^", "&", "!"].contains(token.text)
  }

  // MARK: Primary expressions

  private func readPrimary() -> Operand {
    guard let token = cursor.token else { return .value(nil) }
    switch token.kind {
    case .string: return .value(lowerString(token.text))
    case .word: return readWord(token.text)
    case .symbol: break
    }
    switch token.text {
    case "[": return cursor.inGroup("[", ObjectiveCMessages(body: body).read) ?? .value(nil)
    case "(": return cursor.inGroup("(", readParenthesized) ?? .value(nil)
    case "^": return .value(lowerBlock())
    case "{": cursor.inGroup("{", lowerToEnd)
    default: break
    }
    return .value(nil)
  }

  private func readParenthesized() -> Operand {
    // A statement expression, as in `({ … })`, has statements in it.
    guard cursor.text != "{" else {
      ObjectiveCStatements(body: body).lowerToEnd()
      return .value(nil)
    }
    let operand = readOperand()
    guard !cursor.isAtEnd else { return operand }
    body.load(operand)
    lowerToEnd()
    return .value(nil)
  }

  private func lowerString(_ text: String) -> Slot? {
    while cursor.token?.kind == .string { cursor.advance() }
    builder.noteText(text)
    guard text.utf8.count <= FactBuilder.textLimit else { return nil }
    return code.emit(.text(Name(text)))
  }

  private func readWord(_ word: String) -> Operand {
    let position = cursor.position
    let isIdentifier = cursor.isAtWord
    cursor.advance()
    if let variable = code.variable(Name(word)) { return .variable(variable, position) }
    if let constant = Self.constants[word] { return .value(code.emit(.constant(constant))) }
    if Self.unevaluated.contains(word) {
      cursor.inGroup("(") {}
      return .value(nil)
    }
    switch word {
    case "super": return .superclass
    case "@": return .value(lowerLiteral())
    case "@selector":
      // Whoever gets the selector may call the method, on any object.
      if let name = readSelectorName() { body.call(name, on: .unknown, at: position) }
      return .value(nil)
    default: break
    }
    guard isIdentifier else { return .value(nil) }
    if cursor.text == "(" { return .value(lowerCall(of: word, at: position)) }
    if word.first?.isUppercase == true { return .type(word, position) }
    return .member(builder.name(word), of: .implicit(receiver: body.receiver), position)
  }

  /// Consumes the parentheses of a `@selector`, and returns the name of its method.
  func readSelectorName() -> String? {
    let contents = cursor.groupContents
    cursor.inGroup("(") {}
    return contents.first.map {
      ObjectiveCNames.signature(of: [$0.text], hasArguments: contents.count > 1).name
    }
  }

  /// Lowers what follows the `@` of an array, a dictionary or a boxed number.
  private func lowerLiteral() -> Slot? {
    let bracket = cursor.text
    var elements: [Slot] = []
    cursor.inGroup(bracket) {
      cursor.forEachItem {
        let value = lower()
        let isKey = cursor.accept(":")
        if let value, !isKey { elements.append(value) }
      }
    }
    guard bracket == "[" || bracket == "{" else { return nil }
    return elements.isEmpty ? code.emit(.constant(.nothing)) : body.collection(of: elements)
  }

  // MARK: Suffixes

  private func readSuffixes(after primary: Operand) -> Operand {
    var operand = primary
    while true {
      switch cursor.text {
      case "." where cursor.isWord(ahead: 1), "->" where cursor.isWord(ahead: 1):
        operand = readMember(of: operand)
      case "[":
        let collection = body.load(operand)
        cursor.inGroup("[", lowerToEnd)
        operand = collection.map { .element(of: $0) } ?? .value(nil)
      case "(":
        let block = body.load(operand)
        cursor.inGroup("(", lowerToEnd)
        operand = .value(block.map { code.emit(.invoke($0)) })
      case "++", "--":
        cursor.advance()
      default:
        return operand
      }
    }
  }

  private func readMember(of operand: Operand) -> Operand {
    let isArrow = cursor.text == "->"
    cursor.advance()
    let word = cursor.text
    let position = cursor.position
    cursor.advance()
    if word == "class" { return ObjectiveCMessages(body: body).type(of: operand) }
    if word == "new" { return .value(body.call("init", on: body.base(operand), at: position)) }
    let base = body.base(operand)
    guard isArrow else { return .member(builder.name(word), of: base, position) }
    // `object->_name` is the bare name `_name`, with that object in the place of `self`.
    guard case .variable(let variable, _) = operand else { return .value(nil) }
    return .member(builder.name(word), of: .implicit(receiver: variable), position)
  }

  // MARK: Functions and blocks

  private func lowerCall(of function: String, at position: Position) -> Slot? {
    let makesTimer = cursor.text(ahead: 1) == "DISPATCH_SOURCE_TYPE_TIMER"
    let runsBlock = ObjectiveCNames.synchronousFunctions.contains(function)
    let lastWord = cursor.groupContents.last?.text ?? ""
    var values: [Slot?] = []
    cursor.inGroup("(") {
      cursor.forEachItem {
        values.append(runsBlock && cursor.text == "^" ? lowerBlock(isInline: true) : lower())
        cursor.accept(",")
      }
    }
    if makesTimer { return body.call("makeTimerSource", on: .unknown, at: position) }
    if ObjectiveCNames.manualReleases.contains(function) {
      return body.call("release", on: .unknown, at: position)
    }
    if function == FrameworkCalls.association.function, values.count == 4,
      FrameworkCalls.isRetaining(associationPolicy: lastWord)
    {
      let method = ObjectiveCNames.Signature(name: FrameworkCalls.association.method, labels: [""])
      return body.call(method, with: [values[2]], on: body.base(.value(values[0])), at: position)
    }
    if function == "RACObserve", let observed = values.first {
      // The macro passes `self` as the observer, so a block around it captures `self`.
      if let variable = code.variable(.receiver) { body.load(.variable(variable, position)) }
      return body.call("rac_valuesForKeyPath", on: body.base(.value(observed)), at: position)
    }
    if let method = ObjectiveCNames.dispatchMethods[function], let first = values.first {
      let base = first.map(Instruction.Base.value) ?? .unknown
      return body.call(method, with: values.suffix(1), on: base, at: position)
    }
    let signature = ObjectiveCNames.Signature(name: function, labels: values.map { _ in "" })
    return body.call(signature, with: values, on: .implicit(receiver: body.receiver), at: position)
  }

  /// Lowers a block literal, which begins here.
  ///
  /// - Parameter collection: The collection on whose elements the block is run.
  func lowerBlock(isInline: Bool = false, iterating collection: Slot? = nil) -> Slot {
    let position = cursor.position
    cursor.advance()
    // This passes over the type of the result.
    while cursor.isAtWord || ["*", "<", ">"].contains(cursor.text) { cursor.advance() }
    let parameters = body.declarators.readParameters()
    let element = collection.map { code.emit(.element(of: $0)) }
    return code.inClosure(named: .none, isInline: isInline, at: position) {
      for (index, parameter) in parameters.enumerated() {
        let value = body.cast(index == 0 ? element : nil, to: parameter.type)
        code.declare(builder.name(parameter.name ?? ""), as: value)
      }
      cursor.inGroup("{", ObjectiveCStatements(body: body).lowerToEnd)
    }
  }
}
