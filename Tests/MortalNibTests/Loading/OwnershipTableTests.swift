import MortalNib
import Testing

/// Each kind of outlet under each policy, by watching a real top-level object live and die.
@Suite struct OwnershipTableTests {
  private final class Owner: NibObject {
    @NibVariable var bare: NibObject?
    @NibVariable var assigned: NibObject?
    var retained: NibObject?
    weak var watched: NibObject?

    override var members: [NibMember] {
      [
        variable("bare", \.$bare), assign("assigned", \.$assigned), outlet("retained", \.retained),
        outlet("watched", \.watched),
      ]
    }
  }

  private let census = Census()

  private func loader(_ policy: NibPolicy) -> NibLoader {
    var loader = NibLoader(policy: policy)
    loader.register({ [census] in census.watch(NibObject()) }, as: "Panel")
    return loader
  }

  private func nib(outlet: String?) throws -> Nib {
    try Nib(
      xml: Sample.xib(
        Sample.object("view", "p", class: "Panel"),
        owner: outlet.map { Sample.outlet($0, "p") } ?? ""))
  }

  /// Loads as a careful caller would, and lets go of the array.
  private func owner(connecting outlet: String, _ policy: NibPolicy) throws -> Owner {
    let owner = Owner()
    for object in try loader(policy).load(nib(outlet: outlet), owner: owner) {
      object.releaseExtraRetain()
    }
    #expect(census.seen == 1)
    return owner
  }

  @Test func aVariableRetainsOnIOS() throws {
    var owner: Owner? = try owner(connecting: "bare", .iOS)
    #expect(census.alive == 1 && owner?.$bare.isRetaining == true && owner?.danglingOutlets == [])
    owner = nil
    #expect(census.alive == 0)
  }

  @Test(arguments: [NibPolicy.legacyMac, .modernMac]) func aVariableDoesNotRetainOnTheMac(
    policy: NibPolicy
  ) throws {
    let owner = Owner()
    var objects = try loader(policy).load(nib(outlet: "bare"), owner: owner)
    #expect(owner.bare === objects[0] && !owner.$bare.isRetaining && !owner.$bare.isDangling)
    objects.removeLast().releaseExtraRetain()
    #expect(census.alive == 0 && owner.bare == nil && owner.danglingOutlets == ["bare"])
    owner.bare = nil
    #expect(owner.danglingOutlets == [])
  }

  @Test(arguments: NibPolicy.all) func aStrongSetterKeepsTheObjectUntilTheOwnerGoes(
    policy: NibPolicy
  ) throws {
    var owner: Owner? = try owner(connecting: "retained", policy)
    #expect(census.alive == 1 && owner?.retained != nil)
    owner = nil
    #expect(census.alive == 0)
  }

  @Test(arguments: NibPolicy.all) func aWeakSetterKeepsNothingAndIsCleared(policy: NibPolicy) throws
  {
    let owner = try owner(connecting: "watched", policy)
    #expect(census.alive == 0 && owner.watched == nil && owner.danglingOutlets == [])
  }

  @Test(arguments: NibPolicy.all) func anAssignSetterKeepsNothingAndDangles(policy: NibPolicy)
    throws
  {
    let owner = try owner(connecting: "assigned", policy)
    #expect(census.alive == 0 && owner.assigned == nil && owner.danglingOutlets == ["assigned"])
  }

  @Test(arguments: [NibPolicy.iOS, .modernMac]) func topLevelObjectsNeedNoRelease(policy: NibPolicy)
    throws
  {
    try loader(policy).load(nib(outlet: nil))
    #expect(census.seen == 1 && census.alive == 0)
  }

  @Test func legacyTopLevelObjectsLiveUntilReleased() throws {
    weak let panel = try loader(.legacyMac).load(nib(outlet: "retained"), owner: Owner()).first
    #expect(census.alive == 1 && panel?.hasExtraRetain == true)
    panel?.releaseExtraRetain()
    #expect(census.alive == 0)
  }

  @Test func releasingTwiceDoesNoHarm() throws {
    let owner = try owner(connecting: "retained", .legacyMac)
    owner.retained?.releaseExtraRetain()
    #expect(census.alive == 1 && owner.retained?.hasExtraRetain == false)
  }

  @Test(arguments: NibPolicy.all, [nil, "view", "window"])
  func aControllerMakesThePoliciesAlike(policy: NibPolicy, outlet: String?) throws {
    var controller: NibController? = NibController(
      nib: try nib(outlet: outlet), loader: loader(policy))
    #expect(census.seen == 0 && controller?.isLoaded == false)
    #expect(try (controller?.view != nil) == (outlet == "view"))
    #expect(try (controller?.window != nil) == (outlet == "window"))
    #expect(try controller?.topLevelObjects.count == 1 && census.seen == 1 && census.alive == 1)
    controller = nil
    #expect(census.alive == 0)
  }
}
