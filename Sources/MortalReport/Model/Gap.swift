/// Something that could not be looked at. A report with a gap is incomplete, and never says that
/// all is well.
package struct Gap: Hashable, Sendable {
  /// What is missing, and how to get it.
  package let explanation: String
  /// Whether some blocks are unknown, so that no sum of bytes can be trusted.
  package let hidesMemory: Bool

  package init(_ explanation: String, hidesMemory: Bool) {
    self.explanation = explanation
    self.hidesMemory = hidesMemory
  }
}
