import CMortalShim

/// The reason that a system call gave for failing.
package struct SystemError: Error, Equatable, CustomStringConvertible {
  let code: Int32

  /// The error of the call that this thread made last.
  static var last: SystemError { SystemError(code: mortal_errno()) }

  package var description: String { String(cString: strerror(code)).lowercased() }
}
