// This must compile without a warning, also with the main actor as the default isolation.
import MortalArchive

@Archivable open class Shape {
  public var name = ""

  public init() {}
}

@Archivable public final class Circle: Shape {
  public let radius: Double
  public override var name: String { didSet {} }

  public init(radius: Double) {
    self.radius = radius
    super.init()
  }
}

@Archivable private final class Empty {}

@Archivable package final class Constant: Sendable {
  let size: Int

  init(size: Int) { self.size = size }
}

@Archivable public struct Pair<Value: Archivable> {
  var first, second: Value
}

@Archivable enum Single { case only(Int) }
@Archivable enum Suit: Int, CaseIterable { case hearts, spades }

@Archivable final class Deck: Archivable {
  typealias Row = [Shape?]
  enum Rank: String, Codable { case ace }

  var rows: [Row] = []
  var byRank = [Rank: Shape]()
  var schema = 0, reader = 1, fields = 2, owner = 3
  var `class` = Suit.hearts
  unowned var other: Deck?
  unowned(unsafe) var top: Shape?
  let limit = 4 * 13
  fileprivate var hidden = Empty()

  convenience init(owner: Int) { self.init() }
}
