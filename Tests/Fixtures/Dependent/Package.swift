// swift-tools-version: 6.2

import PackageDescription

let package = Package(
  name: "App",
  platforms: [.macOS(.v15)],
  dependencies: [.package(url: "<location>/swift-mortal", from: "0.2.0")],
  targets: [
    .executableTarget(
      name: "App",
      dependencies: [
        .product(name: "Mortal", package: "swift-mortal"),
        .product(name: "MortalAgent", package: "swift-mortal"),
        .product(name: "MortalArchive", package: "swift-mortal"),
        .product(name: "MortalNib", package: "swift-mortal"),
        .product(name: "MortalWatch", package: "swift-mortal"),
      ]),
    .testTarget(
      name: "AppTests", dependencies: [.product(name: "MortalTesting", package: "swift-mortal")]),
  ]
)
