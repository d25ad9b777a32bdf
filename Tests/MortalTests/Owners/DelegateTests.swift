import Testing

@testable import Mortal

protocol FeedDelegate: AnyObject {
  func feedWillChange()
}

/// Like a fetched results controller: its delegate is unsafe, and its setter notes that it has one.
class Feed {
  private var isListenedTo = false

  unowned(unsafe) var delegate: (any FeedDelegate)? {
    didSet { isListenedTo = true }
  }

  /// Keeps the optimiser from reasoning about a call to freed memory.
  @inline(never) @_optimize(none) func change() {
    if isListenedTo { delegate?.feedWillChange() }
  }
}

final class SafeFeed: Feed {
  private let safeDelegate = SafeDelegate<any FeedDelegate>()

  override unowned(unsafe) var delegate: (any FeedDelegate)? {
    get { safeDelegate.value }
    set { safeDelegate.set(newValue) { super.delegate = $0 } }
  }
}

@Suite struct DelegateTests {
  /// Counts changes in its header.
  final class Detail: ManagedBuffer<Int, UInt8>, FeedDelegate {
    /// So large that its memory goes back to the system, which makes a dangling call fail for sure.
    static func make() -> Detail? { create(minimumCapacity: 64 << 20) { _ in 0 } as? Detail }

    func feedWillChange() { header += 1 }
  }

  final class Listener {
    let name: String

    init(_ name: String) { self.name = name }
  }

  /// Something else keeps the feed for a moment after the screen that owned it has gone.
  @inline(never) @_optimize(none) static func outliveDelegate(_ feed: Feed) -> Int {
    var detail = Detail.make()
    feed.delegate = detail
    feed.change()
    let changes = detail?.header ?? 0
    detail = nil
    feed.change()
    return changes
  }

  @Test func anUnsafeDelegateDanglesAndASafeOneDoesNot() async {
    await #expect(processExitsWith: .failure) { _ = DelegateTests.outliveDelegate(Feed()) }
    let feed = SafeFeed()
    #expect(Self.outliveDelegate(feed) == 1)
    #expect(feed.delegate == nil)
  }

  @Test func aDelegateThatIsNoObjectIsAProgrammersError() async {
    let result = await #expect(processExitsWith: .failure, observing: [\.standardErrorContent]) {
      DelegateList<any CustomStringConvertible>().add(1)
    }
    #expect(message(of: result).contains("instance of a class"))
  }

  @Test func aListCallsEachLiveDelegateOnceInOrder() {
    let (list, kept) = (DelegateList<Listener>(), ["a", "b", "c"].map(Listener.init))
    for listener in [kept[0], Listener("gone"), kept[1], kept[0], kept[2]] { list.add(listener) }
    list.remove(kept[1])
    var names: [String] = []
    list.notify { names.append($0.name) }
    #expect(names == ["a", "c"] && list.count == 2)
    withExtendedLifetime(kept) {}
  }

  @Test func aListMayChangeDuringACall() {
    let (list, all) = (DelegateList<Listener>(), ["a", "b", "c", "d"].map(Listener.init))
    for listener in all.prefix(3) { list.add(listener) }
    var names: [String] = []
    for _ in 0..<2 {
      list.notify { listener in
        names.append(listener.name)
        list.remove(listener)
        list.remove(all[1])
        if listener.name == "a" { list.add(all[3]) }
      }
      names.append("|")
    }
    #expect(names.joined() == "ac|d|")
    withExtendedLifetime(all) {}
  }

  @Test func aListDoesNotGrowWithDelegatesThatAreGone() {
    let list = DelegateList<Listener>()
    var spacers: [Listener] = []
    for _ in 0..<1000 {
      list.add(Listener("brief"))
      // This takes the freed memory, so that each brief listener has a new address.
      spacers.append(Listener("spacer"))
    }
    #expect(list.storedCount <= 16)
  }
}
