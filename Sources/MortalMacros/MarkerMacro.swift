import SwiftSyntax
import SwiftSyntaxMacros

/// An attribute that adds nothing, and is read by `@Archivable` on the same or the enclosing type.
enum MarkerMacro: PeerMacro {
  static func expansion(
    of node: AttributeSyntax, providingPeersOf declaration: some DeclSyntaxProtocol,
    in context: some MacroExpansionContext
  ) throws -> [DeclSyntax] {
    let isProperty = declaration.is(VariableDeclSyntax.self)
    let isCase = declaration.is(EnumCaseDeclSyntax.self)
    let isMarkedCase = isCase && isArchivable(context.lexicalContext.first)
    let isMarkedClass = declaration.is(ClassDeclSyntax.self) && isArchivable(declaration)
    let isMarkedStruct = declaration.is(StructDeclSyntax.self) && isArchivable(declaration)
    let (isInPlace, place) =
      switch node.name {
      case "ArchiveKey": (isProperty || isCase, "a stored property or an enum case")
      case "RetiredKeys":
        (
          isMarkedClass || isMarkedStruct || isMarkedCase,
          "an @Archivable class or struct, or a case of an @Archivable enum"
        )
      case "ArchiveFallback":
        (isMarkedClass || isMarkedCase, "an @Archivable class, or a case of an @Archivable enum")
      case "BoxedNumbers": (isMarkedClass, "an @Archivable class")
      default: (isProperty, "a stored property")
      }
    guard isInPlace else { throw MacroExpansionErrorMessage("@\(node.name) belongs on \(place)") }
    return []
  }

  private static func isArchivable(_ node: (some SyntaxProtocol)?) -> Bool {
    node.flatMap { Syntax($0).asProtocol((any DeclGroupSyntax).self) }?.attributes["Archivable"]
      != nil
  }
}
