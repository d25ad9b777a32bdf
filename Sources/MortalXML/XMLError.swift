/// Why a text is not XML, or not the XML that was expected.
package struct XMLError: Error, CustomStringConvertible {
  package let line: Int
  package let message: String

  package init(line: Int, _ message: String) {
    self.line = line
    self.message = message
  }

  package var description: String { "line \(line): \(message)" }
}
