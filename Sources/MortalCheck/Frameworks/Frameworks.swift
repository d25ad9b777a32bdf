/// What the calls of Apple's frameworks, and of RxSwift, keep. Any other call keeps nothing.
enum Frameworks {
  static let rows = foundation + dispatch + streams + views + controls + web + [completion]

  /// Every call that makes a framework let go of something.
  static let releasingCalls = Set(rows.flatMap(\.releasedBy)).union(Language.removals)
    .union(["cancel", "invalidate", "dispose", "finish"])

  /// Those among them that release their argument, and not their receiver.
  static let releasesOfArgument = Set<Name>(
    words: "removeObserver removeMonitor removeTimeObserver removeGestureRecognizer")

  /// Labels that, by convention, take a closure which is called after the function has returned.
  static let completionLabels = Set<Name>(words: "completion completionHandler")
  private static let completion = Keeping(
    "a completion handler", keeps: "", by: .system(.laterCall))

  private static let foundation = [
    Keeping(
      "Timer.scheduledTimer", keeps: "target block userInfo", by: .system(.timer), needs: "repeats",
      until: "invalidate"),
    Keeping(
      "Timer", keeps: "target block userInfo", by: .system(.timer), needs: "repeats",
      until: "invalidate"),
    Keeping("add", keeps: "_", by: .receiver, needs: "forMode", as: "timers"),
    Keeping("CADisplayLink", keeps: "target", by: .system(.timer), until: "invalidate"),
    Keeping(
      "displayLink", keeps: "target", by: .system(.timer), needs: "selector", until: "invalidate"),
    Keeping(
      "addObserver", keeps: "using", by: .system(.observer), needs: "forName",
      until: "removeObserver"),
    Keeping(
      "NSEvent.addLocalMonitorForEvents", keeps: "handler", by: .system(.observer),
      until: "removeMonitor"),
    Keeping(
      "NSEvent.addGlobalMonitorForEvents", keeps: "handler", by: .system(.observer),
      until: "removeMonitor"),
    Keeping(
      "addPeriodicTimeObserver", keeps: "using", by: .receiver, needs: "forInterval",
      as: "time observers", until: "removeTimeObserver", rule: .observerRetainsOwner),
    Keeping(
      "observe", keeps: "changeHandler", by: .result, needs: "options", as: "changeHandler",
      rule: .observerRetainsOwner),
    Keeping(
      "NSObject.observe", keeps: "changeHandler", by: .result, as: "changeHandler",
      rule: .observerRetainsOwner),
    Keeping(
      "URLSession", keeps: "delegate", by: .system(.session), needs: "delegate",
      until: "invalidateAndCancel finishTasksAndInvalidate"),
    Keeping("dataTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Keeping("downloadTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Keeping("uploadTask", keeps: "completionHandler", by: .system(.laterCall), until: "cancel"),
    Keeping("Task", keeps: "operation", by: .system(.task), until: "cancel"),
    Keeping("Task.detached", keeps: "operation", by: .system(.task), until: "cancel"),
  ]

  private static let dispatch = [
    Keeping("async", keeps: "execute", by: .system(.laterCall), until: "wait"),
    Keeping("asyncAfter", keeps: "execute", by: .system(.laterCall)),
    Keeping("notify", keeps: "execute", by: .system(.laterCall), needs: "queue"),
    Keeping("DispatchWorkItem", keeps: "block", by: .result, as: "block", until: "cancel"),
    Keeping(
      "DispatchSourceTimer.setEventHandler", keeps: "handler", by: .receiver, as: "event handler",
      until: "setEventHandler cancel", rule: .timerRetainsOwner),
    Keeping(
      "setEventHandler", keeps: "handler", by: .receiver, as: "event handler", until: "cancel"),
  ]

  private static let streams =
    [
      Keeping("sink", keeps: "receiveValue receiveCompletion", by: .subscription),
      Keeping("assign", keeps: "on", by: .subscription, needs: "to"),
      Keeping("store", keeps: "in", by: .argument),
      Keeping("AnyCancellable", keeps: "_", by: .result),
      Keeping("disposed", keeps: "by", by: .argument),
    ]
    + ["subscribe", "bind", "drive", "emit"].flatMap { call in
      [
        Keeping(call, keeps: "onNext onError onCompleted", by: .subscription, needs: "onNext"),
        Keeping(call, keeps: "onError onCompleted", by: .subscription, before: "disposed"),
      ]
    }

  private static let views =
    ["addSubview", "insertSubview", "addArrangedSubview", "insertArrangedSubview"].map {
      Keeping($0, keeps: "_", by: .receiver, as: "subviews", until: "removeFromSuperview")
    }
    + [
      Keeping(
        "UIStackView", keeps: "arrangedSubviews", by: .result, as: "subviews",
        until: "removeFromSuperview"),
      Keeping(
        "NSStackView", keeps: "views", by: .result, as: "subviews", until: "removeFromSuperview"),
      Keeping(
        "addGestureRecognizer", keeps: "_", by: .receiver, as: "gestureRecognizers",
        until: "removeGestureRecognizer"),
      Keeping(
        "UINavigationController", keeps: "rootViewController", by: .result, as: "viewControllers"),
      Keeping(
        "UITabBarController.setViewControllers", keeps: "_", by: .receiver, as: "viewControllers"),
      Keeping("UIHostingController", keeps: "rootView", by: .result, as: "rootView"),
      Keeping("NSHostingController", keeps: "rootView", by: .result, as: "rootView"),
      Keeping("NSHostingView", keeps: "rootView", by: .result, as: "rootView"),
    ]
    + ["UIViewController", "NSViewController"].flatMap { type in
      ["addChild", "addChildViewController"].map {
        Keeping(
          "\(type).\($0)", keeps: "_", by: .receiver, as: "children",
          until: "removeFromParent removeFromParentViewController")
      }
    }
    + ["UITableView", "UICollectionView", "NSTableView", "NSCollectionView"].map {
      Keeping(
        "\($0)DiffableDataSource", keeps: "cellProvider itemProvider", by: .result,
        as: "cellProvider")
    }

  private static let controls = [
    Keeping("UIAction", keeps: "handler", by: .result, as: "handler"),
    Keeping("UIMenu", keeps: "children", by: .result, as: "children"),
    Keeping("UIDeferredMenuElement", keeps: "_", by: .result, as: "provider"),
    Keeping("UIDeferredMenuElement.uncached", keeps: "_", by: .result, as: "provider"),
    Keeping("UIBarButtonItem", keeps: "menu primaryAction customView", by: .result),
    Keeping("UIButton", keeps: "primaryAction", by: .result, as: "actions"),
    Keeping(
      "addAction", keeps: "_", by: .receiver, needs: "for", as: "actions", until: "removeAction"),
    Keeping("UIAlertAction", keeps: "handler", by: .result, as: "handler"),
    Keeping(
      "UIAlertController.addAction", keeps: "_", by: .receiver, as: "actions",
      doubt: "UIKit may drop an alert's handlers when it is dismissed"),
    Keeping(
      "UICollectionViewCompositionalLayout", keeps: "sectionProvider", by: .result,
      as: "sectionProvider"),
    Keeping(
      "UICollectionView", keeps: "collectionViewLayout", by: .result, as: "collectionViewLayout"),
    Keeping("UICollectionView.CellRegistration", keeps: "handler", by: .result, as: "handler"),
    Keeping(
      "registerForTraitChanges", keeps: "handler", by: .receiver, as: "trait handlers",
      until: "unregisterForTraitChanges"),
  ]

  private static let web =
    ["add", "addScriptMessageHandler"].map {
      Keeping(
        "WKUserContentController.\($0)", keeps: "_", by: .receiver, needs: "name",
        as: "message handlers",
        until: "removeScriptMessageHandler removeAllScriptMessageHandlers",
        rule: .observerRetainsOwner)
    }
    + [
      Keeping("WKWebView", keeps: "configuration", by: .result, as: "configuration"),
      Keeping("setURLSchemeHandler", keeps: "_", by: .receiver, as: "scheme handlers"),
    ]
}
