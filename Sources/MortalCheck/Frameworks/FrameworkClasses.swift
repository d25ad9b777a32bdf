import MortalNib

/// The classes of Apple's frameworks: what they inherit, and which of their properties are strong.
enum FrameworkClasses {
  /// A strong property of a framework's class.
  struct Field {
    /// The classes that have the property.
    let owners: [Name]
    /// The class of its value, if the tables know more about that class.
    let type: String?
  }

  static let modules = Set<Name>(
    words: "Swift Foundation UIKit AppKit SwiftUI Combine Dispatch WebKit StoreKit _Concurrency")

  static let testModules: Set = ["XCTest", "Testing", "Quick"]

  /// The frameworks retain an object that inherits from one of these until the process ends.
  static let immortal = Set<Name>(
    words: """
      UIApplicationDelegate NSApplicationDelegate WKExtensionDelegate WKApplicationDelegate
      XCTestCase
      """)

  /// Methods that the frameworks call once for each object.
  static let setUpMethods = Set<Name>(
    words: """
      viewDidLoad loadView windowDidLoad awakeFromNib application applicationDidFinishLaunching
      applicationWillFinishLaunching
      """)

  /// Methods that the frameworks call only on an object that is about to be used again.
  static let reuseMethods: [Name] = ["prepareForReuse"]

  static let root = Name("NSObject")
  static let views: [Name] = ["UIView", "NSView"]
  static let viewControllers: [Name] = ["UIViewController", "NSViewController"]
  static let controllers = viewControllers + ["NSWindowController"]
  /// Views that retain their cells. Their data source nearly always owns them.
  static let lists: [Name] = ["UITableView", "UICollectionView", "NSTableView", "NSOutlineView"]
  /// Methods of a list that return one of its cells.
  static let dequeuingCalls = Set<Name>(
    words: """
      dequeueReusableCell dequeueReusableHeaderFooterView dequeueReusableSupplementaryView makeView
      """)

  /// Calls that keep a view or a controller on screen until their completion handler has run.
  static let transitions = Set<Name>(
    words: """
      animate animateKeyframes transition present dismiss runAnimationGroup beginSheet
      beginSheetModal performBatchUpdates
      """)

  /// The class of the result of some calls.
  static let results: [Name: String] = ["makeTimerSource": "DispatchSourceTimer"]

  /// The field whose type is the generic argument of its class, as in `UIHostingController<V>`.
  static let hostedViewField = Name("rootView")

  /// Each row has the names of some strong properties, their owners, and their type.
  private static let fieldRows: [(names: String, owners: String, type: String?)] = [
    ("view", "UIViewController NSViewController", "UIView"),
    ("navigationItem", "UIViewController", "UINavigationItem"),
    ("toolbarItems", "UIViewController", nil),
    ("viewControllers", "UITabBarController", nil),
    ("tableView", "UITableViewController", "UITableView"),
    ("collectionView", "UICollectionViewController", "UICollectionView"),
    ("refreshControl", "UITableViewController UIView", "UIRefreshControl"),
    ("rootView", "UIHostingController NSHostingController NSHostingView", nil),
    ("window", "NSWindowController", "NSWindow"),
    ("contentViewController", "NSWindowController NSWindow NSPopover", "NSViewController"),
    ("rootViewController", "UIWindow", "UIViewController"),
    ("contentView", "UIView NSWindow", "UIView"),
    ("tableHeaderView tableFooterView backgroundView accessoryView", "UIView NSView", "UIView"),
    ("inputView inputAccessoryView leftView rightView documentView", "UIView NSView", "UIView"),
    ("titleView", "UINavigationItem", "UIView"),
    ("searchController", "UINavigationItem", "UISearchController"),
    ("leftBarButtonItem rightBarButtonItem", "UINavigationItem", "UIBarButtonItem"),
    ("backBarButtonItem", "UINavigationItem", "UIBarButtonItem"),
    ("leftBarButtonItems rightBarButtonItems", "UINavigationItem", nil),
    ("menu primaryAction", "UIBarButtonItem UIButton", nil),
    ("collectionViewLayout", "UICollectionView", nil),
    ("configurationUpdateHandler", "UIView", nil),
    ("supplementaryViewProvider", "UICollectionViewDiffableDataSource", nil),
    ("representedObject", "NSMenuItem NSViewController", nil),
    ("configuration", "WKWebView", "WKWebViewConfiguration"),
    ("userContentController", "WKWebViewConfiguration", "WKUserContentController"),
    ("pathUpdateHandler", "NWPathMonitor", nil),
  ]

  static let fields: [Name: Field] = {
    var fields: [Name: Field] = [:]
    for row in fieldRows {
      let field = Field(owners: row.owners.words.map { Name($0) }, type: row.type)
      for name in row.names.words { fields[Name(name)] = field }
    }
    return fields
  }()

  /// The classes that a value can have although no source file names them.
  static var impliedTypes: [String] { fieldRows.compactMap(\.type) + results.values.sorted() }

  /// More inherited members. A closure that uses one of them captures `self` without naming it.
  static let inheritedMembers = Set<Name>(
    words: """
      navigationController presentingViewController title dismiss present show frame bounds layer
      addSubview setNeedsLayout setNeedsDisplay layoutIfNeeded superview window objectWillChange
      """)

  private static let classPrefixes = ["UI", "NS", "WK", "MK", "AV"]

  /// The nearest ancestor of a class that the tables know, going by the class's name.
  ///
  /// For example, `UIStackView` gives `UIView`, and `NSTimer` gives `NSObject`. A name that is not
  /// from these frameworks gives `nil`.
  static func superclass(of name: String) -> String? {
    guard classPrefixes.contains(where: name.hasPrefix) else { return nil }
    switch name {
    case "NSObject", "NSObjectProtocol": return nil
    case "UIView", "NSView", "UIViewController", "NSViewController": return "NSObject"
    case "UIAlertController": return "UIViewController"
    case "NSPanel": return "NSWindow"
    default: break
    }
    let isAppKit = name.hasPrefix("NS")
    if FrameworkOutlets.isViewController(name) {
      return isAppKit ? "NSViewController" : "UIViewController"
    }
    // Unlike UIKit's, AppKit's cells and windows are not views.
    if isAppKit, name.hasSuffix("Cell") || name.hasSuffix("Window") { return "NSObject" }
    if FrameworkOutlets.isView(name) { return isAppKit ? "NSView" : "UIView" }
    return "NSObject"
  }
}
