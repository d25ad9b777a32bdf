internal import SwiftSyntax

/// Makes one closure capture some variables weakly.
///
/// The body goes on seeing them as it did, behind a `guard let`. So the closure must return
/// nothing.
struct ClosureEditor {
  let closure: ClosureExprSyntax
  let lineEnd: String

  func weaken(_ captures: [Repair.Capture], isKnownVoid: Bool) throws(Obstacle) -> [TextChange] {
    let used = captures.filter(\.isUsed).map(\.name)
    guard used.isEmpty || returnsNothing(isKnownVoid: isKnownVoid) else { throw .closureResult }
    guard used.allSatisfy(canUnwrap), let list = captureListChanges(for: captures.map(\.name))
    else { throw .captureSyntax }
    guard !used.isEmpty else { return list }
    guard !CompletionSignals(in: closure).arePresent else { throw .completion }
    return list + [optionalChaining(of: used) ?? guardStatement(for: used)]
  }

  // MARK: What must hold

  private func returnsNothing(isKnownVoid: Bool) -> Bool {
    if let written = closure.signature?.returnClause { return written.type.spellsVoid }
    if isKnownVoid { return true }
    // A lone expression is the closure's result, and only its context tells its type.
    if closure.statements.count > 1 { return !returnsValue(Syntax(closure.statements)) }
    return calleeName.map(FrameworkCalls.callsWithVoidClosures.contains) ?? false
  }

  private func returnsValue(_ node: Syntax) -> Bool {
    if node.is(ClosureExprSyntax.self) || node.is(FunctionDeclSyntax.self) { return false }
    if node.as(ReturnStmtSyntax.self)?.expression != nil { return true }
    return node.children(viewMode: .sourceAccurate).contains(where: returnsValue)
  }

  /// The name of the function that the closure is an argument of.
  private var calleeName: String? {
    let call = closure.ancestors.first {
      !$0.is(LabeledExprSyntax.self) && !$0.is(LabeledExprListSyntax.self)
    }
    var callee = call?.as(FunctionCallExprSyntax.self)?.calledExpression
    callee = callee?.as(GenericSpecializationExprSyntax.self)?.expression ?? callee
    let reference =
      callee?.as(MemberAccessExprSyntax.self)?.declName ?? callee?.as(DeclReferenceExprSyntax.self)
    return reference?.baseName.text
  }

  private func uses(of name: String) -> [DeclReferenceExprSyntax] {
    closure.statements.tokens(viewMode: .sourceAccurate).compactMap { token in
      guard token.text == name, let reference = token.parent?.as(DeclReferenceExprSyntax.self),
        reference.keyPathInParent != \MemberAccessExprSyntax.declName
      else { return nil }
      return reference
    }
  }

  /// Unwrapping a variable that was optional already would break a use such as `cell?.title`.
  private func canUnwrap(_ name: String) -> Bool {
    let isBoundAgain = closure.statements.tokens(viewMode: .sourceAccurate).contains {
      $0.text == name && $0.parent?.is(IdentifierPatternSyntax.self) == true && isInOwnCode($0)
    }
    guard !isBoundAgain else { return false }
    return uses(of: name).allSatisfy { use in
      guard let parent = use.parent else { return false }
      if parent.is(MemberAccessExprSyntax.self) || parent.is(LabeledExprSyntax.self) { return true }
      guard name == "self" else { return false }
      let isUnwrapped =
        parent.is(OptionalChainingExprSyntax.self) || parent.is(ForceUnwrapExprSyntax.self)
      return !isUnwrapped || !isInOwnCode(use)
    } && !mentionsSuper
  }

  /// Whether a node is in this closure, and in no closure inside it.
  private func isInOwnCode(_ node: some SyntaxProtocol) -> Bool {
    node.ancestors.first { $0.is(ClosureExprSyntax.self) }?.id == closure.id
  }

  /// `super` cannot be used where `self` is in the capture list.
  private var mentionsSuper: Bool {
    closure.statements.tokens(viewMode: .sourceAccurate).contains {
      $0.tokenKind == .keyword(.super)
    }
  }

  // MARK: The capture list

  /// Returns `nil` if the list has an entry that cannot simply become weak.
  private func captureListChanges(for names: [String]) -> [TextChange]? {
    let clause = closure.signature?.capture
    var changes: [TextChange] = []
    var missing: [String] = []
    for name in names {
      guard let entry = clause?.items.first(where: { $0.name.text == name }) else {
        missing.append("weak " + name)
        continue
      }
      guard entry.initializer == nil else { return nil }
      let start = entry.textRange.lowerBound
      changes.append(TextChange(range: start..<entry.name.textRange.lowerBound, text: "weak "))
    }
    guard !missing.isEmpty else { return changes }

    let entries = missing.joined(separator: ", ")
    guard let signature = closure.signature else {
      let isTight = closure.leftBrace.trailingTrivia.isEmpty && !startsOnNewLine
      let text = " [\(entries)] in" + (isTight ? " " : "")
      return [.insert(text, at: closure.leftBrace.textRange.upperBound)]
    }
    if let clause {
      let last = clause.items.last
      let separator = last == nil ? "" : last?.trailingComma == nil ? ", " : " "
      let end = last?.textRange.upperBound ?? clause.leftSquare.textRange.upperBound
      return changes + [.insert(separator + entries, at: end)]
    }
    guard let attribute = signature.attributes.last else {
      return [.insert("[\(entries)] ", at: signature.textRange.lowerBound)]
    }
    return [.insert(" [\(entries)]", at: attribute.textRange.upperBound)]
  }

  // MARK: The body

  private var startsOnNewLine: Bool {
    closure.statements.leadingTrivia.contains(where: \.isNewline)
  }

  /// Turns a lone `self.work()` or `self.count += 1` into `self?.…`, which needs no `guard`.
  private func optionalChaining(of names: [String]) -> TextChange? {
    guard names == ["self"], closure.statements.count == 1, !mayUseSelfImplicitly,
      let statement = closure.statements.first?.item, case let uses = uses(of: "self"),
      uses.count == 1, uses[0].textRange.lowerBound == statement.textRange.lowerBound,
      uses[0].parent?.is(MemberAccessExprSyntax.self) == true,
      statement.is(FunctionCallExprSyntax.self) || Self.isAssignment(statement)
    else { return nil }
    return .insert("?", at: uses[0].textRange.upperBound)
  }

  /// That is allowed with `self` in a capture list and in a task, also in an inner closure.
  private var mayUseSelfImplicitly: Bool {
    closure.signature?.capture != nil || calleeName == "Task"
      || closure.statements.tokens(viewMode: .sourceAccurate).contains {
        $0.tokenKind == .leftBrace
      }
  }

  private static func isAssignment(_ statement: some SyntaxProtocol) -> Bool {
    let parts = statement.as(SequenceExprSyntax.self)?.elements
    return ["=", "+=", "-="].contains(parts?.dropFirst().first?.trimmedDescription)
  }

  private func guardStatement(for names: [String]) -> TextChange {
    let statement = "guard \(names.map { "let " + $0 }.joined(separator: ", ")) else { return }"
    guard startsOnNewLine else {
      return .insert(statement + "; ", at: closure.statements.textRange.lowerBound)
    }
    let indentation = closure.statements.leadingTrivia.reversed().prefix(while: \.isSpaceOrTab)
    let text = lineEnd + Trivia(pieces: indentation.reversed()).description + statement
    return .insert(text, at: closure.statements.position.utf8Offset)
  }
}
