import SwiftSyntaxMacros

#if TOOLCHAIN_SWIFT_SYNTAX
  @_spi(PluginMessage) import SwiftCompilerPluginMessageHandling
#else
  import SwiftCompilerPlugin
#endif

/// The program that the compiler starts to expand the macros.
@main
struct Plugin {
  let providingMacros: [any Macro.Type] = [ArchivableMacro.self, MarkerMacro.self]
}

#if TOOLCHAIN_SWIFT_SYNTAX
  // The toolchain does not ship `SwiftCompilerPlugin`, which would supply these two methods.
  extension Plugin: PluginProvider {
    private struct UnknownMacro: Error {}

    static func main() throws {
      let connection = try StandardIOMessageConnection()
      try CompilerPluginMessageListener(connection: connection, provider: Plugin()).main()
    }

    func resolveMacro(moduleName: String, typeName: String) throws -> any Macro.Type {
      guard let macro = providingMacros.first(where: { "\($0)" == typeName }) else {
        throw UnknownMacro()
      }
      return macro
    }
  }
#else
  extension Plugin: CompilerPlugin {}
#endif
