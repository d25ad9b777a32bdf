/// What the calls of popular libraries retain, for projects that do not include their source.
///
/// Each row follows the library's own source. If the project has that source, the source is used.
enum LibraryCalls {
  private typealias Row = FrameworkRow

  static let rows: [FrameworkRow] = [
    rxSwift, reactiveObjC, reactiveSwift, eureka, refreshControls, blocksKit, kvoController,
  ].flatMap(\.self)

  /// Eureka's operators, which add the right operand to the left one and return the left one.
  static let appendingOperators: Set = ["+++", "<<<"]

  /// Methods that run a closure on a new object and return that object, as in the Then library.
  static let configuringMethods = Set<Name>(words: "then with apply also")
  /// Types whose `then` chains another step of work, and does not configure the receiver.
  static let promises = Set<Name>(words: "Promise Guarantee Future")

  /// The calls that put a subscription of RxSwift in a bag.
  private static let bagCalls: [Name] = ["disposed", "addDisposableTo"]

  private static let rxSwift =
    [
      Row("disposed", keeps: "by", by: .argument),
      Row("addDisposableTo", keeps: "_", by: .argument),
      Row("bindNext", keeps: "_", by: .subscription, quirks: .lastsUntilDisposed),
      Row("bindTo", keeps: "", by: .subscription, before: bagCalls),
    ]
    + ["subscribe", "bind", "drive", "emit"].flatMap { call in
      [
        Row(
          call, keeps: "onNext onError onCompleted onDisposed", by: .subscription, needs: "onNext",
          quirks: .lastsUntilDisposed),
        Row(call, keeps: "onError onCompleted onDisposed", by: .subscription, before: bagCalls),
      ]
    }

  private static let reactiveObjC =
    ["subscribeNext", "subscribeError", "subscribeCompleted"].map {
      Row($0, keeps: "_ error completed", by: .subscription, quirks: .lastsUntilDisposed)
    }
    + [
      // The `RAC(…) = signal` macro sends this message to the signal.
      Row(
        "setKeyPath", keeps: "", by: .subscription, needs: "onObject", quirks: .lastsUntilDisposed),
      Row("RACCommand", keeps: "signalBlock", by: .result, as: "signalBlock"),
    ]

  private static let reactiveSwift =
    ["observeValues", "observeResult", "startWithValues", "startWithResult"].map {
      Row($0, keeps: "_", by: .subscription, quirks: .lastsUntilDisposed)
    }

  private static let eureka =
    ["Form.+++", "Form.<<<", "Section.+++", "Section.<<<"].map {
      Row($0, keeps: "_", by: .receiver, as: "rows", quirks: .returnsReceiver)
    }
      + """
      onChange cellSetup cellUpdate onCellSelection onCellHighlightChanged onRowValidationChanged
      onPresent
      """.words.map {
      Row("BaseRow.\($0)", keeps: "_", by: .receiver, as: "callbacks", quirks: .returnsReceiver)
    }

  /// MJRefresh.
  private static let refreshControls = ["header", "footer", "trailer"].map {
    Row("\($0)WithRefreshingBlock", keeps: "_", by: .result, as: "refreshingBlock")
  }

  private static let blocksKit =
    [
      Row(
        "bk_addEventHandler", keeps: "_", by: .receiver, as: "event handlers",
        until: "bk_removeEventHandlersForControlEvents")
    ]
    + ["bk_whenTapped", "bk_whenDoubleTapped"].map {
      Row($0, keeps: "_", by: .receiver, as: "gestureRecognizers")
    }
    + ["bk_recognizerWithHandler", "bk_initWithHandler"].map {
      Row($0, keeps: "_", by: .result, as: "handler")
    }
    + ["bk_initWithTitle", "bk_initWithImage", "bk_initWithBarButtonSystemItem"].map {
      Row($0, keeps: "handler", by: .result, as: "handler")
    }
    + ["bk_scheduledTimerWithTimeInterval", "bk_scheduleTimerWithTimeInterval"].map {
      Row($0, keeps: "block using", by: .system(.timer), needs: "repeats", until: "invalidate")
    }

  private static let kvoController = [
    Row(
      "FBKVOController.observe", keeps: "block", by: .receiver, as: "observations",
      until: "unobserve unobserveAll", rule: .observerRetainsOwner)
  ]
}
