/// The names that Swift gives to Objective-C's classes, methods and functions.
///
/// The other tables use Swift's names, so the Objective-C front end translates into those.
enum ObjectiveCNames {
  /// A method's name, and a label for each argument. An empty label stands for none.
  struct Signature {
    var name: String
    var labels: [String]
  }

  // MARK: Types

  static let collectionClasses = Set(
    """
    NSArray NSMutableArray NSSet NSMutableSet NSOrderedSet NSMutableOrderedSet NSDictionary
    NSMutableDictionary
    """.words)

  private static let types = [
    "BOOL": "Bool", "bool": "Bool", "instancetype": "Self", "NSTimer": "Timer",
    "NSURLSession": "URLSession", "NSFileHandle": "FileHandle", "NSPipe": "Pipe",
    "NSTask": "Process", "NSOperation": "Operation", "NSBlockOperation": "BlockOperation",
    "NSProgress": "Progress",
  ]

  static func type(_ name: String) -> String { types[name] ?? name }

  // MARK: Properties

  private static let properties = [
    "firstObject": "first", "anyObject": "first", "lastObject": "last", "allValues": "values",
    "allObjects": "values", "active": "isActive",
  ]

  /// The name for a member of a framework's type. A type of the project keeps its own names.
  static let frameworkProperties = Dictionary(
    uniqueKeysWithValues: properties.map { (Name($0.key), Name($0.value)) })

  // MARK: Methods

  /// The first keywords that Swift renames: the new name, and then the first label if it has one.
  private static let methods = [
    "dealloc": "deinit",
    "scheduledTimerWithTimeInterval": "scheduledTimer timeInterval",
    "displayLinkWithTarget": "displayLink target",
    "addTimer": "add", "addToRunLoop": "add to", "removeFromRunLoop": "remove from",
    "addObserverForName": "addObserver forName",
    "addLocalMonitorForEventsMatchingMask": "addLocalMonitorForEvents matching",
    "addGlobalMonitorForEventsMatchingMask": "addGlobalMonitorForEvents matching",
    "addPeriodicTimeObserverForInterval": "addPeriodicTimeObserver forInterval",
    "addBoundaryTimeObserverForTimes": "addBoundaryTimeObserver forTimes",
    "installTapOnBus": "installTap onBus", "removeTapOnBus": "removeTap onBus",
    "removeScriptMessageHandlerForName": "removeScriptMessageHandler forName",
    "dataTaskWithRequest": "dataTask with", "dataTaskWithURL": "dataTask with",
    "addAnimation": "add", "removeAnimationForKey": "removeAnimation forKey",
    "dequeueReusableCellWithIdentifier": "dequeueReusableCell withIdentifier",
    "dequeueReusableCellWithReuseIdentifier": "dequeueReusableCell withReuseIdentifier",
    "dequeueReusableHeaderFooterViewWithIdentifier":
      "dequeueReusableHeaderFooterView withIdentifier",
    "dequeueReusableSupplementaryViewOfKind": "dequeueReusableSupplementaryView ofKind",
    "makeViewWithIdentifier": "makeView withIdentifier",
    "animateWithDuration": "animate withDuration", "transitionWithView": "transition with",
    "presentViewController": "present", "dismissViewControllerAnimated": "dismiss animated",
    "activateConstraints": "activate", "deactivateConstraints": "deactivate",
    "instantiateWithOwner": "instantiate withOwner",
    "addObject": "append", "addObjectsFromArray": "append contentsOf", "insertObject": "insert",
    "setObject": "updateValue", "objectAtIndex": "first at", "objectForKey": "first forKey",
    "removeAllObjects": "removeAll", "removeObject": "remove", "removeLastObject": "removeLast",
    "removeObjectAtIndex": "remove at", "removeObjectForKey": "removeValue forKey",
    "removeObjectsInArray": "subtract", "removeObjectIdenticalTo": "remove identicalTo",
    "removeObjectsAtIndexes": "remove atIndexes", "removeObjectsInRange": "removeSubrange",
    "removeObjectsForKeys": "subtract forKeys", "enumerateObjectsUsingBlock": "forEach",
  ].mapValues(\.words)

  private static let labels = ["usingBlock": "using", "forControlEvents": "for"]
  private static let classPrefixes = ["UI", "NS", "CA", "WK", "AV"]

  /// The signature of a selector. Declarations and calls both go through this, and so agree.
  ///
  /// - Parameter keywords: The parts of the selector, without their colons.
  static func signature(of keywords: [String], hasArguments: Bool) -> Signature {
    let first = keywords[0]
    var signature = Signature(name: first, labels: [""])
    if let renamed = methods[first] {
      signature = Signature(name: renamed[0], labels: [renamed.dropFirst().first ?? ""])
    } else if hasArguments, let rest = words(in: first, after: "init") {
      signature = initializer(firstLabel: words(in: rest, after: "With") ?? rest)
    }
    signature.labels = hasArguments ? signature.labels + laterLabels(of: keywords) : []
    return signature
  }

  /// The initialiser that Swift makes of a framework's factory, such as
  /// `+[UIAction actionWithHandler:]`.
  static func initializer(forFactory keywords: [String], of className: String) -> Signature? {
    let parts = keywords[0].split(separator: "With", maxSplits: 1)
    guard parts.count == 2, classPrefixes.contains(where: className.hasPrefix),
      className.lowercased().hasSuffix(parts[0].lowercased())
    else { return nil }
    var signature = initializer(firstLabel: String(parts[1]))
    signature.labels += laterLabels(of: keywords)
    return signature
  }

  /// `setTimer` gives `timer`, and `setURL` gives `URL`.
  static func property(setBy keyword: String) -> String? {
    guard let rest = words(in: keyword, after: "set"), !rest.isEmpty else { return nil }
    return rest.dropFirst().first?.isUppercase == true ? rest : rest.lowercasedFirst
  }

  private static func laterLabels(of keywords: [String]) -> [String] {
    keywords.dropFirst().map { labels[$0] ?? $0 }
  }

  /// `Delegate` gives `init(delegate:)`, and `URLString` gives `init(urlString:)`.
  private static func initializer(firstLabel words: String) -> Signature {
    let capitals = words.prefix { $0.isUppercase }.count
    let count = capitals > 1 && capitals < words.count ? capitals - 1 : capitals
    let label = words.prefix(count).lowercased() + words.dropFirst(count)
    return Signature(name: "init", labels: [label])
  }

  /// The rest of a name in camel case, if its first word is `first`.
  private static func words(in name: String, after first: String) -> String? {
    guard name.hasPrefix(first) else { return nil }
    let rest = name.dropFirst(first.count)
    return rest.first?.isLowercase == true ? nil : String(rest)
  }

  // MARK: Functions

  /// The functions of Dispatch that Swift has as methods of their first argument. The label is that
  /// of their block.
  static let dispatchMethods = [
    "dispatch_async": Signature(name: "async", labels: ["execute"]),
    "dispatch_after": Signature(name: "asyncAfter", labels: ["execute"]),
    "dispatch_source_set_event_handler": Signature(name: "setEventHandler", labels: ["handler"]),
    "dispatch_source_set_cancel_handler": Signature(name: "setCancelHandler", labels: ["handler"]),
    "dispatch_source_cancel": Signature(name: "cancel", labels: []),
    "dispatch_cancel": Signature(name: "cancel", labels: []),
  ]

  /// The functions that have run their block when they return.
  static let synchronousFunctions: Set = [
    "dispatch_once", "dispatch_sync", "dispatch_barrier_sync",
  ]
  /// The functions and casts that balance a retain by hand.
  static let manualReleases: Set = [
    "CFRelease", "CFBridgingRelease", "CFAutorelease", "__bridge_transfer",
  ]
}
