// swift-tools-version: 6.2

import PackageDescription

let package = Package(
  name: "Sample",
  targets: [.executableTarget(name: "Tool"), .testTarget(name: "ToolTests")]
)
