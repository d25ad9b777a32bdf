import MortalRuntime
import MortalSystem

/// Where in its holder a reference is stored, as a program would write the way there.
package struct FieldPath: Hashable {
  /// What kind of place the path ends at, which decides how the reference could be weakened.
  package enum Slot: Hashable {
    case property
    /// A property of a type such as `any Delegate`, which is not limited to classes.
    case existentialProperty
    case other
  }

  /// Stands for an element of a collection.
  private static let subscriptMark = "[…]"
  /// A longer path is cut short. A linked list of boxes could make one of any length.
  private static let longestText = 200

  /// The way from the holder to the reference, as in `.state.handlers[…]`.
  package private(set) var text = ""
  /// As much of the text as the user's code could assign to. That excludes an enum's payload, say.
  private(set) var assignableText = ""
  package var slot = Slot.other
  /// Which of a context's captures the path starts from.
  package var capture: Capture?
  /// Whether a strong reference here can be replaced: it lies in a `var` of a class, or in a
  /// `Mutex`. Only leak checks ask, so snapshots do not store it.
  package var isVariable = false

  /// Whether the path has entered the toolchain's workings, whose fields are not named.
  private var isPrivate = false

  package init(capture: Capture? = nil) { self.capture = capture }

  init(text: String, assignableText: String) {
    self.text = text
    self.assignableText = assignableText
  }

  // MARK: Reading

  package var isEmpty: Bool { text.isEmpty }

  /// Whether it is an element of a collection, and nothing more.
  package var isBareElement: Bool { text == Self.subscriptMark }

  /// The names in it, as in `state.handlers`.
  package var names: String {
    text.split { $0 == "." || Self.subscriptMark.contains($0) }.joined(separator: ".")
  }

  /// The property that the user's code could assign to, as in `.state.handlers`.
  package var assignableProperty: String {
    String(assignableText.dropLast(isAssignableElement ? Self.subscriptMark.count : 0))
  }

  /// Whether the reference lies in an element of that property.
  package var isAssignableElement: Bool { assignableText.hasSuffix(Self.subscriptMark) }

  // MARK: Building

  /// An element of the collection that is here.
  package var element: FieldPath {
    var inner = appending(Self.subscriptMark, isAssignable: true)
    inner.slot = .other
    inner.isPrivate = false
    return inner
  }

  package func entering(_ name: ValueLayout.Field.Name) -> FieldPath {
    var inner = self
    switch name {
    case .written("wrappedValue") where text.split(separator: ".").last?.first == "_":
      // A property wrapper's storage `_name` stands for the property `name`.
      inner.text.remove(at: text.index(after: text.lastIndex(of: ".") ?? text.startIndex))
      if assignableText == text { inner.assignableText = inner.text }
      inner.slot = .other
    case .written(let name) where !isPrivate:
      inner = appending("." + name, isAssignable: true)
      inner.slot = .property
    case .fixed(let name) where !isPrivate:
      inner = appending("." + name, isAssignable: false)
      inner.slot = .other
    case .private:
      inner.isPrivate = true
      inner.slot = .other
    case .contents:
      inner.slot = .other
      inner.isVariable = true
    case .written, .fixed, .transparent: break
    }
    return inner
  }

  package mutating func removeLastName() {
    text = String(text[..<(text.lastIndex(of: ".") ?? text.endIndex)])
  }

  /// Goes on to a place inside the box or storage that is referred to here.
  package mutating func extend(by inner: FieldPath) {
    guard text.utf8.count < Self.longestText else {
      if text.last != "…" { text += "…" }
      return
    }
    if assignableText == text { assignableText += inner.assignableText }
    text += inner.text
  }

  private func appending(_ step: String, isAssignable: Bool) -> FieldPath {
    var longer = self
    longer.text += step
    if isAssignable, assignableText == text { longer.assignableText = longer.text }
    return longer
  }
}
