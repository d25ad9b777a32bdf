import Testing

@testable import MortalCheck

@Suite struct OutletTrackerTests {
  private let source = IndexedSource(
    """
    class Screen: UIViewController {
      @IBOutlet weak var label: UILabel!
      @IBOutlet weak var gap: NSLayoutConstraint!
      var plain: UILabel?
      func work() {}
    }
    """)
  private let log = OutletLog()
  private let builder: GraphBuilder
  private let tracker: OutletTracker
  private let outlet: Value

  init() throws {
    builder = try source.builder(in: "Screen.work()")
    tracker = OutletTracker(log: log, builder: builder)
    outlet = source.value(of: try source.property("label", of: "Screen"))
  }

  private var uses: [OutletUse.Kind] { log.uses.values.joined().map(\.kind) }

  @Test func anOrdinaryPropertyIsNotTracked() throws {
    tracker.noteRead(of: source.value(of: try source.property("plain", of: "Screen")))
    #expect(uses == [])
  }

  @Test(
    arguments: [("addSubview", .attached), ("deactivate", .detached), ("print", .passed)]
      as [(Name, OutletUse.Kind)])
  func aCallUsesTheOutletsInALiteral(call: Name, use: OutletUse.Kind) {
    tracker.noteCall(Call(call, [.none: builder.collection(of: [outlet])]), on: Value())
    #expect(uses == [use])
  }

  @Test func aViewCanDetachItself() {
    tracker.noteCall(Call("removeFromSuperview"), on: outlet)
    #expect(uses == [.detached])
  }

  @Test func activatingAConstraintAttachesIt() throws {
    let gap = source.value(of: try source.property("gap", of: "Screen"))
    for value in [Value(meaning: .constant(.true)), Value(meaning: .constant(.false)), Value()] {
      tracker.noteStore(of: value, as: "isActive", in: gap)
      // A view's own property of that name attaches nothing.
      tracker.noteStore(of: value, as: "isActive", in: outlet)
    }
    #expect(uses == [.attached, .detached, .toggled])
  }

  @Test func onlyTheOldLabelsMakeALegacyLoad() {
    let old: KeyValuePairs<Name, Value> = [.none: Value(meaning: .text("Old")), "owner": Value()]
    tracker.noteCall(Call("loadNibNamed", old), on: .metatype(ValueType()))
    tracker.noteCall(
      Call("loadNibNamed", [.none: Value(), "owner": Value(), "options": Value()]),
      on: .metatype(ValueType()))
    #expect(log.legacyLoads.map(\.nib) == ["Old"])
  }

  @Test func anOwnerDropsTheObjectsThatItDoesNotAskFor() throws {
    let screen = try source.type("Screen")
    let receiver = builder.addReceiver(ValueType(entity: screen))
    func load(into objects: Value) {
      let call = Call(
        "loadNibNamed", [.none: Value(), "owner": receiver, "topLevelObjects": objects])
      tracker.noteCall(call, on: Value())
    }
    load(into: Value())
    #expect(log.ownersThatDropObjects == [])
    load(into: .nothing)
    #expect(log.ownersThatDropObjects == [screen])
  }
}
