/// How long a publisher or an asynchronous sequence goes on.
enum Flow {
  case unknown
  /// It is kept in a property or handed in, and so is most likely meant to last.
  case stored
  case endless
  case finite
}

/// What the names of Combine, RxSwift and the asynchronous sequences say about their streams.
enum Streams {
  /// Members and calls that give a stream with no end.
  static let endless = Set<Name>(
    words: """
      updates notifications publisher publish objectWillChange rx PassthroughSubject
      CurrentValueSubject PublishSubject BehaviorSubject PublishRelay BehaviorRelay
      """)

  /// Types, members and operators whose streams end by themselves.
  static let finite = Set<Name>(
    words: """
      first last prefix take takeUntil takeWhile timeout output Just Future Empty Fail Single
      lines bytes dataTaskPublisher TaskGroup ThrowingTaskGroup
      """)

  /// The calls by which an RxSwift subject ends.
  static let endings = Set<Name>(words: "onCompleted onError")

  /// Operators that pass a stream on, and keep the closures that they are given.
  static let operators = Set<Name>(
    words: """
      map tryMap compactMap flatMap filter removeDuplicates debounce throttle delay receive
      subscribe dropFirst drop combineLatest merge zip scan handleEvents share eraseToAnyPublisher
      switchToLatest replaceError replaceNil mapError catch autoconnect prepend values buffer
      withLatestFrom asObservable asDriver distinctUntilChanged skip observeOn flatMapLatest do
      """)

  /// Calls that go on as long as their first argument.
  static let combiners = Set<Name>(
    words: "CombineLatest CombineLatest3 CombineLatest4 Merge Merge3 Merge4")
}
