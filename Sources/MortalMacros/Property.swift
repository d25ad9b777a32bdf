import SwiftSyntax

/// A stored property of an instance, as it is written.
struct Property {
  let declaration: VariableDeclSyntax
  let binding: PatternBindingSyntax
  let type: TypeSyntax?
  let isConditional: Bool

  static func all(in group: some DeclGroupSyntax) -> [Property] {
    group.allMembers.flatMap { member, isConditional -> [Property] in
      guard let variable = member.as(VariableDeclSyntax.self),
        !variable.modifiers.has("static", "class", "override")
      else { return [] }
      let bindings = Array(variable.bindings)
      return bindings.indices.filter { isStored(bindings[$0]) }.map { position in
        // In `var x, y: Int` the last type is also that of the names before it.
        let typed = bindings[position...].first {
          $0.typeAnnotation != nil || $0.initializer != nil
        }
        return Property(
          declaration: variable, binding: bindings[position], type: typed?.typeAnnotation?.type,
          isConditional: isConditional)
      }
    }
  }

  private static func isStored(_ binding: PatternBindingSyntax) -> Bool {
    switch binding.accessorBlock?.accessors {
    case nil: true
    case .accessors(let list):
      list.allSatisfy { ["willSet", "didSet"].contains($0.accessorSpecifier.text) }
    default: false
    }
  }

  /// `nil` for a pattern such as `(x, y)`.
  var name: TokenSyntax? { binding.pattern.as(IdentifierPatternSyntax.self)?.identifier.trimmed }
  var isMutable: Bool { declaration.bindingSpecifier.text == "var" }
  var owns: Bool { !declaration.modifiers.has("weak", "unowned") }
  var isLazy: Bool { declaration.modifiers.has("lazy") }
  /// Whether it has an `@ArchiveKey`.
  var isMarked: Bool { declaration.attributes["ArchiveKey"] != nil }
  var isLeftOut: Bool { declaration.attributes["NotArchived"] != nil }

  /// The attributes that may be property wrappers.
  private var customAttributes: [AttributeSyntax] {
    declaration.attributes.all.filter {
      $0.name != "ArchiveKey" && $0.name.first?.isUppercase == true
    }
  }

  var hasCustomAttribute: Bool { !customAttributes.isEmpty }

  var hasDefault: Bool {
    // A property wrapper with arguments makes its own first value.
    let hasWrapper = customAttributes.contains { $0.arguments != nil }
    return binding.initializer != nil || hasWrapper || isMutable && type?.isOptional == true
  }

  var isArchived: Bool {
    !isLeftOut && !isLazy && (!isFixed || isConstant) && !isConditional && name != nil
      && type?.reasonNotArchivable == nil
  }

  /// Whether it is a `let` whose value is a literal.
  var isConstant: Bool { isFixed && binding.initializer?.value.isConstant == true }

  /// The source of the property's traits in the schema.
  var traits: [String] {
    let unowned = declaration.modifiers.first { $0.name.text == "unowned" }
    let isUnmanaged = unowned?.detail?.detail.text == "unsafe"
    let traits: KeyValuePairs = [
      ".hasDefault": hasDefault, ".isWeak": declaration.modifiers.has("weak"),
      ".isUnowned": unowned != nil && !isUnmanaged, ".isUnmanaged": isUnmanaged,
      ".isConstant": isConstant, ".isMarked": isMarked,
    ]
    return traits.filter(\.value).map(\.key)
  }

  /// Whether it is a `let` that no initialiser can set.
  var isFixed: Bool { !isMutable && binding.initializer != nil }
}

/// The `CodingKeys` enum in a type's body, which says how the type is stored as `Codable`.
struct CodingKeyList {
  private let cases: [EnumCaseElementSyntax]

  init?(in group: some DeclGroupSyntax) {
    let enums = group.allMembers.compactMap { $0.declaration.as(EnumDeclSyntax.self) }
    guard let keys = enums.first(where: { $0.name.text == "CodingKeys" }) else { return nil }
    cases = keys.allMembers.compactMap { $0.declaration.as(EnumCaseDeclSyntax.self) }
      .flatMap(\.elements)
  }

  /// Whether a property has a case, or gives its name to a case's raw value.
  func has(_ property: String) -> Bool {
    element(for: property) != nil
      || cases.contains { rawValue(of: $0) == property.debugDescription }
  }

  /// The source of the raw value of a property's case, if that has one.
  func key(for property: String) -> String? { element(for: property).flatMap(rawValue) }

  /// The cases of an `@Observable` class are named after its storage, as in `_title`.
  private func element(for property: String) -> EnumCaseElementSyntax? {
    cases.first { $0.name.bareName == property }
      ?? cases.first { $0.name.bareName == "_" + property }
  }

  private func rawValue(of element: EnumCaseElementSyntax) -> String? {
    element.rawValue?.value.as(StringLiteralExprSyntax.self)?.trimmedDescription
  }
}
