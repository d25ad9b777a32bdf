import SwiftSyntax

extension AttributeSyntax {
  /// The name without its module.
  var name: String {
    attributeName.as(MemberTypeSyntax.self)?.name.text ?? attributeName.trimmedDescription
  }

  /// The source text of the name that the attribute gives, and of its former names.
  var naming: (name: String?, formerly: [String]) {
    let all = arguments?.as(LabeledExprListSyntax.self).map(Array.init) ?? []
    let split = all.firstIndex { $0.label?.text == "formerly" } ?? all.count
    let former = all[split...].map(\.expression.trimmedDescription)
    let name = all[..<split].first?.expression.trimmedDescription
    return (name == "nil" ? nil : name, former)
  }
}

extension AttributeListSyntax {
  var all: [AttributeSyntax] { compactMap { $0.as(AttributeSyntax.self) } }

  /// A macro cannot look names up, so a global actor is known by the end of its name.
  var globalActor: String? {
    all.first { $0.name.hasSuffix("Actor") }?.attributeName.trimmedDescription
  }

  subscript(name: String) -> AttributeSyntax? { all.first { $0.name == name } }

  /// The statements to generate for `@RetiredKeys`, `@ArchiveFallback` and `@BoxedNumbers`.
  func schemaStatements(retiring keys: [String] = []) -> [String] {
    let listed = all.filter { $0.name == "RetiredKeys" }.flatMap {
      $0.arguments?.as(LabeledExprListSyntax.self)?.map(\.expression.trimmedDescription) ?? []
    }
    var statements: [String] = []
    if !listed.isEmpty || !keys.isEmpty {
      statements.append("schema.retire(\((listed + keys).literal))")
    }
    if self["ArchiveFallback"] != nil { statements.append("schema.markAsFallback()") }
    if self["BoxedNumbers"] != nil { statements.append("schema.boxNumbers()") }
    return statements
  }

  /// The source text of the key and of the former keys of a property or a case.
  func keys(orName name: TokenSyntax) -> (key: String, formerly: [String]) {
    let naming = self["ArchiveKey"]?.naming
    // A string's debug description is its literal, with quotes and escapes.
    return (naming?.name ?? name.bareName.debugDescription, naming?.formerly ?? [])
  }
}

extension DeclModifierListSyntax {
  func has(_ names: String...) -> Bool { contains { names.contains($0.name.text) } }

  /// The text to put before a member, so that it is as visible as a type with these modifiers.
  var access: String {
    if has("public", "open") { return "public " }
    return has("package") ? "package " : ""
  }
}

extension TokenSyntax {
  var bareName: String { text.filter { $0 != "`" } }
}

extension DeclGroupSyntax {
  /// The members, with those of every branch of an `#if`.
  var allMembers: [(declaration: DeclSyntax, isConditional: Bool)] {
    func flatten(_ list: MemberBlockItemListSyntax, _ isConditional: Bool) -> [(DeclSyntax, Bool)] {
      list.flatMap { item in
        guard let branches = item.decl.as(IfConfigDeclSyntax.self) else {
          return [(item.decl, isConditional)]
        }
        return branches.clauses.compactMap { $0.elements?.as(MemberBlockItemListSyntax.self) }
          .flatMap { flatten($0, true) }
      }
    }
    return flatten(memberBlock.members, false)
  }

  /// The access of the members that the macro adds. A type with no access modifier takes that of
  /// its enclosing extension.
  func memberAccess(in enclosing: [Syntax]) -> String {
    let inherits = !modifiers.has("private", "fileprivate", "internal") && modifiers.access.isEmpty
    let outer = enclosing.lazy.compactMap { $0.as(ExtensionDeclSyntax.self) }.first
    return inherits ? outer?.modifiers.access ?? "" : modifiers.access
  }
}

extension TypeSyntax {
  var isOptional: Bool {
    self.is(OptionalTypeSyntax.self) || self.is(ImplicitlyUnwrappedOptionalTypeSyntax.self)
  }

  /// Why the type cannot be archived, if its spelling shows that. The compiler checks the rest.
  var reasonNotArchivable: String? {
    leaves.lazy.compactMap { leaf -> String? in
      if leaf.is(FunctionTypeSyntax.self) { return "a closure is not data. Store what it needs" }
      if leaf.is(TupleTypeSyntax.self) { return "a tuple has no keys. Use a struct" }
      return switch leaf.as(IdentifierTypeSyntax.self)?.name.text {
      case "Any", "AnyObject", "AnyHashable": "\(leaf) could be any type. Name the type"
      case "Mutex", "Atomic": "a \(leaf) cannot be copied. Store the plain value"
      default: nil
      }
    }.first
  }

  /// The types inside optionals, arrays, sets and dictionaries, or else the type itself.
  var leaves: [TypeSyntax] {
    switch self.as(TypeSyntaxEnum.self) {
    case .optionalType(let type): return type.wrappedType.leaves
    case .implicitlyUnwrappedOptionalType(let type): return type.wrappedType.leaves
    case .arrayType(let type): return type.element.leaves
    case .dictionaryType(let type): return type.key.leaves + type.value.leaves
    case .attributedType(let type): return type.baseType.leaves
    case .tupleType(let type) where type.elements.count == 1:
      return type.elements.flatMap(\.type.leaves)
    case .identifierType(let type)
    where ["Optional", "Array", "Set", "Dictionary"].contains(type.name.text):
      return type.genericArgumentClause?.arguments.flatMap {
        $0.argument.as(TypeSyntax.self)?.leaves ?? []
      } ?? []
    default: return [trimmed]
    }
  }
}

extension ExprSyntax {
  /// Whether every evaluation gives the same value, as far as the syntax shows.
  var isConstant: Bool {
    switch self.as(ExprSyntaxEnum.self) {
    case .integerLiteralExpr, .floatLiteralExpr, .booleanLiteralExpr, .nilLiteralExpr: true
    case .stringLiteralExpr(let text): text.segments.allSatisfy { $0.is(StringSegmentSyntax.self) }
    case .prefixOperatorExpr(let operation): operation.expression.isConstant
    case .infixOperatorExpr(let operation):
      operation.leftOperand.isConstant && operation.rightOperand.isConstant
    case .sequenceExpr(let run):
      run.elements.allSatisfy { $0.isConstant || $0.is(BinaryOperatorExprSyntax.self) }
    case .arrayExpr(let array): array.elements.allSatisfy(\.expression.isConstant)
    case .dictionaryExpr(let dictionary):
      dictionary.content.as(DictionaryElementListSyntax.self)?.allSatisfy {
        $0.key.isConstant && $0.value.isConstant
      } ?? true
    default: false
    }
  }
}

extension [String] {
  /// The source text of an array of these expressions.
  var literal: String { "[\(joined(separator: ", "))]" }
}
