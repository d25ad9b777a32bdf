// swift-tools-version: 6.2

import CompilerPluginSupport
import Foundation
import PackageDescription

/// Where the macro and the checker get SwiftSyntax from.
struct SwiftSyntaxSource {
  var packages: [Package.Dependency] = []
  var forMacros: [Target.Dependency] = []
  var forParsing: [Target.Dependency] = []
  /// For each target that imports SwiftSyntax, directly or through another target.
  var swiftSettings: [SwiftSetting] = []
  var linkerSettings: [LinkerSetting] = []

  /// The package, which Xcode expects and can download prebuilt.
  static var package: Self {
    func products(_ names: String...) -> [Target.Dependency] {
      names.map { .product(name: $0, package: "swift-syntax") }
    }
    return Self(
      packages: [
        .package(url: "https://github.com/swiftlang/swift-syntax.git", "602.0.0"..<"604.0.0")
      ],
      forMacros: products(
        "SwiftCompilerPlugin", "SwiftDiagnostics", "SwiftSyntax", "SwiftSyntaxBuilder",
        "SwiftSyntaxMacros"),
      forParsing: products("SwiftParser", "SwiftSyntax"))
  }

  /// The libraries in a Linux toolchain, which need no download and no build.
  static var toolchain: Self {
    // This manifest runs with <usr>/lib/swift/pm/ManifestAPI/libPackageDescription.so loaded.
    let maps = FileHandle(forReadingAtPath: "/proc/self/maps")?.readDataToEndOfFile() ?? Data()
    let mappings = String(decoding: maps, as: UTF8.self).split(separator: "\n")
    let mapping = mappings.first { $0.hasSuffix("/libPackageDescription.so") } ?? "/"
    let manifestLibrary = URL(filePath: String(mapping.drop { $0 != "/" }))
    let resources = manifestLibrary.appending(path: "../../..").standardized.path
    let libraries = resources + "/host"

    // The user's graph may build swift-syntax from source. SwiftPM names the folder of those
    // modules with the first `-I`, so they would hide the toolchain's modules. No option can come
    // earlier, so the driver starts the frontend through a script that adds one.
    let frontend = Context.packageDirectory + "/scripts/swift-frontend"
    return Self(
      swiftSettings: [
        .define("TOOLCHAIN_SWIFT_SYNTAX"),
        .unsafeFlags(["-driver-use-frontend-path", frontend]),
        // The driver would look for the sanitizers' libraries beside the script.
        .unsafeFlags(["-resource-dir", resources]),
        // For editors, which start no frontend.
        .unsafeFlags(["-I", libraries]),
      ],
      linkerSettings: [
        .unsafeFlags(["-L", libraries, "-Xlinker", "-rpath", "-Xlinker", libraries])
      ])
  }
}

#if os(Linux)
  let swiftSyntax = SwiftSyntaxSource.toolchain
#else
  let swiftSyntax = SwiftSyntaxSource.package
#endif

/// Saves a twentieth of a warm check. Debug builds keep the checks, and so must any library that
/// runs its users' code.
let uncheckedExclusivity: [SwiftSetting] = [
  .unsafeFlags(["-enforce-exclusivity=unchecked"], .when(configuration: .release))
]

let package = Package(
  name: "swift-mortal",
  platforms: [.macOS(.v13), .iOS(.v16), .tvOS(.v16), .watchOS(.v9), .visionOS(.v1)],
  products: [
    .library(name: "Mortal", targets: ["Mortal"]),
    .library(name: "MortalAgent", targets: ["MortalAgent"]),
    .library(name: "MortalArchive", targets: ["MortalArchive"]),
    .library(name: "MortalNib", targets: ["MortalNib"]),
    .library(name: "MortalTesting", targets: ["MortalTesting"]),
    .library(name: "MortalWatch", targets: ["MortalWatch"]),
    .executable(name: "mortal", targets: ["MortalCLI"]),
    .executable(name: "mortal-heap", targets: ["MortalHeapOnly"]),
    .plugin(name: "MortalPlugin", targets: ["MortalPlugin"]),
  ],
  dependencies: swiftSyntax.packages,
  targets: [
    // A target depends only on those before it. `docs/architecture.md` says what each is for.

    // The foundations.
    .target(name: "MortalSystem"),
    .target(name: "MortalGraph"),
    .target(name: "MortalXML"),
    .target(
      name: "MortalReport", dependencies: ["MortalSystem"],
      resources: [
        "body.html", "page.css", "finding.css", "elements.js", "source.js", "finding.js",
        "types.js", "pictures.css", "flame.js", "chart.js", "page.js",
      ].map { .embedInCode("Formats/HTML/Page/" + $0) }),

    // Preventing leaks, and saving and loading.
    .target(name: "Mortal"),
    .macro(
      name: "MortalMacros", dependencies: swiftSyntax.forMacros,
      swiftSettings: swiftSyntax.swiftSettings, linkerSettings: swiftSyntax.linkerSettings),
    .target(name: "MortalArchive", dependencies: ["MortalMacros", "MortalSystem", "MortalXML"]),
    .target(
      name: "MortalNib",
      dependencies: ["MortalArchive", "MortalGraph", "MortalSystem", "MortalXML"]),
    .target(
      name: "MortalInspection", dependencies: ["MortalArchive", "MortalNib", "MortalReport"]),

    // The agent, which runs inside the user's program.
    .target(name: "CMortalAgent"),
    .target(name: "MortalAgent", dependencies: ["CMortalAgent"]),

    // Finding leaks in a heap.
    .systemLibrary(name: "CMortalPrefetch"),
    .target(name: "MortalImage", dependencies: ["CMortalPrefetch", "MortalSystem"]),
    .target(name: "CMortalShim"),
    .target(name: "MortalLinux", dependencies: ["CMortalShim", "MortalImage"]),
    .target(name: "MortalRuntime", dependencies: ["MortalImage"]),
    .target(
      name: "MortalHeapGraph", dependencies: ["MortalGraph", "MortalReport", "MortalRuntime"]),
    .target(name: "MortalHeapReader", dependencies: ["MortalHeapGraph", "MortalLinux"]),
    .target(name: "MortalHeap", dependencies: ["MortalHeapGraph"]),
    .target(name: "MortalWatch", dependencies: ["MortalHeap", "MortalHeapReader"]),
    .target(name: "MortalTesting", dependencies: ["MortalWatch"]),

    // Finding leaks in source.
    .target(
      name: "MortalCheck",
      dependencies: ["MortalGraph", "MortalNib", "MortalReport", "MortalSystem"]
        + swiftSyntax.forParsing,
      swiftSettings: swiftSyntax.swiftSettings + uncheckedExclusivity,
      linkerSettings: swiftSyntax.linkerSettings),

    // The command.
    .target(
      // `Agent` is a link to CMortalAgent, since SwiftPM 6.2 complains of resources elsewhere.
      name: "MortalAgentLibrary", dependencies: ["MortalLinux"], exclude: ["Agent/include"],
      resources: [
        "agent.h", "layout.h", "frame_rules.c", "hooks.c", "look.c", "start.c", "tables.c",
        "tests.c", "walk.c",
      ].map { .embedInCode("Agent/" + $0) }),
    .target(
      name: "MortalHeapCLI", dependencies: ["MortalAgentLibrary", "MortalHeap", "MortalHeapReader"]),
    .executableTarget(
      name: "MortalCLI", dependencies: ["MortalCheck", "MortalHeapCLI", "MortalInspection"],
      swiftSettings: swiftSyntax.swiftSettings),
    .executableTarget(name: "MortalHeapOnly", dependencies: ["MortalHeapCLI"]),
    .plugin(
      name: "MortalPlugin",
      capability: .command(
        intent: .custom(verb: "mortal", description: "Find out why Swift objects are never freed."))
    ),

    // The README's first command runs this example. The others are in the package in `Examples`.
    .executableTarget(name: "LeakyWall", path: "Examples/LeakyWall"),

    .target(name: "TestSupport", path: "Tests/TestSupport"),
    .testTarget(name: "MortalTests", dependencies: ["Mortal", "MortalTesting", "TestSupport"]),
    .testTarget(
      name: "MortalArchiveTests",
      dependencies: ["MortalArchive", "MortalTesting", "TestSupport"]),
    .testTarget(
      name: "MortalNibTests", dependencies: ["MortalNib", "MortalTesting", "TestSupport"]),
    .testTarget(
      name: "MortalCheckTests", dependencies: ["MortalCheck", "TestSupport"],
      swiftSettings: swiftSyntax.swiftSettings),
    .testTarget(name: "MortalGraphTests", dependencies: ["MortalGraph", "TestSupport"]),
    .testTarget(name: "MortalReportTests", dependencies: ["MortalReport", "TestSupport"]),
    .target(name: "ImageSupport", dependencies: ["MortalImage"], path: "Tests/ImageSupport"),
    .testTarget(
      name: "MortalImageTests", dependencies: ["ImageSupport", "MortalImage", "TestSupport"]),
    .testTarget(name: "MortalLinuxTests", dependencies: ["MortalLinux", "TestSupport"]),
    .testTarget(
      name: "MortalRuntimeTests",
      dependencies: ["ImageSupport", "MortalHeapReader", "MortalRuntime", "TestSupport"]),
    .testTarget(
      name: "MortalHeapTests", dependencies: ["MortalHeap", "MortalHeapReader", "TestSupport"]),
    .testTarget(
      name: "MortalCLITests",
      dependencies: [
        "LeakyWall", "MortalCLI", "TestSupport",
      ], swiftSettings: swiftSyntax.swiftSettings),
  ]
)
