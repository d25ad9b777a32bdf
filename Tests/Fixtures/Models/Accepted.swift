// This must compile without a warning, also with the main actor as the default isolation.
import Foundation
import MortalArchive
import Observation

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

  @NotArchived lazy var total = rows.count

  convenience init(owner: Int) { self.init() }

  private func didLoadAll(_ context: LoadContext) throws {}
}

@Archivable @RetiredKeys("colour", "fill") @ArchiveFallback @BoxedNumbers
final class OtherShape: Shape {}

@Archivable enum Weather {
  @RetiredKeys("direction") case wind(speed: Int)
  @ArchiveFallback case unknown
}

@Archivable @Observable final class Login: Codable {
  var user = ""
  @ArchiveKey("hint") var hint = ""
  @NotArchived var password = ""

  enum CodingKeys: String, CodingKey {
    // swift-format-ignore: NoLeadingUnderscores
    case _user = "name"
  }
}

nonisolated final class Crest: NSObject, NSCoding {
  init?(coder: NSCoder) {}
  func encode(with coder: NSCoder) {}
}

@Archivable final class Legacy {
  var crest: Crest?
  weak var favourite: Crest?
  var inferred = [Crest]()
  var byName = [String: Crest]()
  var year: NSNumber = 0
  var list = NSMutableArray()
}
