/// What `mortal` exits with. Scripts depend on these numbers.
package enum ExitStatus: Int32 {
  /// Nothing at or above `--fail-on`.
  case clean = 0
  case findings
  /// Wrong usage, bad input, a program that could not be read, or an incomplete report.
  case couldNotLook
  case commandFailed
}

/// A reason why a command could not do its job, which names the cause and the cure.
package struct Failure: Error, CustomStringConvertible {
  package let description: String

  init(_ description: String) { self.description = description }
}
