/// The classes of Apple's frameworks: what they inherit, and which of their properties are strong.
enum FrameworkClasses {
  /// A property through which an instance of a framework's class keeps an object.
  struct Field {
    let owners: [Name]
    let type: String?
  }

  static let modules = Set<Name>(
    words: "Swift Foundation UIKit AppKit SwiftUI Combine Dispatch WebKit StoreKit _Concurrency")

  /// The frameworks keep what inherits from one of these for as long as the process lasts.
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

  static let views: [Name] = ["UIView", "NSView"]
  static let controllers: [Name] = ["UIViewController", "NSViewController", "NSWindowController"]
  /// Views that keep their cells, and that their data source nearly always owns.
  static let lists: [Name] = ["UITableView", "UICollectionView", "NSTableView", "NSOutlineView"]
  static let dequeuingCalls = Set<Name>(
    words: """
      dequeueReusableCell dequeueReusableHeaderFooterView dequeueReusableSupplementaryView makeView
      """)

  /// Calls that keep a view or a controller on screen until their completion handler has run.
  static let transitions = Set<Name>(
    words:
      "animate animateKeyframes transition present dismiss runAnimationGroup beginSheet beginSheetModal performBatchUpdates"
  )

  /// Calls whose result has another type than their receiver.
  static let results: [Name: String] = ["makeTimerSource": "DispatchSourceTimer"]

  static let fields = Dictionary(
    [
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
      (
        "tableHeaderView tableFooterView backgroundView accessoryView inputView inputAccessoryView "
          + "leftView rightView documentView", "UIView NSView", "UIView"
      ),
      ("titleView", "UINavigationItem", "UIView"),
      ("searchController", "UINavigationItem", "UISearchController"),
      (
        "leftBarButtonItem rightBarButtonItem backBarButtonItem", "UINavigationItem",
        "UIBarButtonItem"
      ),
      ("leftBarButtonItems rightBarButtonItems", "UINavigationItem", nil),
      ("menu primaryAction", "UIBarButtonItem UIButton", nil),
      ("collectionViewLayout", "UICollectionView", nil),
      ("configurationUpdateHandler", "UIView", nil),
      ("supplementaryViewProvider", "UICollectionViewDiffableDataSource", nil),
      ("representedObject", "NSMenuItem NSViewController", nil),
      ("configuration", "WKWebView", "WKWebViewConfiguration"),
      ("userContentController", "WKWebViewConfiguration", "WKUserContentController"),
      ("pathUpdateHandler", "NWPathMonitor", nil),
    ].flatMap { (names: String, owners: String, type: String?) in
      names.words.map { (Name($0), Field(owners: owners.words.map { Name($0) }, type: type)) }
    }, uniquingKeysWith: { first, _ in first })

  /// Inherited members, by which code uses `self` without naming it.
  static let inheritedMembers = Set<Name>(
    words: """
      navigationController presentingViewController title dismiss present show frame bounds layer
      addSubview setNeedsLayout setNeedsDisplay layoutIfNeeded superview window objectWillChange
      """)

  private static let viewEndings = """
    View Cell Button Label Field Control Slider Switch Stepper Bar Toolbar Box Picker Well Indicator
    """.words

  /// The nearest ancestor that the tables tell apart, by how the frameworks name their classes.
  static func superclass(of name: String) -> String? {
    let prefix = name.hasPrefix("NS") ? "NS" : "UI"
    if ["NSObject", "NSObjectProtocol"].contains(name) { return nil }
    if ["UIView", "NSView", "UIViewController", "NSViewController"].contains(name) {
      return "NSObject"
    }
    guard ["UI", "NS", "WK", "MK", "AV"].contains(where: name.hasPrefix) else { return nil }
    let controllers = [
      "ViewController", "HostingController", "NavigationController", "BarController",
    ]
    if controllers.contains(where: name.hasSuffix) || name == "UIAlertController" {
      return prefix + "ViewController"
    }
    if name == "NSPanel" { return "NSWindow" }
    let isView = viewEndings.contains(where: name.hasSuffix) || name == "UIWindow"
    return isView && !(prefix == "NS" && name.hasSuffix("Cell")) ? prefix + "View" : "NSObject"
  }
}
