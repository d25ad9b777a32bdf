import SwiftSyntax
import SwiftSyntaxMacros

/// `@Archivable`. A struct's initialiser goes in an extension, to keep the memberwise one.
enum ArchivableMacro: MemberMacro, ExtensionMacro {
  static func expansion(
    of node: AttributeSyntax, providingMembersOf declaration: some DeclGroupSyntax,
    conformingTo missing: [TypeSyntax], in context: some MacroExpansionContext
  ) throws -> [DeclSyntax] {
    var members: [String] = []
    if let declaration = declaration.as(ClassDeclSyntax.self) {
      let record = RecordExpansion(declaration, attribute: node, context: context)
      // A class that already conforms has an archivable superclass.
      members = ClassExpansion(declaration, record: record, isSubclass: missing.isEmpty).members
    } else if let declaration = declaration.as(StructDeclSyntax.self) {
      members = [RecordExpansion(declaration, attribute: node, context: context).structDescription]
    } else if let declaration = declaration.as(EnumDeclSyntax.self) {
      members = [EnumExpansion(declaration, context: context).description]
    } else {
      let advice = declaration.is(ActorDeclSyntax.self) ? "; keep the actor's state in one" : ""
      throw MacroExpansionErrorMessage(
        "@Archivable belongs on a class, a struct or an enum" + advice)
    }
    return members.map { "\(raw: $0)" }
  }

  static func expansion(
    of node: AttributeSyntax, attachedTo declaration: some DeclGroupSyntax,
    providingExtensionsOf type: some TypeSyntaxProtocol, conformingTo missing: [TypeSyntax],
    in context: some MacroExpansionContext
  ) throws -> [ExtensionDeclSyntax] {
    var members: [String] = []
    if declaration.is(StructDeclSyntax.self) {
      let body = RecordExpansion.assignments(to: Property.all(in: declaration), from: "reader")
      members = ["init(_unarchiving reader: MortalArchive._Reader) throws {\n\(body)\n}"]
    } else if !declaration.is(ClassDeclSyntax.self), !declaration.is(EnumDeclSyntax.self) {
      return []
    }

    let isolation = declaration.attributes.globalActor.map { "@\($0) " } ?? ""
    let conformances = missing.map(\.trimmedDescription).compactMap { name -> String? in
      guard name.hasSuffix("_ArchivableClass") else {
        return isolation + "MortalArchive.Archivable"
      }
      return declaration.is(ClassDeclSyntax.self)
        ? "nonisolated MortalArchive._ArchivableClass" : nil
    }
    guard !conformances.isEmpty || !members.isEmpty else { return [] }
    let clause = conformances.isEmpty ? "" : ": " + conformances.joined(separator: ", ")
    let text: DeclSyntax = """
      extension \(type.trimmed)\(raw: clause) {
      \(raw: members.joined(separator: "\n\n"))
      }
      """
    return text.as(ExtensionDeclSyntax.self).map { [$0] } ?? []
  }
}
