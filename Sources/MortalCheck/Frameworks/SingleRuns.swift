/// The names by which a closure is known to run only once.
enum SingleRuns {
  /// Calls that run their closure once, or once for each window, of which most apps have one.
  static let calls = Set<Name>(
    words: "Task detached async asyncAfter WindowGroup Window MenuBarExtra")

  /// The call by which Needle keeps the first result of a closure, as in `shared { Store() }`.
  static let sharingCall = Name("shared")
  /// The properties by which Factory does the same, as in `self { Store() }.singleton`.
  static let sharingModifiers: [Name] = ["singleton", "cached"]
  /// The calls by which Swinject and Resolver give a registration a scope.
  static let scopingCalls: [Name] = ["inObjectScope", "scope"]
  /// The scopes that last as long as their container.
  static let lastingScopes: [Name] = ["container", "application", "singleton", "cached"]
}
