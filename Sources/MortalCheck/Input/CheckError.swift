/// Why nothing could be checked.
package struct CheckError: Error, CustomStringConvertible {
  package let description: String

  init(_ description: String) { self.description = description }
}
