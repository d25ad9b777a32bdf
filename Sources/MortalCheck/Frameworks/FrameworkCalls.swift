/// What the calls of Apple's frameworks, and of RxSwift, retain. Any other call retains nothing.
enum FrameworkCalls {
  private typealias Row = FrameworkRow

  /// Of the rows for one call, the first that fits applies.
  static let rows: [FrameworkRow] = foundation + dispatch + streams + views + controls + web

  static let cancel = Name("cancel")
  /// Calls that end a subscription, a timer or other work, and so free its closures.
  static let cancellingCalls = Set<Name>(words: "cancel invalidate dispose")

  /// Every call that makes a framework or a collection let go of something.
  static let releasingCalls = Set(rows.flatMap(\.releasingCalls))
    .union(Language.removals)
    .union(cancellingCalls)
    .union([Streams.finishCall])

  /// The releasing calls that release their argument, and not their receiver.
  static let releasesOfArgument = Set<Name>(
    words: "removeObserver removeMonitor removeTimeObserver removeGestureRecognizer")

  /// The label of the argument that says whether a timer fires more than once.
  static let repeatsLabel = Name("repeats")

  /// Labels that, by convention, take a closure that is called after the function has returned.
  static let completionLabels: [Name] = ["completion", "completionHandler"]
  /// The row for a call that is not in the table, and has one of those labels.
  static let completion = FrameworkRow("a completion handler", keeps: "", by: .system(.laterCall))

  private static let foundation = [
    Row(
      "Timer.scheduledTimer", keeps: "target block userInfo", by: .system(.timer), needs: "repeats",
      until: "invalidate"),
    Row(
      "Timer", keeps: "target block userInfo", by: .system(.timer), needs: "repeats",
      until: "invalidate"),
    Row("add", keeps: "_", by: .receiver, needs: "forMode", as: "timers"),
    Row("CADisplayLink", keeps: "target", by: .system(.timer), until: "invalidate"),
    Row(
      "displayLink", keeps: "target", by: .system(.timer), needs: "selector", until: "invalidate"),
    Row(
      "addObserver", keeps: "using", by: .system(.observer), needs: "forName",
      until: "removeObserver"),
    Row(
      "NSEvent.addLocalMonitorForEvents", keeps: "handler", by: .system(.observer),
      until: "removeMonitor"),
    Row(
      "NSEvent.addGlobalMonitorForEvents", keeps: "handler", by: .system(.observer),
      until: "removeMonitor"),
    Row(
      "addPeriodicTimeObserver", keeps: "using", by: .receiver, needs: "forInterval",
      as: "time observers", until: "removeTimeObserver", rule: .observerRetainsOwner),
    Row(
      "observe", keeps: "changeHandler", by: .result, needs: "options", as: "changeHandler",
      rule: .observerRetainsOwner),
    Row(
      "NSObject.observe", keeps: "changeHandler", by: .result, as: "changeHandler",
      rule: .observerRetainsOwner),
    Row(
      "URLSession", keeps: "delegate", by: .system(.session), needs: "delegate",
      until: "invalidateAndCancel finishTasksAndInvalidate"),
    Row("dataTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Row("downloadTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Row("uploadTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Row("Task", keeps: "operation", by: .system(.task), until: "cancel"),
    Row("Task.detached", keeps: "operation", by: .system(.task), until: "cancel"),
  ]

  private static let dispatch = [
    Row("async", keeps: "execute", by: .system(.laterCall), until: "wait"),
    Row("asyncAfter", keeps: "execute", by: .system(.laterCall)),
    Row("notify", keeps: "execute", by: .system(.laterCall), needs: "queue"),
    Row("DispatchWorkItem", keeps: "block", by: .result, as: "block", until: "cancel"),
    Row(
      "DispatchSourceTimer.setEventHandler", keeps: "handler", by: .receiver, as: "event handler",
      until: "setEventHandler cancel", rule: .timerRetainsOwner),
    Row(
      "setEventHandler", keeps: "handler", by: .receiver, as: "event handler", until: "cancel"),
  ]

  private static let streams =
    [
      Row("sink", keeps: "receiveValue receiveCompletion", by: .subscription),
      Row("assign", keeps: "on", by: .subscription, needs: "to"),
      Row("store", keeps: "in", by: .argument),
      Row("AnyCancellable", keeps: "_", by: .result),
      Row("disposed", keeps: "by", by: .argument),
    ]
    + ["subscribe", "bind", "drive", "emit"].flatMap { call in
      [
        Row(call, keeps: "onNext onError onCompleted", by: .subscription, needs: "onNext"),
        Row(call, keeps: "onError onCompleted", by: .subscription, before: "disposed"),
      ]
    }

  private static let views =
    ["addSubview", "insertSubview", "addArrangedSubview", "insertArrangedSubview"].map {
      Row($0, keeps: "_", by: .receiver, as: "subviews", until: "removeFromSuperview")
    }
    + [
      Row(
        "UIStackView", keeps: "arrangedSubviews", by: .result, as: "subviews",
        until: "removeFromSuperview"),
      Row(
        "NSStackView", keeps: "views", by: .result, as: "subviews", until: "removeFromSuperview"),
      Row(
        "addGestureRecognizer", keeps: "_", by: .receiver, as: "gestureRecognizers",
        until: "removeGestureRecognizer"),
      Row(
        "UINavigationController", keeps: "rootViewController", by: .result, as: "viewControllers"),
      Row(
        "UITabBarController.setViewControllers", keeps: "_", by: .receiver, as: "viewControllers"),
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
    Row("UIDeferredMenuElement", keeps: "_", by: .result, as: "provider"),
    Row("UIDeferredMenuElement.uncached", keeps: "_", by: .result, as: "provider"),
    Row("UIBarButtonItem", keeps: "menu primaryAction customView", by: .result),
    Row("UIButton", keeps: "primaryAction", by: .result, as: "actions"),
    Row(
      "addAction", keeps: "_", by: .receiver, needs: "for", as: "actions", until: "removeAction"),
    Row("UIAlertAction", keeps: "handler", by: .result, as: "handler"),
    Row(
      "UIAlertController.addAction", keeps: "_", by: .receiver, as: "actions",
      doubt: "UIKit may drop an alert's handlers when it is dismissed"),
    Row(
      "UICollectionViewCompositionalLayout", keeps: "sectionProvider", by: .result,
      as: "sectionProvider"),
    Row(
      "UICollectionView", keeps: "collectionViewLayout", by: .result, as: "collectionViewLayout"),
    Row("UICollectionView.CellRegistration", keeps: "handler", by: .result, as: "handler"),
    Row(
      "registerForTraitChanges", keeps: "handler", by: .receiver, as: "trait handlers",
      until: "unregisterForTraitChanges"),
  ]

  private static let web =
    ["add", "addScriptMessageHandler"].map {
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
