internal import SwiftSyntax

/// Recognises the code in a closure that somebody else may be waiting for.
///
/// Once its capture is weak, a closure does nothing if the object has gone. A completion handler
/// that it would have called is then never called.
struct CompletionSignals {
  /// The methods that end a wait on a continuation, a group, a semaphore, a promise or a stream.
  private static let methods: Set = [
    "resume", "leave", "signal", "unlock", "fulfill", "succeed", "fail", "reject", "finish",
  ]

  private let closure: ClosureExprSyntax
  /// The parameters of the closure, and of the functions and closures around it.
  private var parameters: Set<String> = []
  /// Those parameters that are declared as functions.
  private var handlers: Set<String> = []

  init(in closure: ClosureExprSyntax) {
    self.closure = closure
    for scope in [Syntax(closure)] + closure.ancestors {
      let signature =
        scope.as(FunctionDeclSyntax.self)?.signature
        ?? scope.as(InitializerDeclSyntax.self)?.signature
      for parameter in signature?.parameterClause.parameters ?? [] {
        add(parameter.secondName ?? parameter.firstName, type: parameter.type)
      }
      switch scope.as(ClosureExprSyntax.self)?.signature?.parameterClause {
      case .simpleInput(let list):
        for parameter in list { add(parameter.name, type: nil) }
      case .parameterClause(let clause):
        for parameter in clause.parameters {
          add(parameter.secondName ?? parameter.firstName, type: parameter.type)
        }
      default: break
      }
    }
  }

  private mutating func add(_ name: TokenSyntax, type: TypeSyntax?) {
    parameters.insert(name.text)
    let words = type?.tokens(viewMode: .sourceAccurate).map(\.text) ?? []
    if words.contains("->") || words.contains("escaping") { handlers.insert(name.text) }
  }

  /// Whether the closure calls a handler, passes a handler on, or ends a wait.
  var arePresent: Bool {
    closure.statements.tokens(viewMode: .sourceAccurate).contains { token in
      guard let reference = token.parent?.as(DeclReferenceExprSyntax.self) else { return false }
      if reference.keyPathInParent == \MemberAccessExprSyntax.declName {
        let base = reference.parent?.as(MemberAccessExprSyntax.self)?.base
        return Self.methods.contains(token.text) && base?.trimmedDescription != "self"
      }
      let isParameter = parameters.contains(token.text) || token.text.hasPrefix("$")
      return handlers.contains(token.text) || isParameter && Self.isCalled(reference)
    }
  }

  /// As in `done()` or `done?()`.
  private static func isCalled(_ reference: DeclReferenceExprSyntax) -> Bool {
    let callee = reference.parent?.as(OptionalChainingExprSyntax.self).map(Syntax.init)
    return (callee ?? Syntax(reference)).keyPathInParent
      == \FunctionCallExprSyntax.calledExpression
  }
}
