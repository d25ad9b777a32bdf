/// What Mortal knows by name about the libraries that come with Swift.
enum Toolchain {
  /// A leak that involves only these modules' types is not the user's to fix.
  static let modules: Set<String> = [
    "Swift", "_Concurrency", "Synchronization", "Observation", "Distributed", "RegexBuilder",
    "_StringProcessing", "_RegexParser", "_Differentiation", "Runtime", "Glibc", "Cxx", "CxxStdlib",
    "Dispatch", "Foundation", "FoundationEssentials", "FoundationInternationalization",
    "FoundationNetworking", "FoundationXML", "_FoundationCollections", "CoreFoundation",
    "Testing", "_Testing_Foundation", "_TestDiscovery", "_TestingInterop", "XCTest",
    Declaration.foreignModule,
  ]

  /// Protocols that exist only at compile time, and add no witness table to an existential.
  static let markerProtocols: Set<String> = [
    "Swift.Sendable", "Swift.SendableMetatype", "Swift.Copyable", "Swift.Escapable",
    "Swift.BitwiseCopyable",
  ]

  /// Classes that the toolchain itself leaks, and why that can keep the user's objects.
  static let knownLeaks = [
    "Foundation.Timer": "on Linux, Timer never releases its block, even after it is invalidated"
  ]

  /// XCTest means to keep every test case, and all that one holds, until the process ends.
  static func keepsByDesign(_ type: NodeType) -> Bool { type.name.hasPrefix("XCTest.") }

  /// Whether a shared library is one of the toolchain's.
  static func owns(library name: String) -> Bool {
    guard name.hasPrefix("lib"), name.hasSuffix(".so") else { return false }
    let stem = String(name.dropFirst(3).dropLast(3))
    return modules.contains(stem) || ["swiftCore", "dispatch", "BlocksRuntime"].contains(stem)
      || stem.hasPrefix("swift") && modules.contains(String(stem.dropFirst(5)))
  }
}

extension Declaration {
  var isToolchain: Bool { Toolchain.modules.contains(module) }

  /// Whether it is one of the toolchain's inner workings, which no user names.
  var isMachinery: Bool { isToolchain && scopes.dropFirst().contains { $0.name?.first == "_" } }
}
