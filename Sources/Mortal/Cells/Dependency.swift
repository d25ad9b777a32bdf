/// How a cell's outcome follows from the outcomes of other cells.
///
/// The cell keeps this until it settles. Sharing it is safe: each subclass says why.
class Dependency: @unchecked Sendable {
  var inputs: [Cell] { [] }

  /// What can still become of the cell, given what can still become of each input.
  func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook { .open }

  /// Says that these cells wait for each other, and that the dependent cell is among them.
  func noteCycle(through cells: Set<Cell>) -> Links { Links() }
}

/// A dependency that is given by a closure. Sharing it is safe: it never changes.
final class ClosureDependency: Dependency, @unchecked Sendable {
  typealias Body = @Sendable (_ outlookOf: (Cell) -> Outlook) -> Outlook

  private let cells: [Cell]
  private let body: Body

  init(of inputs: [Cell], _ body: @escaping Body) {
    cells = inputs
    self.body = body
  }

  override var inputs: [Cell] { cells }

  override func outlook(given outlookOf: (Cell) -> Outlook) -> Outlook { body(outlookOf) }
}
