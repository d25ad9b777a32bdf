/// What UIKit and AppKit do with nibs: the calls that load them, and their outlets and actions.
enum NibCalls {
  /// The loading calls from before OS X 10.8, each with the lists of labels that it may have.
  ///
  /// They give each top-level object an extra retain.
  static let legacyLoads: [Name: [[Name]]] = [
    "loadNibNamed": [[.none, "owner"]],
    "loadNibFile": [
      [.none, "externalNameTable", "withZone"], [.none, "externalNameTable", "with"],
    ],
    "instantiateNibWithOwner": [[.none, "topLevelObjects"]],
    "instantiateNibWithExternalNameTable": [[.none]],
    "instantiateNib": [["withOwner", "topLevelObjects"], ["withExternalNameTable"]],
  ]

  /// The later loading calls of both platforms. The caller has to retain the top-level objects.
  static let modernLoads: [Name] = ["loadNibNamed", "instantiate"]

  /// The label under which AppKit's loading calls hand over the top-level objects.
  static let topLevelObjects = Name("topLevelObjects")
  /// A view controller's main outlet.
  static let view = Name("view")
  /// The property that puts a constraint into its view, or takes it out.
  static let isActive = Name("isActive")
  static let constraint = Name("NSLayoutConstraint")
  static let removeFromSuperview = Name("removeFromSuperview")

  /// The properties and the call by which code undoes an action that a nib has connected.
  static let actionProperties = Set<Name>(
    words: "action leftBarButtonItem rightBarButtonItem leftBarButtonItems rightBarButtonItems")
  static let removeTarget = Name("removeTarget")

  /// Calls that can balance the extra retain of a legacy load.
  static let manualReleases: [Name] = ["release", "autorelease", "takeRetainedValue"]

  /// Calls that take their argument, a constraint, out of its view.
  static let detachingCalls: [Name] = ["deactivate", "removeConstraint", "removeConstraints"]

  /// Calls that put their argument, a view or a constraint, into a view.
  static let attachingCalls = Set<Name>(
    words: """
      activate addConstraint addConstraints addSubview insertSubview addArrangedSubview
      insertArrangedSubview
      """)

  /// Classes whose outlets and actions are all listed here, so any other must be the project's.
  static let fullyListedClasses = Set<Name>(
    words: """
      NSObject UIResponder UIView UIViewController UITableViewController UICollectionViewController
      UITableViewCell UICollectionViewCell UICollectionReusableView UITableViewHeaderFooterView
      UINavigationController UITabBarController UIPageViewController NSResponder NSView
      NSViewController NSWindowController NSTableCellView NSCollectionViewItem NSDocument
      WKInterfaceController
      """)

  /// The actions of the fully listed classes, by the first part of their selectors.
  static let inheritedActions = Set(
    """
    showWindow close dismissController dismissViewController print printDocument runPageLayout
    saveDocument saveDocumentAs saveDocumentTo revertDocumentToSaved duplicateDocument
    renameDocument moveDocument lockDocument unlockDocument browseDocumentVersions cut copy paste
    delete select selectAll cancelOperation becomeFirstResponder resignFirstResponder endEditing
    commitEditing discardEditing newWindowForTab showContextHelp removeFromSuperview
    """.words)

  /// The outlets of a framework's class, beyond those in `FrameworkOutlets`.
  ///
  /// For a class that is not fully listed, these are all the outlets that it might have.
  static func inheritedOutlets(of base: Name) -> [String] {
    let common = "menu touchBar nextResponder nextKeyView"
    let particular =
      switch base {
      case "NSDocument": "window"
      case "UITableViewController": "tableView refreshControl"
      case "UICollectionViewController": "collectionView"
      case "UITableViewCell", "UITableViewHeaderFooterView", "UICollectionViewCell":
        "contentView backgroundView textLabel detailTextLabel imageView"
      case _ where fullyListedClasses.contains(base): ""
      default:
        """
        view window delegate dataSource formatter initialFirstResponder gestureRecognizers target
        backgroundView accessoryView textField imageView content managedObjectContext
        """
      }
    return common.words + particular.words
  }

  /// Whether a storyboard has a name that Xcode's templates give to the one an app starts with.
  static func isMainStoryboard(_ name: String) -> Bool {
    ["Main", "MainStoryboard"].contains(name.prefix { !"_-~".contains($0) })
  }

  /// The outlets that tvOS adds to every view and view controller.
  static let tvOSOutlets = ["preferredFocusedView"]

  /// Owners that retain the top-level objects of the nib that they load.
  static let retainingOwners: [Name] = [
    "NSViewController", "NSWindowController", "NSDocument", "NSCollectionViewItem",
    "NSPreferencePane",
  ]
}
