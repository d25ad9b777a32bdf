// swift-tools-version: 6.2

import PackageDescription

// The examples of the guides. LeakyWall belongs to the main package, since the README runs it.
let package = Package(
  name: "Examples",
  platforms: [.macOS(.v13)],
  products: ["Cures", "NibOwners", "SavedLeague"].map { .executable(name: $0, targets: [$0]) },
  dependencies: [.package(name: "swift-mortal", path: "..")],
  targets: [
    .executableTarget(
      name: "Cures", dependencies: [.product(name: "Mortal", package: "swift-mortal")],
      path: "Cures"),
    .executableTarget(
      name: "NibOwners", dependencies: [.product(name: "MortalNib", package: "swift-mortal")],
      path: "NibOwners"),
    .executableTarget(
      name: "SavedLeague", dependencies: [.product(name: "MortalArchive", package: "swift-mortal")],
      path: "SavedLeague", exclude: ["league-2025.xml"]),
  ]
)
