import SwiftDiagnostics
import SwiftSyntax
import SwiftSyntaxMacros

/// The code that classes and structs have in common.
struct Record {
  let access: String
  private let typeName: String
  private let isClass: Bool
  private let naming: (name: String?, formerly: [String])
  /// The keys under which the type stored its properties, if it was `Codable` before.
  private let codingKeys: [String: String]
  private let properties: [(property: Property, name: TokenSyntax)]
  private let context: any MacroExpansionContext

  init(
    _ declaration: some DeclGroupSyntax & NamedDeclSyntax, attribute: AttributeSyntax,
    context: some MacroExpansionContext
  ) {
    let all = Property.all(in: declaration)
    (typeName, isClass) = (
      declaration.name.trimmedDescription, declaration.is(ClassDeclSyntax.self)
    )
    (access, naming) = (declaration.memberAccess(in: context.lexicalContext), attribute.naming)
    for property in all { context.diagnose(property) }
    properties = all.filter(\.isArchived).compactMap { property in
      property.name.map { (property, $0) }
    }
    (self.context, codingKeys) = (context, declaration.codingKeys)

    var keys = Set<String>()
    for (property, name) in properties {
      let (current, former) = property.declaration.attributes.keys(orName: name)
      for key in Set([current] + former) where !keys.insert(key).inserted {
        context.refuse(property.binding, "another property has the key \(key)")
      }
    }
    let hooks = declaration.allMembers.compactMap { $0.declaration.as(FunctionDeclSyntax.self) }
      .filter { $0.name.text == "didLoad" }
    let isCalled = hooks.contains {
      $0.signature.parameterClause.parameters.map(\.firstName.text) == ["_"]
        && $0.signature.effectSpecifiers?.asyncSpecifier == nil
        && !$0.modifiers.has("static", "class")
    }
    if let hook = hooks.first, !isCalled {
      let message =
        "this is not called after loading; the hook is 'didLoad(_ context: LoadContext)', not async"
      context.diagnose(Diagnostic(node: hook.name, message: MacroExpansionWarningMessage(message)))
    }
  }

  var structDescription: String {
    let body = schema(usesSetters: false)
    return "\(access)static func _describe(_ schema: MortalArchive._Schema) {\n\(body)\n}"
  }

  var classAssignments: String {
    Self.assignments(to: properties.map(\.property), from: "reader.of(\(typeName).self)")
  }

  /// The body of the initialiser. A property wrapper may need the others to be set first.
  static func assignments(to properties: [Property], from reader: String) -> String {
    let numbered = properties.enumerated().map { position, property in
      (
        property.hasDefault, position,
        "self.\(property.binding.pattern.trimmed) = try fields.value(\(position))"
      )
    }
    let lines =
      numbered.filter { !$0.0 }.map(\.2)
      + numbered.filter(\.0).map { "if fields.has(\($1)) { \($2) }" }
    return lines.isEmpty ? "" : (["let fields = \(reader)"] + lines).joined(separator: "\n")
  }

  func schema(usesSetters: Bool) -> String {
    let header = """
      schema.type(
      \(typeName).self, name: \(naming.name ?? "nil"), formerly: \(naming.formerly.literal),
      make: { try \(typeName)(_unarchiving: $0) },
      didLoad: { try MortalArchive._Schema.run($0.didLoad($1())) })
      """
    return
      ([header] + properties.flatMap { describe($0, named: $1, usesSetters: usesSetters) })
      .joined(separator: "\n")
  }

  private func describe(_ property: Property, named name: TokenSyntax, usesSetters: Bool)
    -> [String]
  {
    let (key, formerKeys) = property.declaration.attributes.keys(orName: name)
    let formerly = formerKeys + [codingKeys[name.bareName]].compactMap { $0 }
    let traits = [
      property.hasDefault ? ".hasDefault" : nil, property.owns ? nil : ".doesNotOwn",
      usesSetters ? ".needsSetter" : nil,
      property.binding.accessorBlock == nil ? nil : ".isObserved",
    ].compactMap { $0 }.joined(separator: ", ")
    let setter = isClass && property.isMutable ? ", set: { $0.\(name) = $1 }" : ""
    let inferredCheck = context.check(
      "owner.\(name)", with: property.owns ? "value" : "reference", at: property.binding)
    let checks =
      property.type.map { context.checks(of: $0, owns: property.owns, at: property.binding) }
      ?? ["_ = { (owner: \(typeName)) in \(inferredCheck) }"]
    return checks + [
      "schema.property(\(key), formerly: \(formerly.literal), [\(traits)], get: { (owner: \(typeName)) in owner.\(name) }\(setter))"
    ]
  }
}
