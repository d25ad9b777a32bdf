import SwiftSyntax
import SwiftSyntaxMacros

/// The method that `@Archivable` adds to an enum.
struct EnumExpansion {
  private let access: String
  private var cases: [(element: EnumCaseElementSyntax, attributes: AttributeListSyntax)] = []
  private let context: any MacroExpansionContext

  init(_ declaration: EnumDeclSyntax, context: some MacroExpansionContext) {
    access = declaration.memberAccess(in: context.lexicalContext)
    self.context = context
    let first = declaration.inheritanceClause?.inheritedTypes.first?.type.trimmedDescription ?? ""
    let hasRawValues = ["String", "Character", "Double", "Int", "UInt"].contains(
      String(first.prefix { !$0.isNumber }))
    var keys = Set<String>()
    for (member, isConditional) in declaration.allMembers {
      guard let line = member.as(EnumCaseDeclSyntax.self) else { continue }
      if isConditional { context.refuse(line, "a case inside #if cannot be archived; move it out") }
      if hasRawValues, let attribute = line.attributes["ArchiveKey"] {
        context.refuse(attribute, "this enum is stored by its raw values; keep the old one instead")
      }
      for element in line.elements {
        let key = line.attributes.keys(orName: element.name).key
        if !keys.insert(key).inserted { context.refuse(element, "another case has the key \(key)") }
        cases.append((element, line.attributes))
      }
    }
    let fallbacks = cases.filter { $0.attributes["ArchiveFallback"] != nil }.map(\.element)
    for element in fallbacks where element.parameterClause != nil {
      context.refuse(element, "a fallback case cannot have associated values")
    }
    for element in fallbacks.dropFirst() {
      context.refuse(element, "another case is the fallback already")
    }
  }

  var description: String {
    let numbers = cases.enumerated().map { "case .\($1.element.name.trimmed): \($0)" }
    return """
      \(access)static func _describe(_ schema: MortalArchive._Schema) {
      schema.cases(of: Self.self) { value in
      switch value {
      \(numbers.joined(separator: "\n"))
      }
      }
      \(cases.flatMap(describe).joined(separator: "\n"))
      }
      """
  }

  private func describe(_ element: EnumCaseElementSyntax, _ attributes: AttributeListSyntax)
    -> [String]
  {
    let (key, formerly) = attributes.keys(orName: element.name)
    let name = element.name.trimmed
    let parameters = Array(element.parameterClause?.parameters ?? [])
    let labels = parameters.map { $0.firstName.flatMap { $0.text == "_" ? nil : $0.trimmed } }
    let arguments = parameters.enumerated().map { position, parameter in
      let read = "reader.value(\(position))"
      let value = parameter.defaultValue.map {
        "reader.has(\(position)) ? \(read) : \($0.value.trimmed)"
      }
      return (labels[position].map { "\($0): " } ?? "") + (value ?? read)
    }
    let make =
      parameters.isEmpty
      ? "_ in .\(name)" : "reader in try .\(name)(\(arguments.joined(separator: ", ")))"
    var lines = [
      "schema.enumCase(of: Self.self, name: \(key), formerly: \(formerly.literal)) { \(make) }"
    ]
    lines += attributes.schemaStatements()
    for (position, parameter) in parameters.enumerated() {
      if let reason = parameter.type.reasonNotArchivable {
        context.refuse(parameter, "this value of '\(name)' cannot be archived: \(reason)")
        continue
      }
      let pattern = parameters.indices.map { $0 == position ? "let value" : "_" }.joined(
        separator: ", ")
      let key = (labels[position]?.bareName ?? "_\(position)").debugDescription
      lines += context.checks(of: parameter.type, at: parameter)
      lines.append(
        """
        schema.property(\(key), key: \(key), formerly: [], [\(parameter.defaultValue == nil ? "" : ".hasDefault")], get: { (owner: Self) in
        guard case .\(name)(\(pattern)) = owner else { Swift.preconditionFailure() }
        return value
        })
        """)
    }
    return lines
  }
}
