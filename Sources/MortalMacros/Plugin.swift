@_spi(PluginMessage) import SwiftCompilerPluginMessageHandling
import SwiftSyntaxMacros

/// The program that the compiler starts. The toolchain ships no `SwiftCompilerPlugin` to do this.
@main
struct Plugin: PluginProvider {
  private struct UnknownMacro: Error {}

  static func main() throws {
    try CompilerPluginMessageListener(connection: StandardIOMessageConnection(), provider: Plugin())
      .main()
  }

  func resolveMacro(moduleName: String, typeName: String) throws -> any Macro.Type {
    let macros: [any Macro.Type] = [ArchivableMacro.self, MarkerMacro.self]
    guard let macro = macros.first(where: { "\($0)" == typeName }) else { throw UnknownMacro() }
    return macro
  }
}
