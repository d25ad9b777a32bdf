import MortalNib
import Testing

/// How each policy finds an outlet, and what happens when it cannot.
@Suite struct OutletTests {
  private final class Variables: NibObject {
    @NibVariable var first: NibObject?
    @NibVariable var second: NibObject?
    var viaSetter: NibObject?
    var names: [String] = []
    var hasSetter = false

    override var members: [NibMember] {
      zip(names, [\Variables.$first, \.$second]).map { variable($0, $1) }
        + (hasSetter ? [outlet("foo", \.viaSetter)] : [])
    }
  }

  private final class Label: NibObject {}

  private class Screen: NibObject {
    var partner: NibObject?
    var title: Label?
    var rows: [NibObject] = []

    override var members: [NibMember] {
      [outlet("partner", \.partner), outlet("title", \.title), collection("rows", \.rows)]
    }
  }

  private final class Lenient: Screen {
    struct Refusal: Error {}

    var extras: [String: NibObject] = [:]

    override func setter(forUndefinedKey key: String) throws -> (NibObject) -> Void {
      guard key != "refused" else { throw Refusal() }
      return { self.extras[key] = $0 }
    }
  }

  private func nib(_ outlets: String...) throws -> Nib {
    try Nib(
      xml: Sample.xib(#"<label id="v"/>"#, owner: outlets.map { Sample.outlet($0, "v") }.joined()))
  }

  /// Returns what was logged. The objects have gone by then, unless the owner retains them.
  @discardableResult
  private func load(_ nib: Nib, _ owner: NibObject, _ policy: NibPolicy) throws -> [String] {
    var (loader, log) = (NibLoader(policy: policy), [String]())
    loader.log = { log.append($0.description) }
    for object in try loader.load(nib, owner: owner) { object.releaseExtraRetain() }
    return log
  }

  @Test(arguments: NibPolicy.all) func aSetterComesFirst(policy: NibPolicy) throws {
    let owner = Variables()
    (owner.names, owner.hasSetter) = (["_foo", "foo"], true)
    try load(nib("foo"), owner, policy)
    #expect(owner.viaSetter != nil && owner.first == nil && owner.second == nil)
  }

  @Test(arguments: [
    ["_isFoo", "_foo"], ["foo", "_isFoo"], ["isFoo", "foo"], ["other", "isFoo"],
  ])
  func iOSTriesFourVariablesInOrder(names: [String]) throws {
    let owner = Variables()
    owner.names = names
    try load(nib("foo"), owner, .iOS)
    #expect(owner.first == nil && owner.second != nil)
  }

  @Test(arguments: [NibPolicy.legacyMac, .modernMac]) func theMacTriesOnlyTheExactNameAndLogsAMiss(
    policy: NibPolicy
  ) throws {
    let owner = Variables()
    owner.names = ["_foo", "bar"]
    let log = try load(nib("foo", "bar"), owner, policy)
    #expect(
      log == [
        "line 2: Variables has no setter and no variable for the outlet 'foo', so it is not set"
      ])
    #expect(owner.danglingOutlets == ["bar"])
  }

  @Test func onlyIOSAsksTheUndefinedKeyHook() throws {
    let (phone, mac) = (Lenient(), Lenient())
    #expect(try load(nib("extra", "partner"), phone, .iOS) == [])
    #expect(phone.extras["extra"] != nil && phone.extras["extra"] === phone.partner)
    #expect(try load(nib("extra"), mac, .modernMac).count == 1 && mac.extras.isEmpty)

    let error = #expect(throws: NibError.self) { try load(nib("extra"), Screen(), .iOS) }
    #expect(
      error?.description == "line 2: Screen has no setter and no variable for the outlet 'extra'")
  }

  @Test func aCollectionGetsAllItsMembersAtOnce() throws {
    let members = ["b", "a"].map { #"<outletCollection property="rows" destination="\#($0)"/>"# }
    let owner = Screen()
    try load(
      Nib(xml: Sample.xib(#"<view id="a"/><view id="b"/>"#, owner: members.joined())), owner, .iOS)
    #expect(owner.rows.map { $0.source?.id } == ["b", "a"])
    #expect(
      #expect(throws: NibError.self) { try load(nib("rows"), owner, .iOS) }?.code == .mismatch)
  }

  @Test func aWrongTypeSaysWhatToRegister() throws {
    let error = #expect(throws: NibError.self) { try load(nib("title"), Screen(), .modernMac) }
    #expect(
      error?.message
        == "the outlet 'title' of Screen takes Label, but is connected to a stand-in; register a class as 'UILabel'"
    )
  }

  @Test(arguments: [
    (NibPolicy.iOS, "refused"), (.iOS, "title"), (.legacyMac, "title"), (.modernMac, "title"),
  ])
  func aFailedLoadLeavesNothingAliveAndTheOwnerAsItWas(policy: NibPolicy, fault: String) throws {
    let cycle = [("a", "b"), ("b", "a")].map {
      Sample.object("view", $0, class: "Screen", Sample.outlet("partner", $1))
    }
    let outlets = [Sample.outlet("partner", "a"), Sample.outlet("extra", "a")]
    let nib = try Nib(
      xml: Sample.xib(
        cycle.joined()
          + Sample.object("placeholder", "x", Sample.outlet(fault, "b"))
          .replacing("<placeholder ", with: #"<placeholder placeholderIdentifier="X" "#),
        owner: outlets.joined()))
    var loader = NibLoader(policy: policy)
    let census = Census()
    loader.register { census.watch(Screen()) }
    let (owner, earlier) = (Lenient(), NibObject())
    owner.partner = earlier

    #expect(throws: (any Error).self) {
      try loader.load(nib, owner: owner, externalObjects: ["X": Lenient()])
    }
    #expect(census.seen == 2 && census.alive == 0)
    #expect(owner.partner === earlier && owner.extras.isEmpty)
  }
}
