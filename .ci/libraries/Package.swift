// swift-tools-version: 6.2

import Foundation
import PackageDescription

// The libraries' tests, through links, for the run with optimisation.
// `swift test` builds every test of a package whatever its filter, and the main package's other
// tests are slow to build.

/// The tests use the libraries' `package` declarations, so they need the main package's name.
/// SwiftPM makes that name from the folder's: `swift-mortal` gives `swift_mortal`.
let mainFolder = URL(filePath: Context.packageDirectory).appending(path: "../..").standardized
let mainName = mainFolder.lastPathComponent.lowercased().replacing(/^\d|\W/, with: "_")
let inMainPackage: [SwiftSetting] = [.unsafeFlags(["-package-name", mainName])]

func tests(of library: String) -> Target {
  let products: [Target.Dependency] = [library, "MortalTesting"].map {
    .product(name: $0, package: "swift-mortal")
  }
  return .testTarget(
    name: library + "Tests", dependencies: products + ["TestSupport"], packageAccess: false,
    swiftSettings: inMainPackage)
}

let package = Package(
  name: "LibraryTests",
  dependencies: [
    .package(name: "swift-mortal", path: "../.."),
    // These two are here so that building their programs does not build the libraries again.
    .package(path: "../../Benchmarks"),
    .package(path: "../../Examples"),
  ],
  targets: [
    .target(
      name: "TestSupport", path: "Tests/TestSupport", packageAccess: false,
      swiftSettings: inMainPackage),
    tests(of: "Mortal"),
    tests(of: "MortalArchive"),
    tests(of: "MortalNib"),
  ]
)
