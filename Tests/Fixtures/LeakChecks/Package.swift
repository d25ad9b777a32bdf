// swift-tools-version: 6.2

import PackageDescription

// A user's package. Many of its tests are meant to fail; LeakCheckTests says which, and how.
let package = Package(
  name: "LeakChecks",
  platforms: [.macOS(.v15)],
  dependencies: [.package(name: "swift-mortal", path: "../../..")],
  targets: [
    .target(name: "Shop"),
    .executableTarget(
      name: "Kiosk", dependencies: ["Shop", .product(name: "MortalWatch", package: "swift-mortal")]),
    .testTarget(
      name: "ShopTests",
      dependencies: ["Shop", .product(name: "MortalTesting", package: "swift-mortal")]),
  ]
)
