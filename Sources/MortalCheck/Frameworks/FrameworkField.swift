/// Some strong properties of a framework's classes.
final class FrameworkField: Sendable {
  /// The field whose type is the generic argument of its class, as in `UIHostingController<V>`.
  static let hostedView = Name("rootView")

  /// Stands for a property that no table has, and that is given a closure. A closure cannot be
  /// weak.
  static let unlistedClosure = FrameworkField(
    "", of: "", doubt: "the closure is stored by code that was not read, which may release it")

  /// Stands for any other property that no table has.
  static let unlisted = FrameworkField(
    "", of: "", doubt: "one property is declared outside the project, and may not be strong")

  /// The classes that have the properties. There are none if the names alone are telling enough.
  let owners: [Name]
  /// The class of their values, if the tables know more about that class.
  let type: String?
  /// Whether they are meant for an object of the user's, which is often their holder's owner.
  let refersBack: Bool
  /// Whether cancelling or invalidating their holder clears them.
  let endsWithCancelling: Bool
  /// Other methods of their holder that clear them.
  let clearingCalls: [Name]
  /// Why a cycle through one of them may be harmless.
  let doubt: String?

  private let names: [Name]

  /// - Parameters:
  ///   - names: The properties, separated by spaces.
  ///   - owners: Their classes, separated by spaces.
  private init(
    _ names: String, of owners: String, type: String? = nil, refersBack: Bool = false,
    endsWithCancelling: Bool = false, until clearingCalls: String = "", doubt: String? = nil
  ) {
    self.names = names.words.map { Name($0) }
    self.owners = owners.words.map { Name($0) }
    self.type = type
    self.refersBack = refersBack
    self.endsWithCancelling = endsWithCancelling
    self.clearingCalls = clearingCalls.words.map { Name($0) }
    self.doubt = doubt
  }

  static func named(_ name: Name) -> [FrameworkField] { byName[name] ?? [] }

  private static let byName = Dictionary(
    all.flatMap { field in field.names.map { ($0, [field]) } }, uniquingKeysWith: +)

  // MARK: The table

  private typealias Field = FrameworkField

  static let all: [FrameworkField] = [
    views, lists, foundation, connections, media, libraries,
  ].flatMap(\.self)

  private static let views = [
    Field("view", of: "UIViewController NSViewController", type: "UIView"),
    Field("navigationItem", of: "UIViewController", type: "UINavigationItem"),
    Field("navigationBar", of: "UINavigationController", type: "UINavigationBar"),
    Field("tabBar", of: "UITabBarController", type: "UITabBar"),
    Field("toolbarItems", of: "UIViewController"),
    Field("viewControllers", of: "UITabBarController"),
    Field("viewControllers", of: "UINavigationController", doubt: FrameworkCalls.popping),
    Field("tableView", of: "UITableViewController", type: "UITableView"),
    Field("collectionView", of: "UICollectionViewController", type: "UICollectionView"),
    Field("refreshControl", of: "UITableViewController UIView", type: "UIRefreshControl"),
    Field("rootView", of: "UIHostingController NSHostingController NSHostingView"),
    Field("window", of: "NSWindowController", type: "NSWindow"),
    Field(
      "contentViewController", of: "NSWindowController NSWindow NSPopover", type: "NSViewController"
    ),
    Field("rootViewController", of: "UIWindow", type: "UIViewController"),
    Field("contentView", of: "UIView NSWindow", type: "UIView"),
    Field(
      "tableHeaderView tableFooterView backgroundView accessoryView", of: "UIView NSView",
      type: "UIView"),
    Field(
      "inputView inputAccessoryView leftView rightView documentView", of: "UIView NSView",
      type: "UIView"),
    Field("titleView", of: "UINavigationItem", type: "UIView"),
    Field("searchController", of: "UINavigationItem", type: "UISearchController"),
    Field(
      "leftBarButtonItem rightBarButtonItem backBarButtonItem", of: "UINavigationItem",
      type: "UIBarButtonItem"),
    Field("leftBarButtonItems rightBarButtonItems", of: "UINavigationItem"),
    Field("items", of: "UIToolbar"),
    Field("backAction titleMenuProvider", of: "UINavigationItem"),
    Field("menu primaryAction", of: "UIBarButtonItem"),
    Field("menu pointerStyleProvider", of: "UIButton"),
    Field("configuration", of: "UIButton", type: FrameworkClasses.buttonConfiguration),
    Field(
      """
      titleTextAttributesTransformer subtitleTextAttributesTransformer imageColorTransformer
      activityIndicatorColorTransformer
      """, of: ""),
    Field("accessibilityCustomActions accessibilityElements", of: "UIView"),
    Field("customView", of: "UIBarButtonItem", type: "UIView"),
    Field("menu", of: "NSView NSStatusItem", type: "NSMenu"),
    Field("submenu", of: "NSMenuItem", type: "NSMenu"),
    Field("view", of: "NSMenuItem"),
    Field("representedObject", of: "NSMenuItem NSViewController", refersBack: true),
    Field("layer", of: "UIView NSView", type: "CALayer"),
    Field("delegate", of: "CAAnimation", refersBack: true),
    Field("configuration", of: "WKWebView", type: "WKWebViewConfiguration"),
    Field("userContentController", of: "WKWebViewConfiguration", type: "WKUserContentController"),
  ]

  private static let lists = [
    Field("collectionViewLayout", of: "UICollectionView NSCollectionView"),
    Field("configurationUpdateHandler", of: "UIView"),
    Field(
      "supplementaryViewProvider reorderingHandlers sectionSnapshotHandlers",
      of: "UICollectionViewDiffableDataSource"),
    Field(
      """
      canReorderItem willReorder didReorder shouldExpandItem willExpandItem shouldCollapseItem
      willCollapseItem snapshotForExpandingParent
      """, of: ""),
    Field(
      """
      leadingSwipeActionsConfigurationProvider trailingSwipeActionsConfigurationProvider
      itemSeparatorHandler
      """, of: "UICollectionLayoutListConfiguration"),
    Field("visibleItemsInvalidationHandler", of: "NSCollectionLayoutSection"),
  ]

  private static let foundation = [
    Field("readabilityHandler writeabilityHandler", of: "FileHandle", until: "close closeFile"),
    Field("fileHandleForReading fileHandleForWriting", of: "Pipe", type: "FileHandle"),
    Field(
      "terminationHandler", of: "Process",
      doubt: "a process may release its handler when it has ended"),
    Field(
      "completionBlock", of: "Operation",
      doubt: "an operation may release its completion block when it has finished"),
    Field("cancellationHandler pausingHandler resumingHandler", of: "Progress"),
  ]

  private static let connections = [
    Field(
      """
      stateUpdateHandler pathUpdateHandler viabilityUpdateHandler betterPathUpdateHandler
      newConnectionHandler newConnectionGroupHandler serviceRegistrationUpdateHandler
      browseResultsChangedHandler
      """, of: "NWConnection NWConnectionGroup NWListener NWBrowser NWPathMonitor",
      endsWithCancelling: true),
    Field(
      "exportedObject", of: "NSXPCConnection", refersBack: true, endsWithCancelling: true,
      doubt: "the other process may invalidate the connection, which then releases the object"),
    Field(
      "interruptionHandler invalidationHandler", of: "NSXPCConnection", endsWithCancelling: true,
      doubt: "the other process may invalidate the connection, which then releases its handlers"),
  ]

  private static let media = [
    Field("player", of: "AVPlayerViewController AVPlayerView AVPlayerLayer", type: "AVPlayer"),
    Field("inputNode outputNode mainMixerNode", of: "AVAudioEngine", type: "AVAudioNode"),
  ]

  private static let libraries = [
    Field("mj_header mj_footer mj_trailer", of: "UIView"),
    Field("rac_command", of: "UIView UIBarButtonItem NSView"),
    Field(
      "KVOController KVOControllerNonRetaining kvoController kvoControllerNonRetaining",
      of: "NSObject", type: "FBKVOController"),
    Field("form", of: "FormViewController", type: "Form"),
  ]
}
