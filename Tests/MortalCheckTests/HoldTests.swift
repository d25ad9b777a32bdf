import Testing

/// The rules about what timers, observers, tasks and sessions keep, and about unowned references.
@Suite struct HoldTests {
  @Test func timersMustBeStoppedByCodeThatCanRun() throws {
    try expectMarkedFindings(
      in: """
        class Restarted {
          var timer: Timer?
          func start() {
            if let timer { timer.invalidate() }
            timer = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true)  // expect timer-retains-owner probable
          }
        }
        class Toggled {
          var timer: Timer?
          func set(_ isOn: Bool) {
            timer?.invalidate()
            guard isOn else { return }
            timer = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true)  // expect timer-retains-owner suspect
          }
        }
        class Two {
          var first, second: CADisplayLink?
          func start() {
            first = CADisplayLink(target: self, selector: #selector(start))
            second = CADisplayLink(target: self, selector: #selector(start))  // expect timer-retains-owner probable
          }
          func stop() { first?.invalidate() }
        }
        class Removed {
          var link: CADisplayLink?
          func start() { link = CADisplayLink(target: self, selector: #selector(start)) }
          func stop() { link?.remove(from: .main, forMode: .common); link = nil }
        }
        class Added {
          func start() {
            let timer = Timer(timeInterval: 1, repeats: true) { _ in self.start() }  // expect timer-retains-owner probable
            RunLoop.main.add(timer, forMode: .common)
          }
        }
        class Harmless {
          func a() { Timer.scheduledTimer(timeInterval: 1, target: self, repeats: false) }
          func b() { Timer.scheduledTimer(timeInterval: 1, target: Proxy(self), repeats: true) }
          func c() { Timer.scheduledTimer(withTimeInterval: 1, repeats: true) { self.a(); $0.invalidate() } }
        }
        class Proxy { weak var target: AnyObject?; init(_ target: AnyObject) { self.target = target } }
        class Source {
          let timer = DispatchSource.makeTimerSource()
          func start() { timer.setEventHandler { self.start() } }  // expect timer-retains-owner probable
          deinit { timer.cancel() }
        }
        """)
  }

  @Test(arguments: [
    ("", true), ("deinit { timer?.invalidate() }", true),
    ("func stop() { timer?.invalidate() }", false),
  ])
  func aProtocolsExtensionMayStartATimer(member: String, isReported: Bool) throws {
    let source = """
      protocol Polling: AnyObject { var timer: Timer? { get set }; func poll() }
      extension Polling {
        func start() { timer = Timer.scheduledTimer(withTimeInterval: 1, repeats: true) { _ in self.poll() } }
      }
      class First: Polling { var timer: Timer?; func poll() {} }
      class Second: Polling { var timer: Timer?; func poll() {}; \(member) }
      """
    let expected = isReported ? ["A.swift:3 timer-retains-owner probable"] : []
    #expect(try check(["A.swift": source]).lines == expected)
  }

  @Test func anOwnersDeinitMayStopWhatItOwns() throws {
    try expectMarkedFindings(
      in: """
        class Poller {
          var timer: Timer?
          func start() { timer = Timer.scheduledTimer(timeInterval: 1, target: self, repeats: true) }
          func stop() { timer?.invalidate() }
        }
        class Screen { let poller = Poller(); deinit { poller.stop() } }
        """)
  }

  @Test func observersAreFollowedThroughHelpers() throws {
    try expectMarkedFindings(
      in: """
        func watch(_ block: @escaping (Notification) -> Void) {
          NotificationCenter.default.addObserver(forName: name, object: nil, queue: nil, using: block)
        }
        class Leaky {
          func start() { watch { _ in self.start() } }  // expect observer-retains-owner probable
          func stop() { NotificationCenter.default.removeObserver(self) }
        }
        class Tidy {
          var tokens: [NSObjectProtocol] = []
          func start() { tokens.append(center.addObserver(forName: name) { _ in self.start() }) }
          func stop() { for token in tokens { center.removeObserver(token) }; tokens = [] }
        }
        class Page: UIViewController {
          var web: WKWebView?
          func load() {
            let configuration = WKWebViewConfiguration()
            configuration.userContentController.add(self, name: "page")  // expect observer-retains-owner probable
            web = WKWebView(frame: .zero, configuration: configuration)
          }
        }
        """)
  }

  @Test func onlyEndlessTasksHoldTheirOwners() throws {
    try expectMarkedFindings(
      in: """
        class Listener {
          let events: AsyncStream<Int>
          var task: Task<Void, Never>?
          func work() {}
          func loop() async { while true { await pause() } }
          func a() { Task { for await _ in events { work() } } }  // expect task-retains-owner probable
          func b() { Task { [weak self] in await self?.loop() } }  // expect task-retains-owner probable
          func c() { Task { for await _ in fetch() { work() } } }  // expect task-retains-owner suspect
          func d() { Task { [weak self, events] in for await _ in events { self?.work() } } }  // expect task-retains-owner suspect
          func e() { Task { for await event in events { if event > 0 { break }; work() } } }
          func f() { Task { for try await _ in url.lines { work() } } }
          func g() { Task { await pause(); work() } }
          func h() { task = Task { await loop() } }
          func stop() { task?.cancel() }
        }
        class Finished {
          let events: AsyncStream<Int>
          let feeder: AsyncStream<Int>.Continuation
          func start() { Task { for await _ in events { start() } } }
          func stop() { feeder.finish() }
        }
        """)
  }

  @Test func aSessionMayBeInvalidatedByItsDelegate() throws {
    try expectMarkedFindings(
      in: """
        class Tidy {
          func start() { _ = URLSession(configuration: .default, delegate: self, delegateQueue: nil) }
          func urlSession(_ session: URLSession, task: URLSessionTask) { session.invalidateAndCancel() }
        }
        class Late {
          lazy var session = URLSession(configuration: .default, delegate: self)  // expect session-retains-delegate probable
          deinit { session.invalidateAndCancel() }
        }
        """)
  }

  @Test func unownedReferencesMustNotOutliveTheirObjects() throws {
    try expectMarkedFindings(
      in: """
        class Hub { static let shared = Hub(); unowned(unsafe) var first, second: AnyObject? }
        class Part { unowned let owner: Screen; init(owner: Screen) { self.owner = owner } }
        class Screen {
          var token: NSObjectProtocol?
          lazy var part = Part(owner: self)
          func a() { queue.asyncAfter(deadline: soon) { [unowned self] in a() } }  // expect unsafe-reference probable
          func b() { Hub.shared.first = self }  // expect unsafe-reference probable
          func c() { Hub.shared.second = self }
          func d() { token = center.addObserver(forName: name) { [unowned self] _ in a() } }
          func e() { queue.sync { [unowned self] in a() } }
          func f() { UIView.animate(withDuration: 1, animations: {}, completion: { [unowned self] _ in a() }) }
          deinit { Hub.shared.second = nil; center.removeObserver(token) }
        }
        func orphan() -> Part { Part(owner: Screen()) }
        func kept() -> (Screen, Part) { let screen = Screen(); return (screen, Part(owner: screen)) }
        """.replacing(
          "{ self.owner = owner } }",
          with: "{ self.owner = owner } }  // expect unsafe-reference probable"))
  }

  @Test func aSessionKeepsAHelperThatHoldsAnArgument() throws {
    try expectMarkedFindings(
      in: """
        class Relay: NSObject, URLSessionDelegate { var check: (() -> Void)? }
        class Loader {
          let session: URLSession
          let relay = Relay()
          init(check: @escaping () -> Void) {
            session = URLSession(delegate: relay)  // expect session-retains-delegate suspect
            relay.check = check
          }
        }
        """)
  }

  @Test func aTaskThatInheritsAnUnownedCaptureIsOnlySuspect() throws {
    try expectMarkedFindings(
      in: """
        class Model {
          var onTap: (() -> Void)?
          func start() {
            onTap = { [unowned self] in
              Task { await self.save() }  // expect unsafe-reference suspect
            }
            Task { [unowned self] in await self.save() }  // expect unsafe-reference probable
          }
        }
        """)
  }

  @Test func aLoopWithAWayOutIsSuspectIfOnlyDeinitCancelsIt() throws {
    try expectMarkedFindings(
      in: """
        class Receipt {
          var task: Task<Void, any Error>?
          deinit { task?.cancel() }
          func poll() {
            task = Task {  // expect task-retains-owner suspect
              while !Task.isCancelled {
                if await self.isPaid() { return }
              }
            }
          }
        }
        class Upload {
          var task: Task<Void, any Error>?
          func retry() {
            task = Task {
              while !Task.isCancelled {
                if await self.send() { return }
              }
            }
          }
        }
        """)
  }

  @Test func catchingACancellationIsNoWayOutOfALoop() throws {
    try expectMarkedFindings(
      in: """
        class Poller {
          func sleepAlone() {
            Task {  // expect task-retains-owner probable
              while !Task.isCancelled {
                self.tick()
                do { try await Task.sleep(for: .seconds(1)) } catch { return }
              }
            }
          }
        }
        class Fetcher {
          func catchByType() {
            Task {  // expect task-retains-owner probable
              while true {
                do { try await self.fetch() } catch is CancellationError { break } catch {}
              }
            }
          }
        }
        class Uploader {
          func stopOnFailure() {
            Task {
              while true {
                do {
                  try await self.send()
                  try await Task.sleep(for: .seconds(1))
                } catch { return }
              }
            }
          }
        }
        """)
  }

  @Test func aNamesakeInAnotherFileDoesNotStopAPrivateTimer() throws {
    try expectMarkedFindings(
      in: [
        "Clock.swift": """
        class Clock {
          private var timer: Timer?
          func start() {
            timer = Timer.scheduledTimer(withTimeInterval: 1, repeats: true) { _ in  // expect timer-retains-owner probable
              self.tick()
            }
          }
        }
        """,
        "Other.swift":
          "func stopAll() { for timer in unknown() { timer.invalidate() } }\nstopAll()",
      ])
  }

  @Test func aClosureThatRebuildsItsListHidesNoCycle() throws {
    try expectMarkedFindings(
      in: """
        class Row { var action: (() -> Void)? }
        class Section { var rows: [Row] = [] }
        class Menu {
          var sections: [Section] = []
          func makeRows() -> [Row] {
            let refresh = Row()
            refresh.action = { [weak self] in _ = self?.makeSections() }
            let reset = Row()
            reset.action = { self.reset() }  // expect closure-cycle proved
            return [refresh, reset]
          }
          func makeSections() -> [Section] {
            let section = Section()
            section.rows = makeRows()
            return [section]
          }
          func load() { sections = makeSections() }
        }
        """)
  }
}
