#if canImport(Darwin)
  @_exported import Darwin
#elseif canImport(Glibc)
  @_exported import Glibc
#elseif canImport(Musl)
  @_exported import Musl
#endif

/// The reason that the system gave for a call that failed.
package struct SystemError: Error, Equatable, CustomStringConvertible {
  package let code: Int32

  package init(code: Int32) { self.code = code }

  /// The error of the call that this thread made last.
  package static var last: SystemError { SystemError(code: errno) }

  package var description: String { String(cString: strerror(code)).lowercased() }
}
