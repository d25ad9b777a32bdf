// swift-tools-version: 6.2
import PackageDescription

// Tests of which some leak, and which know nothing of Mortal.
let package = Package(
  name: "Shop",
  targets: [.target(name: "Shop"), .testTarget(name: "ShopTests", dependencies: ["Shop"])]
)
