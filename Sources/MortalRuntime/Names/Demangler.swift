import MortalSystem

@_silgen_name("swift_demangle")
private func runtimeDemangle(
  _ name: UnsafePointer<CChar>?, _ length: Int, _ output: UnsafeMutablePointer<CChar>?,
  _ outputSize: UnsafeMutablePointer<Int>?, _ flags: UInt32
) -> UnsafeMutablePointer<CChar>?

/// The Swift runtime's own demangler.
enum Demangler {
  /// The readable form of a symbol, or `nil` if it is not Swift's.
  static func demangle(_ symbol: String) -> String? {
    // The runtime would take a control character for a pointer into this process.
    guard symbol.utf8.count <= 8192, symbol.utf8.allSatisfy({ $0 >= 0x20 && $0 != 0xff }),
      let result = symbol.withCString({ runtimeDemangle($0, symbol.utf8.count, nil, nil, 0) })
    else { return nil }
    defer { free(result) }
    return String(cString: result)
  }
}
