/// Where in its holder a reference is stored, in the words that a chain will use for it.
struct Place: Hashable {
  /// What kind of place the path ends at, which decides how the reference could be weakened.
  enum Slot: Hashable {
    case property
    /// A property of a type such as `any Delegate`, which is not limited to classes.
    case existentialProperty
    case other
  }

  /// Which of a context's captures the path starts from.
  struct Capture: Hashable {
    var index: Int
    var count: Int
  }

  /// Stands for an element of a collection in a path.
  static let subscriptMark = "[…]"

  /// The way from the holder to the reference, as in `.state.handlers[…]`.
  private(set) var path = ""
  /// As much of the path as the user's code could assign to.
  private(set) var assignablePath = ""
  var slot = Slot.other
  var capture: Capture?
  /// Whether a strong reference here can be replaced: it lies in a `var` of a class, or in a `Mutex`.
  /// Only leak checks ask, so snapshots do not store it.
  var isVariable = false

  private var isPrivate = false

  init(capture: Capture? = nil) { self.capture = capture }

  init(path: String, assignablePath: String) {
    (self.path, self.assignablePath) = (path, assignablePath)
  }

  /// An element of the collection that is here.
  var element: Place {
    var inner = appending(Self.subscriptMark, isAssignable: true)
    (inner.slot, inner.isPrivate) = (.other, false)
    return inner
  }

  func entering(_ name: ValueLayout.Field.Name) -> Place {
    var inner = self
    switch name {
    case .written("wrappedValue") where path.split(separator: ".").last?.first == "_":
      // A property wrapper's storage `_name` stands for the property `name`.
      inner.path.remove(at: path.index(after: path.lastIndex(of: ".") ?? path.startIndex))
      if assignablePath == path { inner.assignablePath = inner.path }
      inner.slot = .other
    case .written(let name) where !isPrivate:
      inner = appending("." + name, isAssignable: true)
      inner.slot = .property
    case .fixed(let name) where !isPrivate:
      inner = appending("." + name, isAssignable: false)
      inner.slot = .other
    case .private: (inner.isPrivate, inner.slot) = (true, .other)
    case .contents:
      inner.slot = .other
      inner.isVariable = true
    case .written, .fixed, .transparent: break
    }
    return inner
  }

  mutating func removeLastName() {
    path = String(path[..<(path.lastIndex(of: ".") ?? path.endIndex)])
  }

  /// Goes on to a place inside the box or storage that is referred to here.
  mutating func extend(by inner: Place) {
    guard path.utf8.count < 200 else {
      if path.last != "…" { path += "…" }
      return
    }
    if assignablePath == path { assignablePath += inner.assignablePath }
    path += inner.path
  }

  private func appending(_ text: String, isAssignable: Bool) -> Place {
    var longer = self
    longer.path += text
    if isAssignable, assignablePath == path { longer.assignablePath = longer.path }
    return longer
  }
}
