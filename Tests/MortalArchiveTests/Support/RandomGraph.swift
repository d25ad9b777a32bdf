import MortalArchive
import TestSupport

/// An object with every kind of reference, of which a seed makes a graph.
@Archivable class Cell: Hashable {
  @Archivable struct Link {
    let target: Cell
    weak var other: Cell?
    var label: String
  }

  @Archivable indirect enum Choice {
    case none
    case one(Cell)
    case both(Choice, Choice)
  }

  let number: Int
  let older: [Cell]
  var next: Cell?
  weak var watched: Cell?
  var list: [Cell?] = []
  var set: Set<Cell> = []
  var named: [String: Cell] = [:]
  var scores: [Cell: Double] = [:]
  var links: [Link] = []
  var choice: Choice
  var address = Address(street: "")
  @NotArchived private let member = Census.Member()

  init(number: Int, older: [Cell]) { (self.number, self.older, choice) = (number, older, .none) }

  static func == (left: Cell, right: Cell) -> Bool { left === right }
  func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }

  /// The first cell owns all the others.
  static func random(seed: Int, count: Int) -> Cell {
    var generator = SeededGenerator(seed: seed)
    var cells: [Cell] = []
    func some() -> [Cell] {
      (0..<Int.random(in: 0...3, using: &generator)).compactMap { _ in
        cells.randomElement(using: &generator)
      }
    }
    for number in 0..<count {
      let older = some()
      cells.append(
        number % 3 == 2
          ? StemCell(number: number, older: older) : Cell(number: number, older: older))
    }
    for cell in cells {
      (cell.next, cell.watched, cell.list, cell.set) = (
        some().first, some().first, some() + [nil], Set(some())
      )
      for other in some() { cell.named["é\(other.number)"] = other }
      for other in some() { cell.scores[other] = Double(other.number) / 3 }
      cell.links = some().map { Link(target: $0, other: some().first, label: "\($0.number)") }
      cell.choice = some().reduce(.none) { .both($0, .one($1)) }
      cell.address = Address(street: "\(cell.number)", tags: Set(some().map { "\($0.number)" }))
      (cell as? StemCell)?.parent = some().first
    }
    cells[0].set = Set(cells)
    return cells[0]
  }

  /// The graph as text, made without the archive's code. Equal numbers must be the same object.
  var outline: [String] {
    let cells = Dictionary(uniqueKeysWithValues: set.map { ($0.number, $0) })
    func name(_ cell: Cell?) -> String {
      cell.map { cells[$0.number] === $0 ? "\($0.number)" : "a copy" } ?? "nil"
    }
    func text(_ choice: Choice) -> String {
      switch choice {
      case .none: "none"
      case .one(let cell): name(cell)
      case .both(let left, let right): "(\(text(left)) \(text(right)))"
      }
    }
    return cells.sorted { $0.key < $1.key }.map { _, cell in
      let parts = [
        cell.older.map(name), [cell.next, cell.watched, (cell as? StemCell)?.parent].map(name),
        cell.list.map(name),
        cell.set.map(name).sorted(), cell.named.map { $0 + name($1) }.sorted(),
        cell.scores.map { "\(name($0)) \($1)" }.sorted(),
        cell.links.flatMap { [name($0.target), name($0.other), $0.label] },
        [text(cell.choice), cell.address.street], cell.address.tags.sorted(),
      ]
      return "\(type(of: cell)) \(cell.number) \(parts)"
    }
  }
}

@Archivable final class StemCell: Cell {
  var parent: Cell?
}
