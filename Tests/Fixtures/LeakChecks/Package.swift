// swift-tools-version: 6.2

import PackageDescription

// A user's package. Many of its tests are meant to fail; LeakCheckTests says which, and how.

/// LeakCheckTests may name libraries that are built already, which saves building them again.
let importOptions = Context.environment["IMPORT_OPTIONS"]

func lines(_ text: String?) -> [String] { text?.split(separator: "\n").map(String.init) ?? [] }

extension Target {
  func using(_ library: String) -> Target {
    if importOptions == nil {
      dependencies.append(.product(name: library, package: "swift-mortal"))
    } else {
      swiftSettings = [.unsafeFlags(lines(importOptions))]
      linkerSettings = [.unsafeFlags(lines(Context.environment["OBJECTS_OF_" + library]))]
    }
    return self
  }
}

let package = Package(
  name: "LeakChecks",
  platforms: [.macOS(.v15)],
  dependencies: importOptions == nil ? [.package(name: "swift-mortal", path: "../../..")] : [],
  targets: [
    .target(name: "Shop"),
    .executableTarget(name: "Kiosk", dependencies: ["Shop"]).using("MortalWatch"),
    .testTarget(name: "ShopTests", dependencies: ["Shop"]).using("MortalTesting"),
  ]
)
