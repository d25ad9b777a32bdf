/// Only one thread at a time uses a cart.
public final class Cart: @unchecked Sendable {
  public var items: [String: [Item]] = [:]
  public var prices = Prices.shared
  public weak var customer: AnyObject?
  public unowned var till: AnyObject?

  public init() {}
}

public final class Item {
  public var onChange: (() -> Void)?

  public init() {}

  public func watchItself() { onChange = { _ = self } }
}

/// Nothing changes it.
public final class Prices: @unchecked Sendable {
  public static let shared = Prices()

  let samples = [Item()]
}

@MainActor public final class Banner {
  private var shows = 0

  public init() {}

  /// The main actor lets go of the banner after a few turns.
  public func show() {
    Task {
      for _ in 0..<3 { await Task.yield() }
      shows += 1
    }
  }
}

public actor Basket {
  private var onChange: (@Sendable () -> Void)?

  public init() {}

  public func watchItself() { onChange = { _ = self } }
}

public final class Shelf {
  public indirect enum Rows {
    case item(Item)
    case pair(Rows, Rows)
  }

  let rows: Rows

  public init(_ rows: Rows) { self.rows = rows }
}
