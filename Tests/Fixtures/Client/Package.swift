// swift-tools-version: 6.2

import PackageDescription

let package = Package(
  name: "Client",
  dependencies: [.package(name: "swift-mortal", path: Context.environment["MORTAL_PATH"] ?? "")],
  targets: [
    .executableTarget(
      name: "Client", dependencies: [.product(name: "Mortal", package: "swift-mortal")])
  ]
)
