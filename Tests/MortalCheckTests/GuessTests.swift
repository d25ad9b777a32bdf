import Foundation
import MortalCheck
import TestSupport
import Testing

/// The findings that rest on a guess, and so are only suspect.
@Suite struct GuessTests {
  @Test func namesTellWhatUnreadCodeKeeps() throws {
    try expectMarkedFindings(
      in: """
        class Owner {
          let chart = Chart()
          var rule: Rule?, changeToken: Any?, header: Any?, total: Any?
          func a() { chart.legend.onSelect = { self.a() } }  // expect closure-cycle suspect
          func b() { chart.ext.addPullToRefresh { self.b() } }  // expect closure-cycle suspect
          func c() { rule = Rule.custom { self.c() } }  // expect closure-cycle suspect
          func d() { changeToken = database.watch { self.d() } }  // expect closure-cycle suspect
          func e() { chart.footer = PagingFooter { self.e() } }  // expect closure-cycle suspect
          func f() { chart.addMarker(Marker(action: { self.f() })) }  // expect closure-cycle suspect
          func k() { let item = menu.makeItem(); item.onTap = { item.close() } }  // expect closure-cycle suspect
          func l() { chart.setFormatter { self.l() } }  // expect closure-cycle suspect
          func m() { chart.setMarkers([Marker(action: { self.m() })], animated: true) }  // expect closure-cycle suspect
          func n() { chart.setImage(url) { self.n() } }
          func g() { chart.superview.onSelect = { self.g() } }
          func h() { chart.addOperation { self.h() } }
          func i() { total = queue.sync { self.i() } }
          func j() { header = Loader.load(success: { self.j() }) }
        }
        """)
  }

  @Test func aControllerIsAssumedToShowTheViewsThatItSetsUp() throws {
    try expectMarkedFindings(
      in: """
        class Banner: UIView { var onTap: (() -> Void)? }
        class Toast: UIView { var onTap: (() -> Void)?; @objc func hide() { removeFromSuperview() } }
        class Screen: UIViewController {
          weak var banner: Banner?
          func a() { banner?.onTap = { self.a() } }  // expect closure-cycle suspect
          func b() { let new = Banner(); new.onTap = { self.b() }; layout.place(new) }  // expect closure-cycle suspect
          func c() { let new = Toast(); new.onTap = { self.c() }; layout.place(new) }
          func d() { Banner().onTap = { self.d() } }
          func tableView(_ list: UITableView, viewForHeaderInSection section: Int) -> UIView? {
            let header = Banner()
            header.onTap = { self.a() }  // expect closure-cycle probable
            return header
          }
        }
        """)
  }

  @Test func anArgumentMayBeAPartOfTheReceiver() throws {
    try expectMarkedFindings(
      in: """
        class Player { var onEnd: (() -> Void)? }
        class Owner {
          let player = Player()
          func playerDidStart(_ sender: Player) { sender.onEnd = { print(self) } }  // expect closure-cycle suspect
        }
        class Visitor {
          func playerDidStart(_ sender: Player) { sender.onEnd = { print(self) } }
        }
        """)
  }

  @Test func aWeakDelegateIsAssumedToOwnItsHolder() throws {
    try expectMarkedFindings(
      in: """
        protocol Sizer: AnyObject {}
        class Layout {
          weak var delegate: Sizer?, neighbour: Sizer?
          var width, height: (() -> Void)?
          func a() { if let delegate { width = { print(delegate) } } }  // expect closure-cycle suspect
          func b() { if let neighbour { height = { print(neighbour) } } }
        }
        """)
  }

  @Test func aProtocolsPropertyMayStoreAClosure() throws {
    try expectMarkedFindings(
      in: """
        protocol Source: AnyObject { var onReady: (() -> Void)? { get set } }
        class Owner {
          let source: Source
          func start() { source.onReady = { self.start() } }  // expect closure-cycle suspect
        }
        """)
  }

  @Test func anUnownedCaptureIsDoubtedUnlessItsWorkWaits() throws {
    try expectMarkedFindings(
      in: """
        class Owner {
          func a() { queue.async { [unowned self] in a() } }  // expect unsafe-reference suspect
          func b() { queue.asyncAfter(deadline: soon) { [unowned self] in a() } }  // expect unsafe-reference probable
          func c() { library.stop(completion: { [unowned self] in a() }) }  // expect unsafe-reference suspect
        }
        """)
  }

  @Test func aStrongDelegateIsSuspectWithoutACycle() throws {
    try expectMarkedFindings(
      in: """
        public protocol Listener {}
        public class Library { public var delegate: Listener? }  // expect strong-back-reference suspect
        class Picker { var pickerDelegate: Listener? }  // expect strong-back-reference suspect
        class Helper { var screen: UIViewController? }  // expect strong-back-reference suspect
        class Tidy { var delegate: Listener?; public func end() { delegate = nil } }
        class Adapter: Listener {}
        public class Owning { public var dataSource: Listener?; func load() { dataSource = Adapter() } }
        class Screen: UIViewController, Listener {
          func show() {
            Picker().pickerDelegate = self
            Helper().screen = self
            Tidy().delegate = self
          }
        }
        """)
  }

  @Test func anObserversTokenKeepsItsClosure() throws {
    try expectMarkedFindings(
      in: """
        class Owner {
          var first, second: NSObjectProtocol?
          func start() {
            first = center.addObserver(forName: name) { _ in self.start() }  // expect closure-cycle suspect
            second = center.addObserver(forName: name) { _ in self.start() }
          }
          func stop() {
            center.removeObserver(first)
            center.removeObserver(second)
            second = nil
          }
        }
        """)
  }

  @Test(arguments: [
    ("override func viewWillDisappear(_ animated: Bool) { timer?.invalidate() }", nil),
    ("@IBAction func closeTapped() { timer?.invalidate() }", nil),
    ("public func pause() { timer?.invalidate() }", nil),
    ("override func destroy() { timer?.invalidate() }", nil),
    ("@IBAction func pauseTapped() { timer?.invalidate() }", "only if some event happens"),
    ("func pause() { timer?.invalidate() }", "no code was found that calls it"),
    ("public func pause() { timer?.invalidate() }; deinit { pause() }", "same clean-up in deinit"),
    (
      "override func viewDidDisappear(_: Bool) { end() }; func end() { timer?.invalidate() }; deinit { end() }",
      nil
    ),
  ])
  func aStopThatMayNeverRunLeavesADoubt(stop: String, doubt: String?) throws {
    let source = """
      class Screen: UIViewController {
        var timer: Timer?
        func start() { timer = Timer.scheduledTimer(withTimeInterval: 1, repeats: true) { _ in print(self) } }
        \(stop)
      }
      func open() { present(Screen()) }
      """
    let doubts = try check(["A.swift": source]).findings.map(\.doubt)
    #expect(doubts.map { $0?.contains(doubt ?? "") } == (doubt == nil ? [] : [true]))
  }

  @Test func whatASceneMakesOnceMayLast() throws {
    try expectMarkedFindings(
      in: """
        class Scene: UIResponder, UIWindowSceneDelegate { let launch = Launch() }
        class Launch {
          var main: Main?
          func finish() { main = Main() }
          func run() { load { self.finish() } }
          func showSheet() { present(Sheet()) }
        }
        class Main { var f: (() -> Void)?; func g() { f = { self.g() } } }  // expect closure-cycle suspect
        class Sheet { var f: (() -> Void)?; func g() { f = { self.g() } } }  // expect closure-cycle proved
        """)
  }

  @Test func aStrongDelegateIsSuspectWhoeverSetsIt() throws {
    try expectMarkedFindings(in: [
      "Poll.swift": """
      protocol PollDelegate: AnyObject {}
      class Counter: PollDelegate {}
      class Poll {
        var delegate: PollDelegate?  // expect strong-back-reference suspect
        var oldDelegate: UINavigationControllerDelegate?  // expect strong-back-reference suspect
        var ownDelegate: PollDelegate? = Counter()
        weak var weakDelegate: PollDelegate?
        init(delegate: PollDelegate?) { self.delegate = delegate }
      }
      """,
      "PollTests.swift": """
      import XCTest
      class PollTests: XCTestCase { func test(poll: Poll) { poll.delegate = Counter() } }
      """,
    ])
  }

  @Test func aCycleInATestDoesNotHideAStrongDelegate() throws {
    let folder = try Workspace.newFolder(with: [
      "Poll.swift": "protocol PollDelegate {}; class Poll { var delegate: PollDelegate? }",
      "Tests/Spy.swift": """
      class Spy: PollDelegate { let poll = Poll(); func start() { poll.delegate = self } }
      """,
    ])
    #expect(
      try Checker().check([folder.path]).lines == ["Poll.swift:1 strong-back-reference suspect"])
  }
}
