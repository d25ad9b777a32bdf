/// The files that `mortal check` read.
package struct SourceSummary: Encodable, Equatable, Sendable {
  package var swiftFiles = 0
  package var objectiveCFiles = 0
  package var nibs = 0

  package init() {}
}
