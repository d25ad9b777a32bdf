/// What the names of the standard library, and a few naming conventions, mean.
enum Language {
  static let bool = Name("Bool")
  static let collections = Set<Name>(words: "Array Set Dictionary ContiguousArray ArraySlice")

  /// Attributes and property wrappers that leave a property as strong as it is declared.
  static let plainAttributes = Set<Name>(
    words: """
      Published ObservedObject StateObject MainActor ObservationIgnored ObservationTracked NSCopying
      Sendable
      """)

  /// Methods that run a closure on each element before they return.
  static let iterators = Set<Name>(words: "forEach map compactMap flatMap filter")
  /// The iterators whose result holds what the closure returns.
  static let transformers: [Name] = ["map", "compactMap", "flatMap"]

  static let insertions = Set<Name>(words: "append insert updateValue update formUnion")
  static let removals = Set<Name>(
    words: """
      remove removeAll removeFirst removeLast removeValue removeSubrange popLast popFirst
      subtract formIntersection replaceSubrange
      """)
  /// The removals by which a queue or a stack gives up its next element.
  static let dequeuings = Set<Name>(words: "removeFirst removeLast popFirst popLast")
  static let updateValue = Name("updateValue")
  static let remove = Name("remove")
  static let removeAll = Name("removeAll")
  /// `Optional.take()`, which leaves `nil` behind.
  static let takeOptional = Name("take")
  /// Functions that take the value out of an `inout` argument.
  static let exchanges: [Name] = ["swap", "exchange"]
  /// A method that a project adds to a collection removes elements if its name begins like this.
  static let removingPrefixes = "remove pop dequeue drain clear take".words
  /// Methods that give a block or a collection which holds what the original holds.
  static let copies: [Name] = ["copy", "mutableCopy"]
  /// Members of a collection that give one of its elements.
  static let elements: [Name] = ["first", "last"]
  /// Members of a collection that give a collection of its elements.
  static let subsets = Set<Name>(words: "values filter reversed sorted dropFirst dropLast")

  /// A static property holds a singleton if its name begins like this.
  static let sharedPrefixes = "shared default standard main instance singleton".words

  /// Whether a property is named like a delegate or a data source.
  static func isDelegate(_ property: String) -> Bool {
    // Every property is asked about, and comparing bytes is much faster than folding case.
    delegateSuffixes.contains { property.utf8.reversed().starts(with: $0.utf8.reversed()) }
  }

  private static let delegateSuffixes =
    "delegate Delegate dataSource DataSource datasource Datasource".words

  /// Whether a property's name says that it refers to its holder's owner.
  static func refersToOwner(_ property: String) -> Bool {
    isDelegate(property)
      || ["parent", "owner", "coordinator", "parentCoordinator"].contains(property)
  }

  /// Whether a type's name says that it stands in for another type in tests or previews.
  static func isMock(type: String) -> Bool {
    type.hasPrefix("Mock") || type.hasSuffix("Mock")
  }

  /// A static property of a framework's class with such a name is an instance of that class.
  static let sharedInstances = Set<Name>(words: "shared default standard main current")
  /// The property of a property wrapper that has the value.
  static let wrappedValue = Name("wrappedValue")
  /// A protocol that inherits one of these is adopted only by classes.
  static let classBounds: [Name] = ["AnyObject", "class", "NSObject", "NSObjectProtocol"]

  /// The function whose second closure is kept by each observable object that the first one reads.
  static let observationTracking = Name("withObservationTracking")
  /// The functions that make a task group which keeps each finished child until it is asked for.
  static let taskGroups: [Name] = ["withTaskGroup", "withThrowingTaskGroup"]
  static let taskAdditions: [Name] = ["addTask", "addTaskUnlessCancelled"]

  /// Calls that throw only when their task is cancelled.
  static let cancellationPoints: Set = ["sleep", "checkCancellation"]
  /// The conditions of a `while` loop that only cancellation can end.
  static let endlessConditions: Set = ["true", "!Task.isCancelled", "Task.isCancelled == false"]
  /// The properties of a task that wait for it to end.
  static let taskResults: [Name] = ["value", "result"]

  /// Types that cannot hold an object of the project.
  static let plainValues = Set<Name>(
    words: """
      String Int Int64 Int32 UInt Bool Double Float CGFloat Date URL Data UUID Decimal TimeInterval
      CGRect CGSize CGPoint IndexPath UIImage UIColor NSImage NSColor NSAttributedString BOOL
      NSString NSInteger NSUInteger NSMutableString NSNumber NSDate NSURL NSData NSIndexPath NSRange
      NSRect NSSize NSPoint NSTimeInterval SEL Class void char short int long float double unsigned
      signed size_t dispatch_once_t
      """)
}
