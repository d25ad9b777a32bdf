#if canImport(Darwin)
  @_exported import Darwin
#elseif canImport(Glibc)
  @_exported import Glibc
#elseif canImport(Musl)
  @_exported import Musl
#endif

/// The reason that the system gave for not reading or writing a file.
package struct FileError: Error, CustomStringConvertible {
  package let code: Int32

  package init(code: Int32) { self.code = code }

  static var last: FileError { FileError(code: errno) }

  package var description: String { String(cString: strerror(code)).lowercased() }
}
