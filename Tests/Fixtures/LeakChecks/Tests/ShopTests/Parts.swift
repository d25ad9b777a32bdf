import MortalTesting
import Shop
import Testing
import XCTest

/// Owners whose parts leak, each in a way that could pass for sharing.
private enum Owners {
  static func oneLeakAfterManyShared() -> Box {
    let item = Item()
    item.watchItself()
    return Box(Warehouse.shared.stock + [item])
  }

  static func inAProperty(cured: Bool = false) -> Box {
    let item = Item()
    if !cured { Warehouse.shared.lastViewed = item }
    return Box(item)
  }

  /// The singleton is a part too, and a nearer way to the item than the owner's own.
  static func behindASharedPart() -> Box {
    let item = Item()
    Warehouse.shared.lastPacked = item
    return Box(Warehouse.shared, Box(Box(item)))
  }

  static func inAStaticVariable() -> Box {
    Warehouse.featured = Item()
    return Box(Warehouse.featured)
  }

  static func inAMutex() -> Box {
    Warehouse.shared.reserved.withLock { $0 = Warehouse.Sign() }
    return Box(Warehouse.shared.reserved.withLock { $0 } as Any)
  }

  static func constants() -> Box {
    Box(Warehouse.shared.stock, Warehouse.shared.sign, sharedHouseItem(), Prices.shared, Item())
  }
}

@Suite(.noLeaks) struct SharedParts {
  @Test func seventeenthPart() { trackForLeaks(Owners.oneLeakAfterManyShared(), and: .whatItOwns) }
  @Test func singletonsProperty() { trackForLeaks(Owners.inAProperty(), and: .whatItOwns) }
  @Test func behindASharedPart() { trackForLeaks(Owners.behindASharedPart(), and: .whatItOwns) }
  @Test func staticVariable() { trackForLeaks(Owners.inAStaticVariable(), and: .whatItOwns) }
  @Test func globalVariable() { trackForLeaks(Box(makeItemOfTheDay()), and: .whatItOwns) }
  @Test func mutex() { trackForLeaks(Owners.inAMutex(), and: .whatItOwns) }
  @Test func constants() { trackForLeaks(Owners.constants(), and: .whatItOwns) }
  @Test func curedProperty() { trackForLeaks(Owners.inAProperty(cured: true), and: .whatItOwns) }

  @Test func partMadeOutside() async {
    let item = Item()
    await expectNoLeaks { trackForLeaks(Box(item), and: .whatItOwns) }
    withExtendedLifetime(item) {}
  }

  @Test func exception() async {
    let item = Item()
    await expectNoLeaks { trackForLeaks(Box(item), and: .whatItOwns(except: item)) }
    withExtendedLifetime(item) {}
  }
}

final class PartCases: XCTestCase {
  func testSeventeenthPart() {
    trackForLeaks(Owners.oneLeakAfterManyShared(), and: .whatItOwns, within: .zero)
  }
  func testSingletonsProperty() {
    trackForLeaks(Owners.inAProperty(), and: .whatItOwns, within: .zero)
  }
  func testConstants() { trackForLeaks(Owners.constants(), and: .whatItOwns, within: .zero) }
  func testCuredProperty() {
    trackForLeaks(Owners.inAProperty(cured: true), and: .whatItOwns, within: .zero)
  }
}
