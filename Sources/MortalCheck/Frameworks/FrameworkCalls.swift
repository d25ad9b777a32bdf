/// What the calls of Apple's frameworks and SwiftNIO retain.
enum FrameworkCalls {
  private typealias Row = FrameworkRow

  /// Of the rows for one call, the first that fits applies.
  static let rows: [FrameworkRow] = [
    LibraryCalls.rows, foundation, dispatch, combine, views, controls, animations, swiftUI, media,
    web, swiftNIO,
  ].flatMap(\.self)

  /// The call that puts a closure on a dispatch queue with no delay.
  static let enqueue = Name("async")
  static let cancel = Name("cancel")
  /// Calls that end a subscription, a timer or other work, and so free its closures.
  static let cancellingCalls = Set<Name>(words: "cancel forceCancel invalidate dispose")

  /// Every call that makes a framework or a collection let go of something.
  static let releasingCalls = Set(rows.flatMap(\.releasingCalls))
    .union(FrameworkField.all.flatMap(\.clearingCalls))
    .union(Language.removals)
    .union(cancellingCalls)
    .union([Streams.finishCall])

  /// The releasing calls that release their argument, and not their receiver.
  static let releasesOfArgument = Set<Name>(
    words: "removeObserver removeMonitor removeTimeObserver removeGestureRecognizer removeView")

  /// The label of the name that a web view's message handler is added under.
  static let handlerNameLabel = Name("name")
  /// That label, and the label of the name that a handler is removed by.
  static let handlerNameLabels: [Name] = [handlerNameLabel, "forName"]
  /// The call that removes the message handler of one name.
  static let removeNamedHandler = Name("removeScriptMessageHandler")

  /// The releasing calls by which a view or a controller leaves its holder.
  static let departures = Set<Name>(
    words: "removeFromSuperview removeFromParent removeFromParentViewController")

  /// The call that puts a timer or a display link on a run loop, and the label that marks it.
  static let scheduling: (call: Name, label: Name) = ("add", "forMode")
  /// With this label, that call is made on the display link, and not on the run loop.
  static let runLoopLabel = Name("to")

  /// The calls whose closures are known to return nothing.
  static let callsWithVoidClosures = Set(
    """
    Timer scheduledTimer scheduleRepeatedTask addObserver addPeriodicTimeObserver observe sink
    addBoundaryTimeObserver addGlobalMonitorForEvents async asyncAfter notify DispatchWorkItem
    setEventHandler setCancelHandler subscribe bind drive emit handleEvents UIAction UIAlertAction
    BlockOperation addExecutionBlock addAnimations addCompletion installTap CellRegistration
    SupplementaryRegistration registerForTraitChanges dataTask downloadTask uploadTask
    """.words)

  /// The label of the argument that says whether a timer fires more than once.
  static let repeatsLabel = Name("repeats")

  /// Labels that, by convention, take a closure that is called after the function has returned.
  static let completionLabels: [Name] = ["completion", "completionHandler"]
  /// The row for a call that is not in the table, and has one of those labels.
  static let completion = FrameworkRow("a completion handler", keeps: "", by: .system(.laterCall))

  /// How an `@Observable` object keeps the `onChange` closure of `withObservationTracking`.
  static let observation = FrameworkRow(
    "withObservationTracking", keeps: "onChange", by: .receiver, as: "observations",
    doubt: "the observed object releases the closure at its next change")

  /// SwiftNIO's context of a channel handler keeps that handler for as long as it lives.
  static let handlerContext = FrameworkRow(
    "ChannelHandlerContext", keeps: "", by: .receiver, as: "handler")

  /// Why a navigation controller's reference to a screen may end.
  static let popping = "the navigation controller releases the screen when the screen is popped"

  /// For a view controller's weak properties that lead to its container, how that keeps it.
  static let containers: [Name: FrameworkRow] = [
    "navigationController": Row(
      "UINavigationController", keeps: "", by: .receiver, as: "viewControllers",
      doubt: popping),
    "tabBarController": Row(
      "UITabBarController", keeps: "", by: .receiver, as: "viewControllers",
      doubt: "the tab bar controller may be meant to live as long as the app"),
  ]

  /// The token of a block observer holds the block, even after the observer has been removed.
  static let observerToken = FrameworkRow(
    "addObserver", keeps: "", by: .result, as: "block",
    doubt: "removing the observer may also make its token release the closure")

  /// How the source of a stream keeps a subscription that nothing can dispose of.
  static let undisposedSubscription = FrameworkRow(
    "a stream", keeps: "", by: .receiver, as: "subscriptions")

  /// How a stream holds the closures of its operators.
  static let streamOperators = FrameworkRow("an operator", keeps: "", by: .result, as: "operators")

  /// The function that gives an object a reference under a key, and its counterpart as a method.
  static let association = (function: "objc_setAssociatedObject", method: "setAssociatedObject")

  static func isRetaining(associationPolicy policy: String) -> Bool {
    ["_RETAIN", "_COPY"].contains { policy.firstRange(of: $0) != nil }
  }

  /// How a SwiftUI view keeps what one of its modifiers is given.
  static let viewModifier = FrameworkRow("a modifier", keeps: "", by: .result, as: "modifiers")
  static let keepingModifiers = Set<Name>(
    words: """
      environmentObject environment onAppear onDisappear onTapGesture onLongPressGesture onReceive
      onChange onSubmit onOpenURL refreshable task
      """)

  private static let foundation = [
    Row(
      "Timer.scheduledTimer", keeps: "target block userInfo", by: .system(.timer), needs: "repeats",
      until: "invalidate"),
    Row(
      "Timer", keeps: "target block userInfo", by: .system(.timer), needs: "repeats",
      until: "invalidate", quirks: .needsScheduling),
    Row("add", keeps: "_", by: .receiver, needs: "forMode", as: "timers"),
    Row(
      "CADisplayLink", keeps: "target", by: .system(.timer), until: "invalidate",
      quirks: .needsScheduling),
    Row(
      "displayLink", keeps: "target", by: .system(.timer), needs: "selector", until: "invalidate",
      quirks: .needsScheduling),
    Row(
      "addObserver", keeps: "using", by: .system(.observer), needs: "forName",
      until: "removeObserver", quirks: .tokenKeepsClosure),
    Row(
      "NSEvent.addLocalMonitorForEvents", keeps: "handler", by: .system(.observer),
      until: "removeMonitor"),
    Row(
      "NSEvent.addGlobalMonitorForEvents", keeps: "handler", by: .system(.observer),
      until: "removeMonitor"),
    Row(
      "observe", keeps: "changeHandler", by: .result, needs: "options", as: "changeHandler",
      rule: .observerRetainsOwner),
    Row(
      "NSObject.observe", keeps: "changeHandler", by: .result, as: "changeHandler",
      rule: .observerRetainsOwner),
    Row(
      "URLSession", keeps: "delegate", by: .system(.session), needs: "delegate",
      until: "invalidateAndCancel finishTasksAndInvalidate"),
    Row(
      association.method, keeps: "_", by: .receiver, as: "associated objects",
      doubt: "an associated object is released when its key is given another value"),
    Row("dataTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Row("downloadTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Row("uploadTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Row("Task", keeps: "operation", by: .system(.task), until: "cancel"),
    Row("Task.detached", keeps: "operation", by: .system(.task), until: "cancel"),
    Row("BlockOperation", keeps: "block", by: .result, as: "blocks", quirks: .outlivesCancelling),
    Row(
      "BlockOperation.addExecutionBlock", keeps: "_", by: .receiver, as: "blocks",
      quirks: .outlivesCancelling),
  ]

  private static let dispatch = [
    Row("async", keeps: "execute", by: .system(.laterCall), until: "wait"),
    Row("asyncAfter", keeps: "execute", by: .system(.laterCall)),
    Row("notify", keeps: "execute work", by: .system(.laterCall), needs: "queue"),
    Row(
      "DispatchWorkItem", keeps: "block", by: .result, as: "block", until: "cancel",
      quirks: .outlivesCancelling),
    Row(
      "DispatchSourceTimer.setEventHandler", keeps: "handler", by: .receiver, as: "event handler",
      until: "setEventHandler cancel", rule: .timerRetainsOwner),
    Row(
      "setEventHandler", keeps: "handler", by: .receiver, as: "event handler", until: "cancel"),
    Row(
      "setCancelHandler", keeps: "handler", by: .receiver, as: "cancel handler", until: "cancel"),
  ]

  private static let combine = [
    Row("sink", keeps: "receiveValue receiveCompletion", by: .subscription),
    Row("assign", keeps: "on", by: .subscription, needs: "to"),
    Row("store", keeps: "in", by: .argument),
    Row("AnyCancellable", keeps: "_", by: .result),
  ]

  private static let views =
    ["addSubview", "insertSubview"].map {
      Row($0, keeps: "_", by: .receiver, as: "subviews", until: "removeFromSuperview")
    }
    + ["addArrangedSubview", "insertArrangedSubview"].map {
      Row($0, keeps: "_", by: .receiver, as: "subviews", until: "removeFromSuperview removeView")
    }
    + [
      Row(
        "UIStackView", keeps: "arrangedSubviews", by: .result, as: "subviews",
        until: "removeFromSuperview"),
      Row(
        "NSStackView", keeps: "views", by: .result, as: "subviews",
        until: "removeFromSuperview removeView"),
      Row(
        "addGestureRecognizer", keeps: "_", by: .receiver, as: "gestureRecognizers",
        until: "removeGestureRecognizer"),
      Row(
        "UINavigationController", keeps: "rootViewController", by: .result, as: "viewControllers"),
      Row(
        "UITabBarController.setViewControllers", keeps: "_", by: .receiver, as: "viewControllers"),
      Row(
        "UINavigationController.setViewControllers", keeps: "_", by: .receiver,
        as: "viewControllers", doubt: popping),
      Row(
        "UIPageViewController.setViewControllers", keeps: "_", by: .receiver,
        as: "viewControllers", quirks: .runsTrailingClosure),
      Row(
        "UISearchController", keeps: "searchResultsController", by: .result,
        as: "searchResultsController"),
      Row(
        "UIPresentationController", keeps: "presentedViewController", by: .result,
        as: "presentedViewController"),
      Row("UIHostingController", keeps: "rootView", by: .result, as: "rootView"),
      Row("NSHostingController", keeps: "rootView", by: .result, as: "rootView"),
      Row("NSHostingView", keeps: "rootView", by: .result, as: "rootView"),
    ]
    + ["UIViewController", "NSViewController"].flatMap { type in
      ["addChild", "addChildViewController"].map {
        Row(
          "\(type).\($0)", keeps: "_", by: .receiver, as: "children",
          until: "removeFromParent removeFromParentViewController")
      }
    }
    + ["UITableView", "UICollectionView", "NSTableView", "NSCollectionView"].map {
      Row(
        "\($0)DiffableDataSource", keeps: "cellProvider itemProvider", by: .result,
        as: "cellProvider")
    }

  private static let controls = [
    Row("UIAction", keeps: "handler", by: .result, as: "handler"),
    Row("UIMenu", keeps: "children", by: .result, as: "children"),
    Row("UIDeferredMenuElement", keeps: "_ provider uncachedProvider", by: .result, as: "provider"),
    Row("UIDeferredMenuElement.uncached", keeps: "_", by: .result, as: "provider"),
    Row("UIBarButtonItem", keeps: "menu primaryAction customView", by: .result),
    Row("UIButton", keeps: "primaryAction", by: .result, as: "actions"),
    Row("UIButton", keeps: "configuration", by: .result, as: UnreadCode.argumentsName),
    Row("UIConfigurationTextAttributesTransformer", keeps: "_", by: .result, as: "transform"),
    Row("UIConfigurationColorTransformer", keeps: "_", by: .result, as: "transform"),
    Row("UIContextualAction", keeps: "handler", by: .result, as: UnreadCode.argumentsName),
    Row("UISwipeActionsConfiguration", keeps: "actions", by: .result, as: UnreadCode.argumentsName),
    Row(
      "UIAccessibilityCustomAction", keeps: "actionHandler", by: .result,
      as: UnreadCode.argumentsName),
    Row(
      "addAction", keeps: "_", by: .receiver, needs: "for", as: "actions", until: "removeAction"),
    Row("UIAlertAction", keeps: "handler", by: .result, as: "handler"),
    Row(
      "UIAlertController.addAction", keeps: "_", by: .receiver, as: "actions",
      doubt: "UIKit may release the handlers when the alert is dismissed"),
    Row(
      "UICollectionViewCompositionalLayout", keeps: "sectionProvider", by: .result,
      as: "sectionProvider"),
    Row(
      "UICollectionViewCompositionalLayout", keeps: "section", by: .result,
      as: UnreadCode.argumentsName),
    Row(
      "NSCollectionViewCompositionalLayout", keeps: "sectionProvider section", by: .result,
      as: UnreadCode.argumentsName),
    Row(
      "UICollectionView", keeps: "collectionViewLayout", by: .result, as: "collectionViewLayout"),
    Row(
      "UICollectionViewCompositionalLayout.list", keeps: "using", by: .result, as: "configuration"),
    Row(
      "UICollectionView.setCollectionViewLayout", keeps: "_", by: .receiver,
      as: "collectionViewLayout", quirks: .runsTrailingClosure),
    Row("UICollectionView.CellRegistration", keeps: "handler", by: .result, as: "handler"),
    Row("UICollectionView.SupplementaryRegistration", keeps: "handler", by: .result, as: "handler"),
    Row("UIRefreshControl", keeps: "primaryAction", by: .result, as: "actions"),
    Row("UISwitch", keeps: "primaryAction", by: .result, as: "actions"),
    Row("UISegmentedControl", keeps: "actions", by: .result, as: "actions"),
    Row(
      "NSMenu.addItem", keeps: "_", by: .receiver, as: "items", until: "removeItem removeAllItems"),
    Row(
      "registerForTraitChanges", keeps: "handler", by: .receiver, as: "trait handlers",
      until: "unregisterForTraitChanges"),
  ]

  /// An animator lets go of its closures when it has run.
  private static let animatorEndings = "startAnimation continueAnimation stopAnimation"

  private static let animations = [
    Row(
      "UIViewPropertyAnimator", keeps: "animations", by: .result, as: "animations",
      until: animatorEndings),
    Row(
      "UIViewPropertyAnimator.addAnimations", keeps: "_", by: .receiver, as: "animations",
      until: animatorEndings),
    Row(
      "UIViewPropertyAnimator.addCompletion", keeps: "_", by: .receiver, as: "completions",
      until: animatorEndings),
    Row(
      "CALayer.add", keeps: "_", by: .receiver, needs: "forKey", as: "animations",
      until: "removeAnimation removeAllAnimations",
      doubt: "a layer releases an animation that ends, unless isRemovedOnCompletion is false"),
    Row(
      "CALayer.addSublayer", keeps: "_", by: .receiver, as: "sublayers",
      until: "removeFromSuperlayer"),
  ]

  private static let swiftUI = [
    Row("Binding", keeps: "get set", by: .result, needs: "set", as: "accessors"),
    Row(
      "Button", keeps: "action", by: .result, needs: "action", as: "action",
      quirks: .runsTrailingClosure),
    Row("AnyView", keeps: "_", by: .result, as: "view"),
  ]

  private static let media = [
    Row(
      "addPeriodicTimeObserver", keeps: "using", by: .receiver, needs: "forInterval",
      as: "time observers", until: "removeTimeObserver", rule: .observerRetainsOwner),
    Row(
      "addBoundaryTimeObserver", keeps: "using", by: .receiver, needs: "forTimes",
      as: "time observers", until: "removeTimeObserver", rule: .observerRetainsOwner),
    Row(
      "installTap", keeps: "block", by: .receiver, needs: "bufferSize", as: "tap",
      until: "removeTap"),
  ]

  private static let swiftNIO = ["scheduleRepeatedTask", "scheduleRepeatedAsyncTask"].map {
    Row($0, keeps: "_", by: .system(.timer), needs: "initialDelay", until: "cancel")
  }

  private static let web =
    ["add", "addScriptMessageHandler", "addScriptMessageHandlerWithReply"].map {
      Row(
        "WKUserContentController.\($0)", keeps: "_", by: .receiver, needs: "name",
        as: "message handlers",
        until: "removeScriptMessageHandler removeAllScriptMessageHandlers",
        rule: .observerRetainsOwner)
    }
    + [
      Row("WKWebView", keeps: "configuration", by: .result, as: "configuration"),
      Row("setURLSchemeHandler", keeps: "_", by: .receiver, as: "scheme handlers"),
    ]
}
