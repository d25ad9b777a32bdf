/// Enough objects side by side that mortal discards their pages as it reads. Some are the context
/// of a closure that lies far after them.
final class Cell {
  var action: (() -> Void)?
  var partner: Cell?
  var taps = 0

  func tap() -> () -> Void { { self.taps += 1 } }
}

@main enum Large {
  nonisolated(unsafe) static var cells: [Cell] = []

  static func main() {
    cells = (0..<2_200_000).map { _ in Cell() }
    for position in stride(from: 10_000, to: 100_000, by: 1000) {
      cells[position].partner = cells[position + 900_000]
      cells[position + 900_000].action = cells[position].tap()
      cells[position] = cells[0]
      cells[position + 900_000] = cells[0]
    }
  }
}
