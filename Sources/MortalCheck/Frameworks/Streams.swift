/// What the names of Combine, asynchronous sequences and reactive libraries say about streams.
enum Streams {
  /// Types, members and calls that give a stream with no end.
  static let endless = Set<Name>(
    words: """
      updates notifications publisher publish objectWillChange rx PassthroughSubject
      CurrentValueSubject PublishSubject BehaviorSubject PublishRelay BehaviorRelay reactive
      MutableProperty rac_valuesForKeyPath rac_valuesAndChangesForKeyPath rac_textSignal
      rac_signalForControlEvents rac_signalForSelector rac_gestureSignal rac_addObserverForName
      """)

  /// Members whose own members are all streams with no end, as in `button.rx.tap`.
  static let namespaces: [Name] = ["rx", "reactive"]

  /// Calls that give a stream of notifications. The notification centre keeps its subscriptions.
  static let notifications: [Name] = ["rac_addObserverForName", "notification"]

  /// Members that signal the death of their object.
  ///
  /// A stream that runs until `self` dies never ends if its subscription holds `self`.
  static let deathSignals = Set<Name>(
    words: "rac_willDeallocSignal deallocated deallocating lifetime")

  /// Types, members and operators whose streams end by themselves.
  static let finite = Set<Name>(
    words: """
      first last prefix take takeUntil takeWhile timeout output Just Future Empty Fail Single
      lines bytes dataTaskPublisher TaskGroup ThrowingTaskGroup
      """)

  /// Streams that go on until their continuation is told to finish.
  static let fedByContinuation: [Name] = ["AsyncStream"]
  static let continuationType = Name("Continuation")
  static let finishCall = Name("finish")

  /// Operators that pass a stream on, and retain the closures that they are given.
  static let operators = Set<Name>(
    words: """
      map tryMap compactMap flatMap filter removeDuplicates debounce throttle delay receive
      subscribe dropFirst drop combineLatest merge zip scan handleEvents share eraseToAnyPublisher
      switchToLatest replaceError replaceNil mapError catch autoconnect prepend values buffer
      withLatestFrom asObservable asDriver distinctUntilChanged skip observeOn flatMapLatest do
      observe subscribeOn startWith withUnretained asSignal flatMapFirst catchError retry debug
      orEmpty changed filterNil unwrap skipNil skipRepeats signal producer flattenMap doNext ignore
      deliverOn deliverOnMainThread
      """)

  /// Publishers that go on as long as their first argument.
  static let combiners = Set<Name>(
    words: "CombineLatest CombineLatest3 CombineLatest4 Merge Merge3 Merge4")

  /// The types of streams, and the protocols whose extensions can add a method to a stream.
  static let publisherTypes = Set<Name>(
    words: """
      Publisher AnyPublisher Subject PassthroughSubject CurrentValueSubject ObservableType
      Observable ObservableConvertibleType SharedSequence SharedSequenceConvertibleType Driver
      PrimitiveSequence PrimitiveSequenceType InfallibleType ControlEvent ControlProperty Signal
      SignalProducer RACSignal
      """)
  /// The types whose extensions can add a method to a subscription.
  static let subscriptionTypes = Set<Name>(words: "Cancellable AnyCancellable Disposable")

  /// Containers of subscriptions that have no method to empty them. Code empties a property of such
  /// a type by giving it a new instance.
  static let bags: [Name] = ["DisposeBag"]

  /// Whether a call ends the subject that it is made on.
  static func endsSubject(_ call: Name, firstLabel: Name?) -> Bool {
    if call == send { return firstLabel == "completion" }
    return rxEndings.contains(call)
  }

  private static let send = Name("send")
  private static let rxEndings: [Name] = ["onCompleted", "onError"]
}
