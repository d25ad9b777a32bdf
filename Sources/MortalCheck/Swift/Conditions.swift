internal import SwiftSyntax

extension ConditionElementListSyntax {
  /// The kind of branch that these conditions guard.
  var branch: BodyBuilder.Branch { allSatisfy(\.isPrecondition) ? .precondition : .choice }
}

extension ConditionElementSyntax {
  /// Whether the condition is `let self`, or `let name = self`.
  var unwrapsSelf: Bool {
    guard case .optionalBinding(let binding) = condition else { return false }
    guard let source = binding.initializer?.value else {
      return binding.pattern.as(IdentifierPatternSyntax.self)?.identifier.text == "self"
    }
    return source.as(DeclReferenceExprSyntax.self)?.baseName.text == "self"
  }

  /// Whether the condition is `x.isCancelled`, or its negation.
  var testsCancellation: Bool {
    guard case .expression(let test) = condition else { return false }
    let operand = test.as(PrefixOperatorExprSyntax.self)?.expression ?? test
    return operand.as(MemberAccessExprSyntax.self)?.declName.baseName.text == "isCancelled"
  }

  /// Whether it only asks if something exists or is running, or if its owner is going away.
  fileprivate var isPrecondition: Bool {
    switch condition {
    case .optionalBinding, .availability: return true
    case .expression(let test):
      guard let parts = test.as(SequenceExprSyntax.self)?.elements else {
        return Self.asksAboutLife(test)
      }
      return parts.contains { $0.is(NilLiteralExprSyntax.self) || Self.asksAboutLife($0) }
    default: return false
    }
  }

  private static func asksAboutLife(_ test: ExprSyntax) -> Bool {
    let operand = test.as(PrefixOperatorExprSyntax.self)?.expression ?? test
    let reference =
      operand.as(MemberAccessExprSyntax.self)?.declName ?? operand.as(DeclReferenceExprSyntax.self)
    return reference.map { FrameworkClasses.lifeTests.contains($0.baseName.text) } ?? false
  }
}

extension CodeBlockSyntax {
  /// How often it says `try` or `throw`.
  var placesThatThrow: Int {
    let keywords: [TokenKind] = [.keyword(.try), .keyword(.throw)]
    return tokens(viewMode: .sourceAccurate).count { keywords.contains($0.tokenKind) }
  }
}

extension CatchClauseSyntax {
  /// Whether it is like `catch is CancellationError`.
  var catchesOnlyCancellation: Bool {
    catchItems.count == 1 && catchItems.trimmedDescription.hasSuffix(" CancellationError")
  }
}
