/// The files that `mortal check` read, and those that it could not.
package struct SourceSummary: Encodable, Equatable, Sendable {
  /// A file that could not be read, or not all of it.
  package struct Problem: Encodable, Equatable, Sendable {
    package let file: String
    package let line: Int?
    package let reason: String
    /// Whether what could be made out of it was checked.
    package let partlyRead: Bool

    package init(file: String, line: Int?, reason: String, partlyRead: Bool) {
      self.file = file
      self.line = line
      self.reason = reason
      self.partlyRead = partlyRead
    }
  }

  package var swiftFiles = 0
  package var objectiveCFiles = 0
  package var nibs = 0
  /// The lines of Swift and Objective-C.
  package var lines = 0
  /// The findings that comments silenced.
  package var silenced = 0
  package var problems: [Problem] = []

  package init() {}
}
