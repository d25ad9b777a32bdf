import Foundation
import TestSupport

/// The libraries as they were built for these tests. A fixture that links them need not build them
/// again.
enum BuiltLibraries {
  private static let products = Workspace.products.path

  /// The options with which `swiftc` finds their modules.
  static let importOptions = [
    "-I", "\(products)/Modules",
    "-Xcc", "-fmodule-map-file=\(products)/CMortalShim.build/module.modulemap",
    "-Xcc", "-fmodule-map-file=\(Workspace.package.path)/Sources/CMortalPrefetch/module.modulemap",
  ]

  static func objects(of modules: [String]) throws -> [String] {
    let list = "\(products)/swift-mortalPackageTests.product/Objects.LinkFileList"
    return try String(contentsOfFile: list, encoding: .utf8).split(separator: "\n")
      .map { $0.trimmingCharacters(in: ["'"]) }
      .filter { object in modules.contains { object.contains("/\($0).build/") } }
  }
}
