import Foundation
import TestSupport
import Testing

@testable import MortalCheck

@Suite struct ObjectiveCTests {
  private static let header = """
    typedef void (^Action)(void);
    @protocol PartDelegate <NSObject> @end
    @interface Part : NSObject
    @property (nonatomic, copy) Action onTap;
    @property (nonatomic, weak) id<PartDelegate> listener;
    @property (nonatomic, MY_WEAK) id other;
    + (instancetype)partWithAction:(Action)action;
    - (instancetype)initWithAction:(Action)action;
    - (void)addHandler:(void (^)(BOOL done))handler;
    - (void)run:(Action)action;
    @end
    """

  private static let implementation = """
    @implementation Part { NSMutableArray<Action> *_handlers; }
    + (instancetype)partWithAction:(Action)action { return [[self alloc] initWithAction:action]; }
    - (instancetype)initWithAction:(Action)action {
      if ((self = [super init])) { _onTap = [action copy]; _handlers = [NSMutableArray array]; }
      return self;
    }
    - (void)addHandler:(void (^)(BOOL))handler { [_handlers addObject:handler]; }
    - (void)run:(Action)action { if (action) action(); }
    @end
    """

  private func files(owner methods: String) -> [String: String] {
    let owner = """
      @interface Owner : UIViewController { int _count; Part *spare; NSTimer *_timer; }
      @property (nonatomic) Part *part;
      @property (nonatomic, copy) void (^done)(void);
      @end
      @implementation Owner
      \(methods)
      @end
      """
    return ["Part.h": Self.header, "Part.m": Self.implementation, "Owner.m": owner]
  }

  @Test(arguments: [
    "self.done = ^{ [self work]; };", "_done = ^{ _count += 1; };",
    "[self setDone:^{ self->_count = 0; }];",
    "self.part.onTap = ^{ [super work]; };",
    "[_part addHandler:^(BOOL done) { NSLog(@\"%@\", self); }];",
    "spare = [Part partWithAction:^{ [self work]; }];",
    "_part = [[Part alloc] initWithAction:^void { [self work]; }];",
    "Part *part = [Part new]; part.onTap = ^{ [part run:nil]; };",
    "__weak typeof(self) weakSelf = self; self.done = ^{ [weakSelf work]; _count = 1; };",
    "__block Owner *me = self; self.done = ^{ [me work]; };",
    "@weakify(self); self.done = ^{ [self work]; };",
    "@weakify(self); self.done = ^{ @strongify(self); _count = 1; };",
    "WS(weakSelf); [_part run:^{ Owner *strongSelf = weakSelf; strongSelf.done = ^{ [strongSelf work]; }; }];",
    "Action action = flag ? ^{ [self work]; } : nil; for (int i = 0; i < 2; i++) { self.done = action; }",
    "self.navigationItem.rightBarButtonItem = [[UIBarButtonItem alloc] initWithPrimaryAction:[UIAction actionWithHandler:^(UIAction *action) { [self work]; }]];",
  ])
  func aBlockKeepsItsOwner(code: String) throws {
    let findings = try check(files(owner: "- (void)start {\n\(code)\n}")).findings
    #expect(findings.map(\.rule) == [.closureCycle])
    #expect(findings.first?.site?.line == 7)
  }

  @Test(arguments: [
    "__weak typeof(self) weakSelf = self; self.done = ^{ [weakSelf work]; };",
    "typeof(self) __weak me = self; self.done = ^{ __strong typeof(self) it = me; it->_count = 1; };",
    "__unsafe_unretained Owner *me = self; self.done = ^{ [me work]; };",
    "@weakify(self)\nself.done = ^{ @strongify(self)\n[self work]; };",
    "MYWeakify(self); self.done = ^{ MYStrongifyAndReturnIfNil(self); self->_count = 1; };",
    "WEAK_SELF; self.done = ^{ STRONG_SELF; [self work]; };",
    "kWeakSelf(self); self.done = ^{ [weakself work]; };",
    "[self.part run:^{ [self work]; }];", "self.part.listener = self; self.part.other = self;",
    "dispatch_async(queue, ^{ [self work]; });",
    "self.done = ^{ NSLog(@\"self _count\"); done(); };",
    "self.done = ^{ [self work]; self.done = nil; };",
    "__block Owner *me = self; self.done = ^{ [me work]; me = nil; };",
    "Part *part = [Part new]; if (flag) { self.part = part; } else { part.onTap = ^{ [self work]; }; }",
    "\n#if 0\nself.done = ^{ [self work]; };\n#endif\n",
    "\n#if __has_feature(objc_arc)\n__weak id me = self;\n#else\n__block id me = self;\n#endif\nself.done = ^{ [me work]; };",
    "__block Owner *me = self; self.done = ^{ [me work]; }; [thing release];",
  ])
  func aHarmlessBlockIsNotReported(code: String) throws {
    let outcome = try check(files(owner: "- (void)start {\n\(code)\n}"))
    #expect(outcome.lines == [])
    #expect(outcome.summary.problems == [])
  }

  @Test func theAdviceIsInObjectiveC() throws {
    let outcome = try check(files(owner: "- (void)start { self.done = ^{ _count = 1; }; }"))
    let finding = try #require(outcome.findings.first)
    #expect(finding.message == "Owner.done holds a block that keeps its owner, Owner")
    #expect(
      finding.fix.text.hasPrefix("declare __weak typeof(self) weakSelf = self before the block"))
  }

  @Test(arguments: [
    ("", "probable"), ("- (void)dealloc { [_timer invalidate]; }", "probable"),
    ("- (void)stop { [_timer invalidate]; }\n- (void)dealloc { [self stop]; }", "probable"),
    ("- (void)tick { if (_count == 0) { [_timer invalidate]; } }", "suspect"),
    ("- (void)viewDidDisappear:(BOOL)animated { if (_timer) { [_timer invalidate]; } }", nil),
  ])
  func aTimerMustBeStoppedByCodeThatCanRun(methods: String, confidence: String?) throws {
    let start = """
      - (void)start {
        if (_timer) { [_timer invalidate]; }
        _timer = [NSTimer scheduledTimerWithTimeInterval:1 target:self selector:@selector(tick) userInfo:nil repeats:YES];
      }

      """
    let lines = try check(files(owner: start + methods)).lines
    #expect(lines == confidence.map { ["Owner.m:8 timer-retains-owner \($0)"] } ?? [])
  }

  @Test func everyRuleApplies() throws {
    try expectMarkedFindings(in: [
      "App.m": """
      @interface Child : NSObject
      @property (strong) id parent; // expect strong-back-reference probable
      @property (assign) id delegate;
      @end
      @interface Hub : NSObject @property NSMutableArray *blocks; @end
      @implementation Hub
      + (instancetype)shared { static Hub *hub; dispatch_once(&once, ^{ hub = [self new]; }); return hub; }
      @end
      @interface Screen : UITableViewController @property Child *child; @property dispatch_source_t source; @end
      @implementation Screen
      @synthesize child = mChild;
      - (void)a { mChild.parent = self; }
      - (void)b { self.child.delegate = self; } // expect unsafe-reference suspect
      - (void)c { [[NSNotificationCenter defaultCenter] addObserverForName:name object:nil queue:nil usingBlock:^(NSNotification *note) { [self c]; }]; } // expect observer-retains-owner probable
      - (void)d { [NSURLSession sessionWithConfiguration:plain delegate:self delegateQueue:nil]; } // expect session-retains-delegate probable
      - (void)e { [[CADisplayLink displayLinkWithTarget:self selector:@selector(e)] addToRunLoop:loop forMode:mode]; } // expect timer-retains-owner probable
      - (void)f { [Hub.shared.blocks addObject:^{ [self f]; }]; } // expect observer-retains-owner probable
      - (void)g { dispatch_after(soon, queue, ^{ [self g]; }); } // expect timer-retains-owner probable
      - (void)h { dispatch_source_set_event_handler(_source, ^{ [self h]; }); } // expect closure-cycle probable
      @end
      """
    ])
  }

  @Test func accessorsAreFollowed() throws {
    try expectMarkedFindings(
      in: files(
        owner: """
          - (Part *)part { if (!_part) { _part = [Part new]; } return _part; }
          - (void)setDone:(void (^)(void))done { spare.onTap = done; }
          - (void)a { self.part.onTap = ^{ [self a]; }; } // expect closure-cycle probable
          - (void)b { self.done = ^{ [self b]; }; } // expect closure-cycle probable
          """))
  }

  @Test func aGetterThatReturnsWhatItOverridesEnds() throws {
    let source = """
      class Base { var next: Base? }
      @objc class Middle: Base { var part: Base? { super.part } }
      """
    let subclass = """
      @interface Low : NSObject { Base *item; } @end
      @interface High : Low @property (readonly) Base *item; @end
      @implementation High
      - (Base *)item { return item; }
      - (void)work { [self.item work]; }
      @end
      """
    #expect(try check(["A.swift": source, "B.m": subclass]).lines == [])
  }

  @Test func cyclesCrossTheLanguages() throws {
    try expectMarkedFindings(in: [
      "Part.h": Self.header, "Part.m": Self.implementation,
      "Model.swift": """
      class Model: NSObject {
        var part = Part(), kept: (() -> Void)?
        @objc init(onChange: @escaping () -> Void) { kept = onChange }
        @objc func observe(handler: @escaping () -> Void) { kept = handler }
        func a() { part.add(handler: { _ in self.a() }) }  // expect closure-cycle probable
        func b() { part.addHandler { _ in self.b() } }  // expect closure-cycle probable
        func c() { part.run { self.c() } }
      }
      """,
      "Screen.m": """
      @interface Screen : NSObject @property Model *model; @end
      @implementation Screen
      - (void)a { _model = [[Model alloc] initWithOnChange:^{ [self a]; }]; } // expect closure-cycle probable
      - (void)b { [self.model observeWithHandler:^{ [self b]; }]; } // expect closure-cycle probable
      @end
      """,
    ])
  }

  @Test(arguments: [
    ("(", ")"), ("[", " a]"), ("^{", "}"), ("(id)", ""), ("a ? b : ", ""), ("if (a) b; else ", ""),
  ])
  func deepNestingIsNamed(before: String, after: String) throws {
    let deep = String(repeating: before, count: 3000) + "x" + String(repeating: after, count: 3000)
    let outcome = try check(files(owner: "- (void)start { \(deep); }"))
    #expect(outcome.summary.problems.map(\.reason) == ["it nests too deeply"])
  }

  /// Set `MORTAL_FUZZ_ROUNDS` for a long run.
  @Test func damagedSourceCrashesNothing() throws {
    let owner = """
      - (void)start:(BOOL)flag {
        @weakify(self); static Part *shared; __block id me = self;
        switch (_count) { case 1: return; default: break; }
        for (Part *part in @[spare, _part]) { part.onTap = ^{ @strongify(self); me = @{a: b}[c]; }; }
        if (!flag) _timer = [NSTimer timerWithTimeInterval:1 target:self repeats:YES]; else spare->x(1);
      }
      @synthesize done = _block;
      """
    let text = files(owner: owner).sorted { $0.key > $1.key }.map(\.value).joined(separator: "\n")
    let pieces = text.matches(of: /@?\w+|\s+|./).map { Array($0.output.utf8) }
    let extras = ["#if 0\n", "#else\n", "/*", "\"", "\\", "'", "\r", "\u{e9}"].map {
      Array($0.utf8)
    }
    let rounds =
      ProcessInfo.processInfo.environment["MORTAL_FUZZ_ROUNDS"].flatMap { Int($0) } ?? 150
    for seed in 0..<rounds {
      var random = SeededGenerator(seed: seed)
      var damaged = pieces
      for _ in 0...random.number(below: 30) {
        let index = random.number(below: damaged.count)
        let choices = random.number(below: 10) == 0 ? extras : pieces
        let piece = choices[random.number(below: choices.count)]
        damaged[index] = [[], piece, damaged[index] + piece][random.number(below: 3)]
      }
      let kept = random.number(below: 4) == 0 ? random.number(below: damaged.count) : damaged.count
      let facts = SourceReader.facts(of: Array(damaged.prefix(kept).joined()), kind: .objectiveC)
      let contents = ProjectContents(sources: [ParsedSource(path: "A.m", facts: facts)])
      let lines = Checker().judge(contents).findings.compactMap(\.finding.site?.line)
      #expect(lines.allSatisfy { $0 <= facts.header.lines }, "seed \(seed)")
    }
  }

  @Test func aBlockThatCallsItselfKeepsItself() throws {
    try expectMarkedFindings(in: [
      "Poller.m": """
      @implementation Poller
      - (void)start {
        __block void (^first)(void) = ^{ first(); };  // expect closure-cycle probable
        dispatch_block_t __block second = ^{ later(second); };  // expect closure-cycle probable
        __block void (^third)(void) = ^{ later(third); third = nil; };
      }
      @end
      """
    ])
  }

  @Test(arguments: [("[super dealloc];", 0), ("", 1)])
  func aCallOfDeallocShowsManualCounting(statement: String, findingCount: Int) throws {
    let source = """
      @interface Table : NSObject { id _handler; } @end
      @implementation Table
      - (void)start { _handler = self; }
      - (void)dealloc { \(statement) }
      @end
      """
    #expect(try check(["Table.m": source]).findings.count == findingCount)
  }
}
