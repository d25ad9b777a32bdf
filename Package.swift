// swift-tools-version: 6.2

import CompilerPluginSupport
import Foundation
import PackageDescription

#if canImport(MachO)
  import MachO
#endif

/// The folder of the toolchain's own SwiftSyntax, found from the library that runs this manifest.
let hostLibraries: String = {
  #if os(Linux)
    let maps = FileHandle(forReadingAtPath: "/proc/self/maps")?.readDataToEndOfFile() ?? Data()
    let library = String(decoding: maps, as: UTF8.self).split(separator: "\n")
      .first { $0.hasSuffix("/libPackageDescription.so") }.map { String($0.drop { $0 != "/" }) }
  #else
    let library = (0..<_dyld_image_count()).map { String(cString: _dyld_get_image_name($0)) }
      .first { $0.hasSuffix("/libPackageDescription.dylib") }
  #endif
  return URL(filePath: library ?? "/").appending(path: "../../../host").standardized.path
}()
let findsSwiftSyntax: [SwiftSetting] = [.unsafeFlags(["-I", hostLibraries])]
let linksSwiftSyntax: [LinkerSetting] = [
  .unsafeFlags(["-L", hostLibraries, "-Xlinker", "-rpath", "-Xlinker", hostLibraries])
]
/// Debug builds still check this, which costs a twentieth of a load or of a warm check.
let trustsExclusivity: [SwiftSetting] = [
  .unsafeFlags(["-enforce-exclusivity=unchecked"], .when(configuration: .release))
]

let package = Package(
  name: "swift-mortal",
  platforms: [.macOS(.v13), .iOS(.v16), .tvOS(.v16), .watchOS(.v9), .visionOS(.v1)],
  products: [
    .library(name: "Mortal", targets: ["Mortal"]),
    .library(name: "MortalArchive", targets: ["MortalArchive"]),
    .library(name: "MortalNib", targets: ["MortalNib"]),
    .library(name: "MortalTesting", targets: ["MortalTesting"]),
    .library(name: "MortalWatch", targets: ["MortalWatch"]),
    .executable(name: "mortal", targets: ["MortalCLI"]),
    .plugin(name: "MortalPlugin", targets: ["MortalPlugin"]),
  ],
  targets: [
    .target(name: "Mortal"),

    .target(name: "MortalSystem"),
    .target(name: "MortalXML"),
    .macro(name: "MortalMacros", swiftSettings: findsSwiftSyntax, linkerSettings: linksSwiftSyntax),
    .target(name: "MortalArchive", dependencies: ["MortalSystem", "MortalMacros", "MortalXML"]),

    .target(
      name: "MortalNib",
      dependencies: ["MortalArchive", "MortalSystem", "MortalGraph", "MortalXML"]),

    .target(name: "MortalGraph"),
    .target(
      name: "MortalReport", dependencies: ["MortalSystem"],
      resources: [
        "body.html", "page.css", "finding.css", "elements.js", "source.js", "finding.js",
        "types.js", "page.js",
      ].map { .embedInCode("HTML/Page/" + $0) }),
    .target(name: "CMortalShim"),
    .target(name: "MortalProcess", dependencies: ["CMortalShim", "MortalSystem"]),
    .target(name: "MortalHeap", dependencies: ["MortalGraph", "MortalProcess", "MortalReport"]),
    .target(
      name: "MortalWatch",
      dependencies: ["MortalSystem", "MortalHeap", "MortalProcess", "MortalReport"]),
    .target(
      name: "MortalTesting",
      dependencies: ["MortalSystem", "MortalHeap", "MortalProcess", "MortalWatch"]),
    .target(
      name: "MortalCheck",
      dependencies: ["MortalSystem", "MortalGraph", "MortalNib", "MortalReport", "MortalXML"],
      swiftSettings: findsSwiftSyntax + trustsExclusivity, linkerSettings: linksSwiftSyntax),
    .executableTarget(
      name: "MortalCLI",
      dependencies: [
        "MortalArchive", "MortalCheck", "MortalSystem", "MortalHeap", "MortalNib", "MortalProcess",
        "MortalReport",
      ], swiftSettings: findsSwiftSyntax),

    .plugin(
      name: "MortalPlugin",
      capability: .command(
        intent: .custom(verb: "mortal", description: "Find out why Swift objects are never freed.")),
      dependencies: ["MortalCLI"]),

    .executableTarget(name: "NibOwners", dependencies: ["MortalNib"], path: "Examples/NibOwners"),
    .executableTarget(name: "LeakyWall", path: "Examples/LeakyWall"),
    .executableTarget(
      name: "SavedLeague", dependencies: ["MortalArchive"], path: "Examples/SavedLeague",
      exclude: ["league-2025.xml"]),
    .executableTarget(name: "Cures", dependencies: ["Mortal"], path: "Examples/Cures"),
    .executableTarget(
      name: "MortalBenchmarks",
      dependencies: [
        "CMortalShim", "Mortal", "MortalArchive", "MortalCheck", "MortalNib", "MortalTesting",
      ],
      path: "Benchmarks/Runner", swiftSettings: findsSwiftSyntax
    ),

    .target(name: "TestSupport", path: "Tests/TestSupport"),
    .testTarget(name: "MortalTests", dependencies: ["Mortal", "MortalTesting", "TestSupport"]),
    .testTarget(
      name: "MortalArchiveTests",
      dependencies: ["MortalArchive", "MortalTesting", "MortalXML", "TestSupport"]),
    .testTarget(
      name: "MortalNibTests", dependencies: ["MortalNib", "MortalTesting", "TestSupport"]),
    .testTarget(
      name: "MortalCheckTests", dependencies: ["MortalCheck", "TestSupport"],
      swiftSettings: findsSwiftSyntax),
    .testTarget(name: "MortalGraphTests", dependencies: ["MortalGraph", "TestSupport"]),
    .testTarget(name: "MortalReportTests", dependencies: ["MortalReport", "TestSupport"]),
    .testTarget(name: "MortalProcessTests", dependencies: ["MortalProcess", "TestSupport"]),
    .testTarget(name: "MortalHeapTests", dependencies: ["MortalHeap", "TestSupport"]),
    .testTarget(
      name: "MortalCLITests",
      dependencies: [
        "MortalCLI", "MortalHeap", "MortalProcess", "MortalReport", "LeakyWall", "Cures",
        "NibOwners", "SavedLeague",
        "TestSupport",
      ], swiftSettings: findsSwiftSyntax),
  ]
)

// `swift test` builds every target whatever its filter, so CI names the ones that a run needs.
if let names = Context.environment["MORTAL_ONLY_TARGETS"]?.split(separator: " ") {
  package.targets.removeAll { !names.contains($0.name[...]) }
  package.products.removeAll { $0.name != "mortal" || !names.contains("MortalCLI") }
}
