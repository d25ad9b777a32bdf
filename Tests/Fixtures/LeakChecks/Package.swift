// swift-tools-version: 6.2

import PackageDescription

// A user's package. Many of its tests are meant to fail; LeakCheckTests says which, and how.

/// LeakCheckTests may name a library's object files, which saves building that library again.
func objects(of library: String) -> [String]? {
  Context.environment["OBJECTS_OF_" + library]?.split(separator: "\n").map(String.init)
}

extension Target {
  func using(_ library: String) -> Target {
    if let objects = objects(of: library) {
      linkerSettings = [.unsafeFlags(objects)]
    } else {
      dependencies.append(.product(name: library, package: "swift-mortal"))
    }
    return self
  }
}

let mortal = Package.Dependency.package(name: "swift-mortal", path: "../../..")

let package = Package(
  name: "LeakChecks",
  platforms: [.macOS(.v15)],
  dependencies: objects(of: "MortalWatch") == nil ? [mortal] : [],
  targets: [
    .target(name: "Shop"),
    .executableTarget(name: "Kiosk", dependencies: ["Shop"]).using("MortalWatch"),
    .testTarget(name: "ShopTests", dependencies: ["Shop"]).using("MortalTesting"),
  ]
)
