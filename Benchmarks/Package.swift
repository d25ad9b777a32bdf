// swift-tools-version: 6.2

import Foundation
import PackageDescription

/// The folder of the toolchain's SwiftSyntax, found as the main package's manifest finds it.
let hostLibraries: String = {
  let maps = FileHandle(forReadingAtPath: "/proc/self/maps")?.readDataToEndOfFile() ?? Data()
  let mappings = String(decoding: maps, as: UTF8.self).split(separator: "\n")
  let mapping = mappings.first { $0.hasSuffix("/libPackageDescription.so") } ?? "/"
  let manifestLibrary = URL(filePath: String(mapping.drop { $0 != "/" }))
  return manifestLibrary.appending(path: "../../../host").standardized.path
}()

let libraries = ["Mortal", "MortalArchive", "MortalNib", "MortalTesting", "MortalWatch"]

// The benchmarks run only on Linux.
let package = Package(
  name: "Benchmarks",
  products: [.executable(name: "MortalBenchmarks", targets: ["MortalBenchmarks"])],
  dependencies: [.package(name: "swift-mortal", path: "..")],
  targets: [
    .executableTarget(
      name: "MortalBenchmarks",
      dependencies: libraries.map { .product(name: $0, package: "swift-mortal") },
      path: "Runner",
      swiftSettings: [.unsafeFlags(["-I", hostLibraries])],
      linkerSettings: [
        .unsafeFlags(["-L", hostLibraries, "-Xlinker", "-rpath", "-Xlinker", hostLibraries])
      ])
  ]
)
