import Synchronization

/// Has a place of every kind for an item. Each test uses a different one.
public final class Warehouse: @unchecked Sendable {
  public struct Sign: @unchecked Sendable {  // Nothing changes it.
    public var item = Item()

    public init() {}
  }

  public static let shared = Warehouse()
  public nonisolated(unsafe) static var featured = Item()

  public let stock = (0..<40).map { _ in Item() }
  public let sign = Sign()
  public var lastViewed: Item?
  public var lastPacked: Item?
  public let reserved = Mutex<Sign?>(nil)
}

private nonisolated(unsafe) let houseItem = Item()
private nonisolated(unsafe) var itemOfTheDay = Item()

public func sharedHouseItem() -> Item { houseItem }

public func makeItemOfTheDay() -> Item {
  itemOfTheDay = Item()
  return itemOfTheDay
}

/// Owns whatever it is given.
public final class Box {
  private let contents: [Any]

  public init(_ contents: Any...) { self.contents = contents }
}
