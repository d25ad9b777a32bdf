import SwiftSyntax
import SwiftSyntaxMacros

/// An attribute that adds nothing, and is read by the macro on the enclosing type.
enum MarkerMacro: PeerMacro {
  static func expansion(
    of node: AttributeSyntax, providingPeersOf declaration: some DeclSyntaxProtocol,
    in context: some MacroExpansionContext
  ) throws -> [DeclSyntax] {
    let isKey = node.name == "ArchiveKey"
    guard
      declaration.is(VariableDeclSyntax.self) || isKey && declaration.is(EnumCaseDeclSyntax.self)
    else {
      throw MacroExpansionErrorMessage(
        "@\(node.name) belongs on a stored property\(isKey ? " or an enum case" : "")")
    }
    return []
  }
}
