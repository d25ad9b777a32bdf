/// The file names of the shared libraries that have a part in reading a heap.
package enum LibraryName {
  package static let swiftRuntime = "libswiftCore.so"
  package static let concurrency = "libswift_Concurrency.so"
  package static let dispatch = "libdispatch.so"
  /// How the name begins. Swift's own has no version after it.
  package static let systemBlocksRuntime = "libBlocksRuntime.so."
  static let ononeSupport = "libswiftSwiftOnoneSupport.so"

  /// Whether a library is part of Swift's runtime, is Dispatch, or is the loader.
  package static func isRuntime(_ name: String) -> Bool {
    name.hasPrefix("libswift") || name == dispatch || isLoader(name)
  }

  /// The library that a module is most likely in.
  package static func ofModule(_ module: String) -> String {
    module == "Swift" ? swiftRuntime : "lib\(module).so"
  }

  /// Turns `libFoundation.so` into `Foundation`. Returns `nil` for any other kind of name.
  package static func stem(of name: String) -> String? {
    guard name.hasPrefix("lib"), name.hasSuffix(".so") else { return nil }
    return String(name.dropFirst("lib".count).dropLast(".so".count))
  }

  static func isLibc(_ name: String) -> Bool {
    name.hasPrefix("libc.so") || name.hasPrefix("libc-2.")
  }

  static func isLoader(_ name: String) -> Bool { name.hasPrefix("ld-") }
}
