/// What Mortal knows by name about the libraries that come with Swift.
package enum Toolchain {
  /// A leak that involves only these modules' types is not the user's to fix.
  package static let modules = Set<String>([
    "Swift", "_Concurrency", "Synchronization", "Observation", "Distributed", "RegexBuilder",
    "_StringProcessing", "_RegexParser", "_Differentiation", "Runtime", "Glibc", "Cxx", "CxxStdlib",
    "Dispatch", "Foundation", "FoundationEssentials", "FoundationInternationalization",
    "FoundationNetworking", "FoundationXML", "_FoundationCollections", "CoreFoundation",
    "Testing", "_Testing_Foundation", "_TestDiscovery", "_TestingInterop", "XCTest",
    Declaration.foreignModule, ownLibrary,
  ]).union(ownChecks)

  /// Mortal's own library is treated as one of them, so that its workings stay out of chains.
  static let ownLibrary = "Mortal"
  static let ownChecks = ["MortalWatch", "MortalTesting"]
  /// The types and properties of that library which its users write.
  static let ownLibrarysNames: Set = ["CancelSource", "Lifetime", "Promise", "future", "token"]

  /// Protocols that exist only at compile time, and add no witness table to an existential.
  static let markerProtocols: Set<String> = [
    "Swift.Sendable", "Swift.SendableMetatype", "Swift.Copyable", "Swift.Escapable",
    "Swift.BitwiseCopyable",
  ]

  /// A class that the toolchain itself leaks.
  struct KnownLeak: Sendable {
    /// The cause and the cure, given the advice that would weaken the last link to the user's object.
    let fix: @Sendable (_ weakening: String) -> String
  }

  private static let knownLeaks = [
    "Foundation.Timer": KnownLeak {
      "on Linux, Timer never releases its block, even after it is invalidated; \($0), or use Mortal's WeakTimer"
    },
    "Foundation.NSCacheEntry": KnownLeak { _ in
      "on Linux, a released NSCache leaks its entries; call removeAllObjects() on it first"
    },
  ]

  static func knownLeak(of typeName: String) -> KnownLeak? {
    knownLeaks[String(typeName.prefix { $0 != "<" })]
  }

  /// XCTest means to keep every test case, and all that one holds, until the process ends.
  static func keepsByDesign(_ type: NodeType) -> Bool { type.name.hasPrefix("XCTest.") }

  /// Whether a mangled name is that of a function of a test framework.
  static func runsTests(symbol: String) -> Bool {
    symbol.hasPrefix("$s7Testing") || symbol.hasPrefix("$s6XCTest")
  }

  /// Whether a function's name is one that `@Test` made up. The optimiser folds tests into those.
  static func isMadeByTestMacro(_ name: String) -> Bool { name.contains("TestfMp_") }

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
  var isMachinery: Bool {
    if module == Toolchain.ownLibrary { return !Toolchain.ownLibrarysNames.contains(simpleName) }
    return isToolchain && scopes.dropFirst().contains { $0.name?.first == "_" }
  }
}
