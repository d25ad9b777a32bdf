import MortalImage
import MortalSystem

/// What Mortal knows by name about the libraries that come with Swift.
package enum Toolchain {
  /// A leak that involves only these modules' types is not the user's to fix.
  package static let modules = Set<String>([
    "Swift", "_Concurrency", "Synchronization", "Observation", "Distributed", "RegexBuilder",
    "_StringProcessing", "_RegexParser", "_Differentiation", "Runtime", "Glibc", "Cxx", "CxxStdlib",
    "Dispatch", "Foundation", "FoundationEssentials", "FoundationInternationalization",
    "FoundationNetworking", "FoundationXML", "_FoundationCollections", "CoreFoundation",
    swiftTesting, "_Testing_Foundation", "_TestDiscovery", "_TestingInterop", xcTest,
    foreignModule, ownLibrary,
  ]).union(ownChecks)

  /// A type that shows a module to be the real one, for each name that a user might choose too.
  static let landmarks = [
    "Runtime": "Backtrace", "Observation": "ObservationRegistrar", "Dispatch": "DispatchQueue",
    "Distributed": "LocalTestingDistributedActorSystem", "RegexBuilder": "RegexComponentBuilder",
    "Synchronization": "AtomicLazyReference", swiftTesting: "Test", ownLibrary: "CancelSource",
  ]

  /// The modules whose libraries have `swift` before their names, as `libswiftRuntime.so` has.
  private static let prefixedModules = Set(landmarks.keys).subtracting([swiftTesting, ownLibrary])

  package static let swiftTesting = "Testing"
  package static let xcTest = "XCTest"
  /// The module of every type that is imported from C.
  static let foreignModule = "__C"

  /// Mortal's own library is treated as the toolchain's, so that its workings stay out of chains.
  package static let ownLibrary = "Mortal"
  package static let ownChecks = ["MortalWatch", "MortalTesting"]
  /// The types and properties of Mortal's library that its users write.
  static let ownLibrarysNames: Set = ["CancelSource", "Lifetime", "Promise", "future", "token"]

  /// Protocols that exist only at compile time, and add no witness table to an existential.
  static let markerProtocols: Set = [
    "Swift.Sendable", "Swift.SendableMetatype", "Swift.Copyable", "Swift.Escapable",
    "Swift.BitwiseCopyable",
  ]

  /// The name of each function that `@Test` makes up contains this.
  static let testMacroMark = "TestfMp_"

  /// The types that have a part in keeping objects alive.
  package enum TypeName {
    // With their modules.
    package static let task = "Swift.Task"
    package static let repeatedTask = "NIOCore.RepeatedTask"
    package static let managedBuffer = "Swift.ManagedBuffer"
    package static let workItem = "Dispatch.DispatchWorkItem"
    package static let dispatchSource = "Dispatch.DispatchSource"
    /// The classes that own the bytes of a value, and the names by which people know that value.
    package static let valuesByStorage = [
      "FoundationEssentials.__DataStorage": "Foundation.Data",
      "Foundation.__DataStorage": "Foundation.Data",
      "NIOCore.ByteBuffer._Storage": "NIOCore.ByteBuffer",
    ]
    /// Even a `let` of one of these types changes.
    static let mutableContainers = ["Synchronization.Mutex", "Synchronization.Atomic"]

    // Without their modules, which differ between versions.
    package static let rootClass = "NSObject"
    package static let timer = "Timer"
    package static let notificationCenter = "NotificationCenter"
    package static let operationQueue = "OperationQueue"
    package static let testCase = "XCTestCase"
    /// These run a closure of the user's some time after they are made.
    package static let workRunners: Set = ["Thread", "Operation"]
    /// The box in which a `CheckedContinuation` keeps its task.
    package static let continuationCanary = "CheckedContinuationCanary"
    /// The classes nested in these hold the continuation of the task that reads the stream.
    package static let streams: Set = ["AsyncStream", "AsyncThrowingStream"]
  }

  /// A class that the toolchain itself leaks, by its name.
  package enum KnownLeak: String {
    /// A timer never releases its block.
    case timer = "Foundation.Timer"
    /// A cache does not release its entries when it is freed.
    case cacheEntry = "Foundation.NSCacheEntry"
  }

  /// Whether a shared library is one of the toolchain's.
  package static func owns(library name: String) -> Bool {
    guard let stem = LibraryName.stem(of: name) else { return false }
    return modules.contains(stem) && !prefixedModules.contains(stem)
      || ["swiftCore", "dispatch", "BlocksRuntime"].contains(stem)
      || stem.hasPrefix("swift") && modules.contains(String(stem.dropFirst("swift".count)))
  }
}

extension LoadedImage {
  package var isToolchain: Bool { Toolchain.owns(library: name) }

  /// Whether it has Swift code of the user's, or of a dependency's.
  package var hasUsersSwift: Bool { isSwift && !isToolchain }
}
