import SwiftSyntax
import SwiftSyntaxMacros

/// An attribute that adds nothing, and is read by the macro on the enclosing type.
enum MarkerMacro: PeerMacro {
  static func expansion(
    of node: AttributeSyntax, providingPeersOf declaration: some DeclSyntaxProtocol,
    in context: some MacroExpansionContext
  ) -> [DeclSyntax] { [] }
}
