import Testing

/// What popular libraries keep, when the project does not have their source.
@Suite struct LibraryTests {
  @Test func aSubscriptionThatIsNeverDisposedLastsAsLongAsItsSource() throws {
    try expectMarkedFindings(
      in: """
        class Screen: UIViewController {
          let button = UIButton(), names = PublishSubject<String>(), bag = DisposeBag()
          func a() { button.rx.tap.subscribe(onNext: { self.a() }) }  // expect closure-cycle probable
          func b() { _ = names.skip(1).subscribe(onNext: { _ in self.b() }) }  // expect closure-cycle probable
          func c() { button.reactive.controlEvents(.touchDown).observeValues { _ in self.c() } }  // expect closure-cycle probable
          func d() { names.map { self.title }.bind(to: label.rx.text).disposed(by: bag) }  // expect closure-cycle probable
          func e() { button.rx.tap.take(until: rx.deallocated).bind(onNext: { self.e() }) }  // expect closure-cycle probable
          func f() { button.rx.tap.bind { self.f() }.disposed(by: rx.disposeBag) }  // expect closure-cycle suspect
          func g() { button.rx.tap.take(1).subscribe(onNext: { self.g() }) }
          func h() { client.fetch().subscribe(onNext: { self.h() }) }
          func i() -> Disposable { button.rx.tap.subscribe(onNext: { self.a() }) }
        }
        """)
  }

  @Test func aStoredStreamKeepsItsOperatorsClosures() throws {
    try expectMarkedFindings(
      in: """
        class Model {
          lazy var a: Observable<String> = source.map { self.format($0) }  // expect closure-cycle probable
          lazy var b: AnyPublisher<Int, Never> = { source.filter { self.fits($0) }.eraseToAnyPublisher() }()  // expect closure-cycle probable
          lazy var c: [String] = source.map { self.format($0) }
        }
        """)
  }

  @Test func eurekaKeepsRowsAndTheirCallbacks() throws {
    try expectMarkedFindings(
      in: """
        class Settings: FormViewController {
          func a() { form +++ Section() <<< SwitchRow().onChange { _ in self.a() } }  // expect closure-cycle probable
          func b() { form +++ LabelRow { $0.onCellSelection { _, _ in self.b() } } }  // expect closure-cycle suspect
          func c() { form +++ LabelRow { $0.title = self.title }.onChange { [weak self] _ in self?.c() } }
        }
        """)
  }

  @Test func thenConfiguresItsReceiver() throws {
    try expectMarkedFindings(
      in: """
        class Part: NSObject { var onTap: (() -> Void)? }
        class Owner {
          var pending: Promise<Void>?
          lazy var part = Part().then { $0.onTap = { self.work() } }  // expect closure-cycle proved
          func work() { pending = Promise().then { self.work() } }
        }
        """)
  }

  @Test func objectiveCLibrariesKeepTheirBlocks() throws {
    try expectMarkedFindings(in: [
      "Screen.m": """
      @interface Screen : UIViewController
      @property UITableView *list;
      @property UIButton *button;
      @end
      @implementation Screen
      - (void)a { self.list.mj_header = [MJRefreshNormalHeader headerWithRefreshingBlock:^{ [self a]; }]; }  // expect closure-cycle probable
      - (void)b { [_button bk_addEventHandler:^(id sender) { [self b]; } forControlEvents:0]; }  // expect closure-cycle probable
      - (void)c { [RACObserve(self, title) subscribeNext:^(id x) { [self c]; }]; }  // expect closure-cycle probable
      - (void)d { RAC(_button, enabled) = [RACObserve(self, title) map:^(id x) { return self.view; }]; }  // expect closure-cycle probable
      - (void)e { [self.KVOController observe:_list keyPath:@"a" options:0 block:^{ [self e]; }]; }  // expect observer-retains-owner probable
      - (void)f {
        [[[center rac_addObserverForName:@"a" object:nil] takeUntil:self.rac_willDeallocSignal]
          subscribeNext:^(id x) { [self f]; }];  // expect observer-retains-owner probable
      }
      - (void)g { [[RACObserve(self, title) take:1] subscribeNext:^(id x) { [self g]; }]; }
      - (void)h { @weakify(self); [RACObserve(self, title) subscribeNext:^(id x) { @strongify(self); [self h]; }]; }
      @end
      """
    ])
  }

  @Test func aLibrarysControllerMayHaveAnyOutlet() throws {
    let outcome = try check([
      "Chat.swift": "class Chat: MessagesViewController {}",
      "Chat.xib": """
      <document type="com.apple.InterfaceBuilder3.CocoaTouch.XIB" targetRuntime="iOS.CocoaTouch">
      <objects><placeholder placeholderIdentifier="IBFilesOwner" id="-1" customClass="Chat">
      <connections><outlet property='inputBar' destination='v' id='c'/></connections>
      </placeholder><view id='v'/></objects></document>
      """,
    ])
    #expect(outcome.lines == [])
  }
}
