import MortalRuntime
import MortalSystem

/// Where in its holder a reference is stored, as a program would write the way there.
package struct FieldPath: Hashable {
  /// What kind of place the path ends at, which decides how the reference could be weakened.
  package enum Slot: Hashable {
    case property
    /// A property of a type such as `any Delegate`, which is not limited to classes.
    case existentialProperty
    /// A captured value of a type such as `T` or `Any`, which cannot be captured weakly.
    case genericCapture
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
  /// As much of that as leads to a variable which can be emptied, or to an element of one.
  var clearableText = ""
  /// Whether that variable is an array, a set or a dictionary.
  var isCollection = false
  package var slot = Slot.other
  /// Which of a context's captures the path starts from.
  package var capture: Capture?
  /// Whether a strong reference here can be replaced: it lies in a `var` of a class, or in a
  /// `Mutex`.
  package var isVariable = false
  /// Whether a `let` on the way keeps the user's code from assigning to it.
  package internal(set) var isConstant = false

  /// Whether the path has entered the toolchain's workings, whose fields are not named.
  private var isPrivate = false

  package init(capture: Capture? = nil) { self.capture = capture }

  init(text: String, assignableText: String) {
    self.text = text
    self.assignableText = assignableText
    clearableText = assignableText
    isCollection = true

  }

  // MARK: Reading

  package var isEmpty: Bool { text.isEmpty }

  /// Whether it ends at a property whose declaration could take `weak`.
  package var isProperty: Bool { slot == .property || slot == .existentialProperty }

  /// Whether it is an element of a collection, and nothing more.
  package var isBareElement: Bool { text == Self.subscriptMark }

  /// Whether it passes an element of some collection.
  package var hasElement: Bool { text.contains(Self.subscriptMark) }

  /// The names in it, as in `state.handlers`.
  package var names: String {
    text.split { $0 == "." || Self.subscriptMark.contains($0) }.joined(separator: ".")
  }

  /// The name of the holder's own property, as in `state`.
  package var firstName: String { String(names.prefix { $0 != "." }) }

  /// The property that the user's code could assign to, as in `.state.handlers`.
  package var assignableProperty: String {
    String(assignableText.dropLast(isAssignableElement ? Self.subscriptMark.count : 0))
  }

  /// Whether the reference lies in an element of that property.
  package var isAssignableElement: Bool { assignableText.hasSuffix(Self.subscriptMark) }

  /// The innermost property that can be emptied, or `nil` if there is none. If `isElement`, it is
  /// enough to take one element out.
  package var clearable: (property: String, isElement: Bool)? {
    let isElement = clearableText.hasSuffix(Self.subscriptMark)
    let property = clearableText.dropLast(isElement ? Self.subscriptMark.count : 0)
    return property.isEmpty ? nil : (String(property), isElement)
  }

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
    case .written(let property)
    where property.name == "wrappedValue" && text.split(separator: ".").last?.first == "_":
      // A property wrapper's storage `_name` stands for the property `name`.
      inner.text.remove(at: text.index(after: text.lastIndex(of: ".") ?? text.startIndex))
      if assignableText == text {
        inner.assignableText = inner.text
        inner.note(property)
      }
      inner.slot = .other
    case .written(let property) where !isPrivate:
      inner = appending("." + property.name, isAssignable: true)
      inner.slot = property.canBeWeak ? .property : .other
      if assignableText == text { inner.note(property) }
    case .fixed(let name) where !isPrivate:
      inner = appending("." + name, isAssignable: false)
      inner.slot = .other
    case .private:
      inner.isPrivate = true
      inner.slot = .other
    case .contents:
      inner.slot = .other
      inner.isVariable = true
      inner.isConstant = false
      // What a lock guards can be replaced, even if the lock is a constant.
      if assignableText == text {
        inner.clearableText = text
        inner.isCollection = true
      }

    case .written, .fixed, .transparent: break
    }
    return inner
  }

  /// Takes note of the property that the path now ends at.
  private mutating func note(_ property: ValueLayout.Field.Property) {
    if !property.isVariable { isConstant = true }
    guard !isConstant, property.canBeCleared else { return }
    clearableText = text
    isCollection = property.isCollection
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
    if assignableText == text {
      assignableText += inner.assignableText
      isConstant = isConstant || inner.isConstant
    }
    if isEmpty {
      clearableText = inner.clearableText
      isCollection = inner.isCollection
    } else if clearableText == text, isCollection, inner.text.hasPrefix(Self.subscriptMark) {
      clearableText += Self.subscriptMark
    }
    text += inner.text
  }

  private func appending(_ step: String, isAssignable: Bool) -> FieldPath {
    var longer = self
    longer.text += step
    if isAssignable, assignableText == text { longer.assignableText = longer.text }
    return longer
  }
}
