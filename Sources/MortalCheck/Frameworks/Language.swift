/// What the standard library's names mean.
enum Language {
  static let collections = Set<Name>(words: "Array Set Dictionary ContiguousArray ArraySlice")

  /// Attributes and property wrappers that leave a property as strong as it is declared.
  static let plainAttributes = Set<Name>(
    words: """
      Published ObservedObject StateObject MainActor ObservationIgnored ObservationTracked NSCopying
      Sendable
      """)

  /// Methods that run a closure on each element, before they return.
  static let iterators = Set<Name>(words: "forEach map compactMap flatMap filter")
  /// Those among them whose result holds what the closure returns.
  static let transformers = Set<Name>(words: "map compactMap flatMap")

  static let insertions = Set<Name>(words: "append insert updateValue update formUnion")
  static let removals = Set<Name>(
    words: """
      remove removeAll removeFirst removeLast removeValue removeSubrange popLast popFirst
      subtract formIntersection replaceSubrange removeAllObjects removeObject removeObjectForKey
      """)
  /// Functions that take the value out of an `inout` argument.
  static let exchanges = Set<Name>(words: "swap exchange")
  /// How the names begin of the methods by which a project's own extensions remove elements.
  static let removingPrefixes = "remove pop dequeue drain clear take".words
  /// Members of a collection that give one of its elements.
  static let elements = Set<Name>(words: "first last")
  /// Members of a collection that give some of its elements.
  static let views = Set<Name>(words: "values filter reversed sorted dropFirst dropLast")

  /// Of the properties in a cycle, one with such a name is the one to make weak.
  static let backReferences = Set<Name>(
    words: "delegate dataSource parent owner coordinator previous prev")

  /// How the name of a class's lasting instance begins.
  static let sharedPrefixes = "shared default standard main instance singleton".words

  /// Calls that throw only when their task is cancelled.
  static let cancellationPoints: Set = ["sleep", "checkCancellation"]

  /// Types that cannot hold an object of the project.
  static let plainValues = Set<Name>(
    words: """
      String Int Int64 Int32 UInt Bool Double Float CGFloat Date URL Data UUID Decimal TimeInterval
      CGRect CGSize CGPoint IndexPath UIImage UIColor NSImage NSColor NSAttributedString BOOL
      NSString NSInteger NSUInteger
      """)
}
