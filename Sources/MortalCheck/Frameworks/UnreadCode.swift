/// Guesses at what code outside the project retains, when no table lists it.
///
/// The guesses go by naming conventions. Each has a doubt, so a cycle through one is only suspect.
enum UnreadCode {
  // MARK: References

  /// The name of a guessed reference from a new object to its arguments.
  ///
  /// A row that confirms such a guess keeps this name, since fingerprints depend on it.
  static let argumentsName = "closures"

  /// The result of an initialiser or a factory holds its arguments.
  static let initializer = FrameworkRow(
    "an initialiser", keeps: "", by: .result, as: argumentsName, doubt: mayNotKeep)

  /// The receiver of a method such as `addListener` holds the closure, and so does its result.
  static let registration = FrameworkRow(
    "a registration", keeps: "", by: .receiver, as: "closures", doubt: mayNotKeep)

  /// The receiver of a method such as `addRow` holds the new object that it is given.
  static let addition = FrameworkRow(
    "an addition", keeps: "", by: .receiver, as: "parts", doubt: mayNotKeep)

  private static let mayNotKeep =
    "one reference is a guess, because the code that would make it is not in the project"

  // MARK: Names

  /// Properties that lead to an object's owner or container, and so are not strong.
  static let backReferences = Set<Name>(
    words: """
      delegate dataSource datasource target owner parent superview superlayer window next
      nextResponder parentViewController presentingViewController presentedViewController
      navigationController tabBarController splitViewController transitioningDelegate
      navigationDelegate uiDelegate UIDelegate sourceView sourceItem
      """)

  /// Labels of an object that is referred to weakly.
  static let weakLabels = backReferences.union(["item", "toItem", "observer"])

  /// Labels of a closure that is called once, and is then released.
  static let oneShotLabels = Set<Name>(
    words: """
      completion completionHandler completionBlock completed success successBlock failure
      failureBlock progress animations
      """)

  /// Types whose static methods run their closure at once, or release it when its work is done.
  static let runners = Set<Name>(
    words: "MainActor Task Promise Future Result Array Dictionary DispatchQueue UIView AF Alamofire"
  )

  /// Whether a method's name says that it stores a closure, as `addListener` and `onChange` do.
  static func storesClosure(method: String) -> Bool {
    let name = withoutCategoryPrefix(method)
    if registeringPrefixes.contains(where: name.hasPrefix) { return true }
    if starts(name, with: "on") || starts(name, with: "when") { return true }
    if starts(name, with: "add") { return !workNouns.contains { name.firstRange(of: $0) != nil } }
    return starts(name, with: "set") && closureNouns.contains { name.firstRange(of: $0) != nil }
  }

  /// Whether a method is named like a setter. A closure that is its only argument is stored.
  static func isSetter(method: String) -> Bool {
    starts(withoutCategoryPrefix(method), with: "set")
  }

  /// Whether a method's name says that it stores an object, as `addRow` and `append` do.
  static func storesObject(method: String) -> Bool {
    let name = withoutCategoryPrefix(method)
    return addingPrefixes.contains(where: name.hasPrefix)
      && !(workNouns + weakNouns).contains { name.firstRange(of: $0) != nil }
  }

  /// Whether a type's name says that it stores its initialiser's trailing closure.
  ///
  /// `RefreshHeader { … }` does. `Promise { … }` and `VStack { … }` run the closure at once.
  static func storesTrailingClosure(type: String) -> Bool {
    keeperNouns.contains(where: type.hasSuffix)
  }

  /// Whether a type's initialiser gives the new object to its trailing closure, to be set up.
  static func isSetUpByClosure(type: String) -> Bool {
    type.hasSuffix("Row") || type.hasSuffix("Section")
  }

  /// Whether a property's name says that it holds a registration, as `changeToken` does.
  static func holdsToken(property: String) -> Bool {
    let name = property.lowercased()
    return tokenNouns.contains(where: name.hasSuffix)
  }

  private static let registeringPrefixes = "observe subscribe listen register bind".words
  private static let addingPrefixes = "add append insert register attach set".words
  private static let closureNouns = "Observer Listener Handler Callback Block Action".words
  /// A closure that is added under such a name runs once, and is then released.
  private static let workNouns = """
    Operation Task Animation Keyframe Barrier Request Job TextField
    """.words
  /// An object that is added under such a name is usually held weakly.
  private static let weakNouns = "Delegate Observer Target Listener".words
  private static let keeperNouns = """
    Action Command Handler Observer Listener Provider Recognizer Timer Button Item DataSource
    Header Footer Control Monitor Watcher Debouncer Throttler Disposable HostingConfiguration
    """.words
  private static let tokenNouns = """
    token observer observation listener subscription disposable cancellable registration handle
    monitor timer
    """.words

  /// `bk_addHandler` gives `addHandler`.
  private static func withoutCategoryPrefix(_ method: String) -> String {
    method.firstIndex(of: "_").map { String(method[$0...].dropFirst()) } ?? method
  }

  /// Whether the first word of a name in camel case is `word`, and another word follows.
  private static func starts(_ name: String, with word: String) -> Bool {
    name.hasPrefix(word) && name.dropFirst(word.count).first?.isUppercase == true
  }
}
