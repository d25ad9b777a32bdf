/// The outlets that the classes of UIKit and AppKit have, and whether each keeps its object.
package enum FrameworkOutlets {
  private struct Row {
    let retains: Bool
    let outlets: [String]
    /// How the names of the classes that have these outlets end.
    let classes: [String]
    /// How those names begin, for outlets that only one framework has.
    var prefix = ""
  }

  private static let viewControllers = [
    "ViewController", "NavigationController", "TabBarController", "PageController",
    "HostingController", "CollectionViewItem",
  ]
  private static let views = [
    "View", "Window", "Button", "Label", "Field", "Control", "Slider", "Switch", "Stepper", "Bar",
    "Toolbar", "Box", "Matrix", "Picker", "Well", "Indicator", "Editor", "Browser", "Cell",
  ]
  private static let dataViews = [
    "TableView", "OutlineView", "CollectionView", "PickerView", "ComboBox", "ComboBoxCell",
    "PageViewController",
  ]
  private static let delegating = [
    "Application", "NSWindow", "Menu", "Toolbar", "Popover", "Drawer", "Bar", "Field", "TextView",
    "UIScrollView", "SplitView", "TabView", "NSStackView", "WebView", "MapView", "GLKView",
    "MTKView",
    "SCNView", "SKView", "Matrix", "Browser", "Editor", "PathControl", "NSDatePicker",
    "GestureRecognizer", "NavigationController", "TabBarController", "UISplitViewController",
    "PageController", "SearchDisplayController",
  ]

  private static let rows = [
    Row(
      retains: true, outlets: ["view"],
      classes: viewControllers + ["MenuItem", "ToolbarItem", "TabViewItem"]),
    Row(retains: true, outlets: ["searchDisplayController"], classes: viewControllers),
    Row(retains: true, outlets: ["window"], classes: ["WindowController"]),
    Row(retains: true, outlets: ["rootViewController"], classes: ["UIWindow"]),
    Row(retains: true, outlets: ["gestureRecognizers"], classes: views),
    Row(retains: true, outlets: ["menu", "formatter"], classes: views, prefix: "NS"),
    Row(retains: true, outlets: ["dockMenu", "mainMenu"], classes: ["Application"]),
    Row(
      retains: true, outlets: ["searchMenuTemplate"], classes: ["SearchField", "SearchFieldCell"]),
    Row(retains: true, outlets: ["contentViewController"], classes: ["Popover"]),
    Row(retains: true, outlets: ["contentView"], classes: ["Drawer"]),
    Row(retains: true, outlets: ["itemPrototype"], classes: ["NSCollectionView"]),
    Row(retains: true, outlets: ["splitView"], classes: ["NSSplitViewController"]),
    Row(retains: true, outlets: ["tabView"], classes: ["NSTabViewController"]),
    Row(retains: true, outlets: ["searchBar"], classes: ["SearchDisplayController"]),
    Row(
      retains: true, outlets: ["content"],
      classes: ["ObjectController", "ArrayController", "TreeController", "DictionaryController"]),
    Row(
      retains: true,
      outlets: [
        "backgroundView", "selectedBackgroundView", "accessoryView", "editingAccessoryView",
      ],
      classes: ["TableViewCell", "CollectionViewCell"]),
    Row(retains: false, outlets: ["delegate"], classes: dataViews + delegating),
    Row(retains: false, outlets: ["dataSource"], classes: dataViews),
    Row(
      retains: false, outlets: ["prefetchDataSource", "dragDelegate", "dropDelegate"],
      classes: ["UITableView", "UICollectionView"]),
    Row(retains: false, outlets: ["nextKeyView"], classes: views, prefix: "NS"),
    Row(retains: false, outlets: ["initialFirstResponder"], classes: ["Window", "TabViewItem"]),
    Row(retains: true, outlets: ["sourceItemView"], classes: viewControllers),
    Row(retains: false, outlets: ["parentWindow"], classes: ["Drawer"]),
    Row(
      retains: false, outlets: ["textField", "imageView"],
      classes: ["TableCellView", "CollectionViewItem"]),
    Row(
      retains: false,
      outlets: ["searchContentsController", "searchResultsDataSource", "searchResultsDelegate"],
      classes: ["SearchDisplayController"]),
    Row(
      retains: false,
      outlets: [
        "UIDelegate", "navigationDelegate", "downloadDelegate", "frameLoadDelegate",
        "policyDelegate", "resourceLoadDelegate",
      ],
      classes: ["WebView"]),
    Row(
      retains: false, outlets: ["notificationAlertLabel"],
      classes: ["NotificationInterfaceController"]),
    // A storyboard's compiler adds these two.
    Row(retains: true, outlets: ["storyboard"], classes: viewControllers + ["WindowController"]),
    Row(retains: false, outlets: ["viewController"], classes: ["SegueTemplate"]),
  ]

  private static let rowsByOutlet = Dictionary(
    rows.flatMap { row in row.outlets.map { ($0, [row]) } }, uniquingKeysWith: +)

  /// Whether the framework's outlet retains, or `nil` if the object's stock class has none such.
  package static func retains(_ outlet: String, of object: Nib.Object) -> Bool? {
    // A placeholder's class may be the framework's too, as when the application owns the nib.
    let names =
      object.role == .application
      ? ["NSApplication"] : [object.stockClass, frameworkClass(of: object)]
    return retains(outlet, ofClasses: names)
  }

  /// The same for any of some classes of the frameworks.
  package static func retains(_ outlet: String, ofClasses names: [String]) -> Bool? {
    rowsByOutlet[outlet]?.first { row in
      names.contains { name in
        name.hasPrefix(row.prefix) && row.classes.contains(where: name.hasSuffix)
      }
    }?.retains
  }

  /// Whether a class of the frameworks is a view, as far as its name tells.
  package static func isView(_ name: String) -> Bool { views.contains(where: name.hasSuffix) }

  package static func isViewController(_ name: String) -> Bool {
    viewControllers.contains(where: name.hasSuffix)
  }

  private static func frameworkClass(of object: Nib.Object) -> String {
    let known = [
      "UIApplication", "NSApplication", "UIViewController", "NSViewController",
      "NSWindowController",
    ]
    return known.contains(object.className) ? object.className : ""
  }
}

extension Nib {
  /// Whether a connection keeps its destinations, or `nil` if that is up to the app's own class.
  package func retains(_ connection: Connection) -> Bool? {
    connection.kind.isOutlet
      ? FrameworkOutlets.retains(connection.label, of: objects[connection.source])
      : connection.kind == .binding
  }
}
