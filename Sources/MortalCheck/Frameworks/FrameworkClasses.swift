import MortalNib

/// The classes of Apple's frameworks: what they inherit, and which of their properties are strong.
enum FrameworkClasses {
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

  /// The names and labels that tell the methods in which an app or a scene sets up its window.
  static let launchWords = Set<Name>(
    words: "applicationDidFinishLaunching didFinishLaunchingWithOptions willConnectTo")

  static let applicationDelegates: [Name] = ["UIApplicationDelegate", "NSApplicationDelegate"]
  static let sceneDelegates: [Name] = ["UIWindowSceneDelegate", "UISceneDelegate"]
  /// Controllers that are nearly always the root of a window.
  static let rootControllers: [Name] = ["UITabBarController", "UISplitViewController"]

  /// Words in the names of methods that run when a screen or some work ends, such as
  /// `viewWillDisappear`, `didMoveToSuperview` and `backTapped`.
  static let endingWords = Set(
    """
    disappear move superview displaying close dismiss done cancel back finish finished complete
    completed exit
    """.words)

  /// Words in the names of methods by which an owner tells a screen to clean up.
  static let teardownWords = Set("destroy tear teardown clean cleanup dispose invalidate".words)

  /// Methods that the frameworks call only on an object that is about to be used again.
  static let reuseMethods: [Name] = ["prepareForReuse"]

  /// Properties that ask whether something is still running, or whether its owner is going away.
  static let lifeTests = Set(
    """
    isValid valid isCancelled isEmpty isViewLoaded isMovingFromParent isBeingDismissed
    isMovingFromParentViewController movingFromParentViewController beingDismissed
    """.words)

  static let root = Name("NSObject")
  static let views: [Name] = ["UIView", "NSView"]
  /// What a controller keeps through its views and its bars.
  static let hierarchyMembers = views + ["UIBarButtonItem", "UINavigationItem"]
  /// What a controller or a view most likely keeps through its views, if its code sets one up.
  static let likelyViewParts =
    hierarchyMembers + ["UIGestureRecognizer", "WKUserContentController", "WKWebViewConfiguration"]
  static let viewControllers: [Name] = ["UIViewController", "NSViewController"]
  static let controllers = viewControllers + ["NSWindowController"]
  /// What the frameworks create from a class, as they do cells, documents and decoded models.
  static let createdByFrameworks =
    views + applicationDelegates + [
      "NSDocument", "NSPersistentDocument", "NSManagedObject", "NSCollectionViewItem", "Codable",
      "Decodable", "NSCoding", "NSSecureCoding", "URLProtocol", "NSURLProtocol",
    ]
  static let swiftUIView = Name("View")
  static let swiftUIBody = Name("body")
  /// The macro whose code runs only in Xcode's canvas.
  static let previewMacro = "Preview"
  /// The property of a `PreviewProvider` that has such code.
  static let previews = Name("previews")
  static let channelHandlers: [Name] = [
    "ChannelHandler", "ChannelInboundHandler", "ChannelOutboundHandler", "ChannelDuplexHandler",
  ]
  /// Views that retain their cells. Their data source nearly always owns them.
  static let lists: [Name] = ["UITableView", "UICollectionView", "NSTableView", "NSOutlineView"]
  static let cells: [Name] = ["UITableViewCell", "UICollectionViewCell"]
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

  /// What a factory such as `UIButton.Configuration.plain()` returns, by its Objective-C name.
  static let buttonConfiguration = "UIButtonConfiguration"
  /// The name that Swift nests in `UIButton` for that type.
  static let nestedConfiguration = Name("Configuration")
  static let buttonStyles = Set<Name>(
    words: "plain gray tinted filled borderless bordered borderedTinted borderedProminent")

  /// The classes that a value can have although no source file names them.
  static var impliedTypes: [String] {
    let containers = FrameworkCalls.containers.values.map(\.title)
    return FrameworkField.all.compactMap(\.type) + (results.values + containers).sorted()
  }

  /// More inherited members. A closure that uses one of them captures `self` without naming it.
  static let inheritedMembers = Set<Name>(
    words: """
      navigationController tabBarController presentingViewController title dismiss present show
      frame bounds addSubview setNeedsLayout setNeedsDisplay layoutIfNeeded superview window
      objectWillChange rx reactive disposeBag
      """)

  private static let classPrefixes = ["UI", "NS", "WK", "MK", "AV"]
  private static let controlSuffixes = "Button Control Slider Switch Stepper TextField".words

  /// The nearest ancestor of a class that the tables know, going by the class's name.
  ///
  /// For example, `UIStackView` gives `UIView`, and `NSTimer` gives `NSObject`. A library's
  /// `MessagesViewController` gives `UIViewController`, and most other names give `nil`.
  static func superclass(of name: String) -> String? {
    if name == "BlockOperation" { return "Operation" }
    if name.hasPrefix("CA") { return coreAnimationSuperclass(of: name) }
    guard isApples(name) else { return librarySuperclass(of: name) }
    switch name {
    case "NSObject", "NSObjectProtocol": return nil
    case "UIView", "NSView", "UIViewController", "NSViewController": return "NSObject"
    case "UIAlertController": return "UIViewController"
    case "UIControl": return "UIView"
    case "UITableView", "UICollectionView", "UITextView": return "UIScrollView"
    case "NSPanel": return "NSWindow"
    default: break
    }
    let isAppKit = name.hasPrefix("NS")
    if FrameworkOutlets.isViewController(name) {
      return isAppKit ? "NSViewController" : "UIViewController"
    }
    // Unlike UIKit's, AppKit's cells and windows are not views.
    if isAppKit, name.hasSuffix("Cell") || name.hasSuffix("Window") { return "NSObject" }
    if name.hasPrefix("UI"), controlSuffixes.contains(where: name.hasSuffix) { return "UIControl" }
    if FrameworkOutlets.isView(name) { return isAppKit ? "NSView" : "UIView" }
    return "NSObject"
  }

  /// Whether a class's name has the prefix of one of Apple's frameworks.
  static func isApples(_ name: String) -> Bool {
    name.hasPrefix("CA") || classPrefixes.contains(where: name.hasPrefix)
  }

  private static func librarySuperclass(of name: String) -> String? {
    if name.hasSuffix("ViewController") { return "UIViewController" }
    if name.hasSuffix("TableViewCell") { return "UITableViewCell" }
    if name.hasSuffix("CollectionViewCell") { return "UICollectionViewCell" }
    // Eureka's rows.
    return name.hasSuffix("Row") && name != "BaseRow" ? "BaseRow" : nil
  }

  private static func coreAnimationSuperclass(of name: String) -> String? {
    if name == "CAAnimation" || name == "CALayer" { return "NSObject" }
    if name.hasSuffix("Layer") { return "CALayer" }
    let isAnimation = ["Animation", "AnimationGroup", "Transition"].contains(where: name.hasSuffix)
    return isAnimation ? "CAAnimation" : nil
  }
}
