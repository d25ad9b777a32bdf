/// The calls of UIKit and AppKit that load nibs, and that move what outlets refer to.
enum NibCalls {
  /// The Mac's calls from before OS X 10.8, each with the labels that it may have.
  static let legacyLoads: [Name: [[Name]]] = [
    "loadNibNamed": [[.none, "owner"]],
    "loadNibFile": [
      [.none, "externalNameTable", "withZone"], [.none, "externalNameTable", "with"],
    ],
    "instantiateNibWithOwner": [[.none, "topLevelObjects"]],
    "instantiateNibWithExternalNameTable": [[.none]],
    "instantiateNib": [["withOwner", "topLevelObjects"], ["withExternalNameTable"]],
  ]

  /// The later calls of both platforms, which leave it to the caller to keep the objects.
  static let modernLoads = Set<Name>(words: "loadNibNamed instantiate")

  /// Calls that can balance the extra retain of the legacy ones.
  static let releases = Set<Name>(words: "release autorelease takeRetainedValue")

  /// What a call does to a view or a constraint that it is given.
  static let effects = Dictionary(
    uniqueKeysWithValues: "deactivate removeConstraint removeConstraints".words.map {
      (Name($0), Usage.OutletUse.Kind.takenOut)
    }
      + """
      activate addConstraint addConstraints addSubview insertSubview addArrangedSubview
      insertArrangedSubview
      """.words.map { (Name($0), .putBack) })

  /// Classes whose actions are few enough to list, so that any other must be the project's.
  static let plainBases = Set<Name>(
    words: """
      NSObject UIResponder UIView UIViewController UITableViewController UICollectionViewController
      UITableViewCell UICollectionViewCell UICollectionReusableView UITableViewHeaderFooterView
      UINavigationController UITabBarController UIPageViewController NSResponder NSView
      NSViewController NSWindowController NSTableCellView NSCollectionViewItem NSDocument
      WKInterfaceController
      """)

  /// The actions that those have, by the first part of their selectors.
  static let inheritedActions = Set(
    """
    showWindow close dismissController dismissViewController print printDocument runPageLayout
    saveDocument saveDocumentAs saveDocumentTo revertDocumentToSaved duplicateDocument
    renameDocument moveDocument lockDocument unlockDocument browseDocumentVersions cut copy paste
    delete select selectAll cancelOperation becomeFirstResponder resignFirstResponder endEditing
    commitEditing discardEditing newWindowForTab showContextHelp removeFromSuperview
    """.words)

  /// Outlets that the nib module's table lacks: those of each plain base, and those that any other
  /// class of a framework may have.
  static func inheritedOutlets(of base: Name) -> [String] {
    let common = "menu touchBar nextResponder nextKeyView "
    let others =
      switch base {
      case "NSDocument": "window"
      case "UITableViewController": "tableView refreshControl"
      case "UICollectionViewController": "collectionView"
      case "UITableViewCell", "UITableViewHeaderFooterView", "UICollectionViewCell":
        "contentView backgroundView textLabel detailTextLabel imageView"
      case _ where plainBases.contains(base): ""
      default:
        """
        view window delegate dataSource formatter initialFirstResponder gestureRecognizers target
        backgroundView accessoryView textField imageView content managedObjectContext
        """
      }
    return (common + others).words
  }

  /// Owners that keep the top-level objects of the nib that they load.
  static let keepingOwners: [Name] = [
    "NSViewController", "NSWindowController", "NSDocument", "NSCollectionViewItem",
    "NSPreferencePane",
  ]
}
