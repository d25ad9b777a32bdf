import SwiftDiagnostics
import SwiftSyntax
import SwiftSyntaxMacros

/// Writes the parts of an expansion that classes and structs have in common: the schema, and the
/// initialiser's assignments.
struct RecordExpansion {
  let access: String
  private let typeName: String
  private let isClass: Bool
  private let naming: (name: String?, formerly: [String])
  private let attributes: AttributeListSyntax
  /// The keys under which the type stored its properties, if it was `Codable` before.
  private let codingKeys: CodingKeyList?
  private let properties: [Property]
  private let context: any MacroExpansionContext

  init(
    _ declaration: some DeclGroupSyntax & NamedDeclSyntax, attribute: AttributeSyntax,
    context: some MacroExpansionContext
  ) {
    access = declaration.memberAccess(in: context.lexicalContext)
    typeName = declaration.name.trimmedDescription
    isClass = declaration.is(ClassDeclSyntax.self)
    naming = attribute.naming
    attributes = declaration.attributes
    codingKeys = CodingKeyList(in: declaration)
    properties = Property.all(in: declaration)
    self.context = context

    for property in properties { context.diagnose(property, codingKeys: codingKeys) }
    diagnoseSharedKeys()
    let methods = declaration.allMembers.compactMap { $0.declaration.as(FunctionDeclSyntax.self) }
    for hook in ["didLoad", "didLoadAll"] { diagnose(hook: hook, among: methods) }
  }

  var structDescription: String {
    "\(access)static func _describe(_ schema: MortalArchive._Schema) {\n\(schema)\n}"
  }

  var classAssignments: String {
    Self.assignments(to: properties, from: "reader.of(\(typeName).self)")
  }

  /// The body of the initialiser, which sets only the properties that have no default.
  ///
  /// The library sets the others afterwards, since an assignment here could run a setter.
  static func assignments(to properties: [Property], from reader: String) -> String {
    let unset = properties.filter(\.isArchived).enumerated().filter { !$1.hasDefault }
    // A wrapper that makes its own first value can only be assigned once the rest is set.
    let ordered = unset.filter { !$1.hasCustomAttribute } + unset.filter { $1.hasCustomAttribute }
    let lines = ordered.map {
      "self.\($1.binding.pattern.trimmed) = try fields.value(\($0))"
    }
    return lines.isEmpty ? "" : (["let fields = \(reader)"] + lines).joined(separator: "\n")
  }

  var schema: String {
    let header = """
      schema.type(
      \(typeName).self, name: \(naming.name ?? "nil"), formerly: \(naming.formerly.literal),
      make: { try \(typeName)(_unarchiving: $0) },
      didLoad: { try MortalArchive._Schema.run($0.didLoad($1())) },
      didLoadAll: { try MortalArchive._Schema.run($0.didLoadAll($1())) })
      """
    let leftOutKeys = properties.filter(\.isLeftOut).compactMap(keys).flatMap {
      [$0.key] + $0.formerly
    }
    let descriptions = properties.filter(\.isArchived).flatMap(describe)
    return ([header] + attributes.schemaStatements(retiring: leftOutKeys) + descriptions).joined(
      separator: "\n")
  }

  /// The source of a property's key, and of the keys that older files have for it.
  private func keys(of property: Property) -> (key: String, formerly: [String])? {
    guard let name = property.name else { return nil }
    let (key, formerly) = property.declaration.attributes.keys(orName: name)
    let codingKey = codingKeys?.key(for: name.bareName)
    return (key, formerly + (codingKey.map { [$0] } ?? []))
  }

  private func describe(_ property: Property) -> [String] {
    guard let name = property.name, let (key, formerly) = keys(of: property) else { return [] }
    let inferredCheck = context.check(
      "owner.\(name)", with: property.owns ? "value" : "reference", at: property.binding)
    let checks =
      property.type.map { context.checks(of: $0, owns: property.owns, at: property.binding) }
      ?? ["_ = { (owner: \(typeName)) in \(inferredCheck) }"]
    let setter = property.isMutable ? ", set: { $0.\(name) = $1 }" : ""
    let description = """
      schema.property(
      \(name.bareName.debugDescription), key: \(key), formerly: \(formerly.literal), \(property.traits.literal),
      get: { (owner: \(typeName)) in owner.\(name) }\(setter))
      """
    return checks + [description]
  }

  private func diagnoseSharedKeys() {
    var keys = Set<String>()
    for property in properties where property.isArchived {
      guard let name = property.name else { continue }
      let (current, former) = property.declaration.attributes.keys(orName: name)
      for key in Set([current] + former) where !keys.insert(key).inserted {
        context.refuse(property.binding, "another property has the key \(key)")
      }
    }
  }

  /// Warns of a method that has the name of a hook, and that loading does not call.
  private func diagnose(hook: String, among methods: [FunctionDeclSyntax]) {
    let candidates = methods.filter { $0.name.text == hook }
    guard let first = candidates.first else { return }
    let hasSignature = candidates.contains {
      $0.signature.parameterClause.parameters.map(\.firstName.text) == ["_"]
        && $0.signature.effectSpecifiers?.asyncSpecifier == nil
        && !$0.modifiers.has("static", "class")
    }
    let isAvailable = isClass || hook == "didLoad"
    guard !hasSignature || !isAvailable else { return }
    let reason =
      isAvailable
      ? "the hook is '\(hook)(_ context: LoadContext)', not async" : "only a class has this hook"
    let message = MacroExpansionWarningMessage("this is not called after loading; " + reason)
    context.diagnose(Diagnostic(node: first.name, message: message))
  }
}
