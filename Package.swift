// swift-tools-version: 6.2

import PackageDescription

let package = Package(
  name: "swift-mortal",
  platforms: [.macOS(.v15)],
  products: [
    .library(name: "Mortal", targets: ["Mortal"]),
    .executable(name: "mortal", targets: ["MortalCLI"]),
  ],
  targets: [
    .target(name: "Mortal"),

    .target(name: "MortalGraph"),
    .target(name: "MortalReport"),
    .target(name: "CMortalShim"),
    .target(name: "MortalProcess", dependencies: ["CMortalShim"]),
    .target(name: "MortalHeap", dependencies: ["MortalGraph", "MortalProcess", "MortalReport"]),
    .executableTarget(
      name: "MortalCLI", dependencies: ["MortalHeap", "MortalProcess", "MortalReport"]),

    .executableTarget(name: "LeakyWall", path: "Examples/LeakyWall"),
    .executableTarget(name: "Cures", dependencies: ["Mortal"], path: "Examples/Cures"),
    .executableTarget(
      name: "MortalBenchmarks", dependencies: ["Mortal"], path: "Benchmarks/Runner"),

    .target(name: "TestSupport", path: "Tests/TestSupport"),
    .testTarget(name: "MortalTests", dependencies: ["Mortal", "TestSupport"]),
    .testTarget(name: "MortalGraphTests", dependencies: ["MortalGraph", "TestSupport"]),
    .testTarget(name: "MortalReportTests", dependencies: ["MortalReport"]),
    .testTarget(name: "MortalProcessTests", dependencies: ["MortalProcess", "TestSupport"]),
    .testTarget(name: "MortalHeapTests", dependencies: ["MortalHeap", "TestSupport"]),
    .testTarget(name: "MortalCLITests", dependencies: ["MortalCLI", "LeakyWall", "Cures"]),
  ]
)
