// swift-tools-version: 6.2

import PackageDescription

// The tests that run under ThreadSanitizer, through links. They need only the library `Mortal`.
let package = Package(
  name: "Races",
  dependencies: [.package(name: "swift-mortal", path: "../..")],
  targets: [
    .testTarget(name: "Races", dependencies: [.product(name: "Mortal", package: "swift-mortal")])
  ]
)
