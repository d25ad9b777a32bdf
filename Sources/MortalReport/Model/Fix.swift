/// What to do about a finding: one or more changes, any of which is enough.
package struct Fix: Equatable, Sendable {
  /// How to change the program. JSON has the raw values.
  package enum Action: String, Sendable {
    /// Have a closure capture the subject weakly.
    case captureWeakly
    /// Declare the subject, which is a property or a variable, `weak`.
    case declareWeak
    /// Take `weak` off the subject.
    case declareStrong
    /// Set the subject to `nil`, or empty it, when the work ends.
    case clear
    /// Take an element out of the subject, which is a collection.
    case removeElement
    /// Invalidate, cancel, finish or remove the work that holds the object.
    case endWork
    /// Balance a manual retain or allocation.
    case release
    /// Add or remove a connection in a nib, or declare what it connects to.
    case reconnect
    /// Write the code in another way, which no single edit describes.
    case restructure
    /// Change nothing yet, but wait or look further.
    case investigate
  }

  /// One way to mend the fault.
  package struct Change: Equatable, Sendable {
    /// How to change it.
    package let action: Action
    /// What to change, as in `self` or `Post.parent`, if its name is known.
    package let subject: String?
    /// Where to change it, if that is known.
    package var location: SourceLocation?
    /// The change in words, as in `capture [weak self]`. Nothing may be decided by these.
    package let advice: String

    package init(
      _ action: Action, _ subject: String? = nil, at location: SourceLocation? = nil, advice: String
    ) {
      self.action = action
      self.subject = subject
      self.location = location
      self.advice = advice
    }

    /// The same change, for a reader who must first see whether it applies.
    package func onlyIf(_ condition: String) -> Change {
      Change(action, subject, at: location, advice: "\(advice) if \(condition)")
    }
  }

  /// The alternatives, with the best first.
  package private(set) var changes: [Change]
  /// What the reader must know before the changes make sense.
  package var cause: String?
  /// A further hint, such as a part of Mortal's library that needs no change at all.
  package var hint: String?

  package init(_ changes: [Change], cause: String? = nil, hint: String? = nil) {
    self.changes = changes
    self.cause = cause
    self.hint = hint
  }

  package init(_ changes: Change..., cause: String? = nil, hint: String? = nil) {
    self.init(changes, cause: cause, hint: hint)
  }

  /// Whether there is nothing to mend, as in a list of tasks.
  package var isEmpty: Bool { changes.isEmpty }

  /// As in `capture [weak self], or clear onTap when the work ends`.
  package var text: String {
    let alternatives = changes.map(\.advice).joined(separator: ", or ")
    return [cause, alternatives, hint].compactMap(\.self).joined(separator: "; ")
  }

  mutating func makePaths(relativeTo directory: String) {
    for position in changes.indices {
      changes[position].location = changes[position].location?.relative(to: directory)
    }
  }
}
