/// A place in the user's code, in the forms that both test frameworks need.
package struct Site: Sendable {
  package let fileID: StaticString
  package let filePath: StaticString
  package let line: UInt
  package let column: UInt

  package init(fileID: StaticString, filePath: StaticString, line: UInt, column: UInt) {
    self.fileID = fileID
    self.filePath = filePath
    self.line = line
    self.column = column
  }
}

extension Site: CustomStringConvertible {
  package var description: String { "\(filePath):\(line):\(column)" }
}
