// swift-tools-version: 6.2

import PackageDescription

// What `scripts/matrix arm64` builds with SwiftPM.
let package = Package(
  name: "Arm64",
  dependencies: [.package(name: "swift-mortal", path: "../../..")],
  targets: [
    .executableTarget(
      name: "Check", dependencies: [.product(name: "MortalTesting", package: "swift-mortal")])
  ]
)
