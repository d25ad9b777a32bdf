extension CancelToken {
  /// A token that is cancelled as soon as one of two is, and turns immortal only when both have.
  ///
  /// Both keep it until it settles. Where one input decides the answer, that input is returned.
  public static func either(_ first: CancelToken, _ second: CancelToken) -> CancelToken {
    let firstState = first.state
    let secondState = second.state
    if first == second || firstState == .cancelled || secondState == .immortal { return first }
    if secondState == .cancelled || firstState == .immortal { return second }
    let cell = ChildCell(of: first, second, origin: first.cell.origin)
    WorkList.run(cell.abandon())
    return CancelToken(cell: cell)
  }

  /// A token that is cancelled once two both are, and turns immortal as soon as one does.
  ///
  /// Both keep it until it settles. Where one input decides the answer, that input is returned.
  public static func both(_ first: CancelToken, _ second: CancelToken) -> CancelToken {
    let firstState = first.state
    let secondState = second.state
    if first == second || firstState == .immortal || secondState == .cancelled { return first }
    if secondState == .immortal || firstState == .cancelled { return second }
    let cell = Cell()
    cell.depend(
      on: ClosureDependency(of: [first.cell, second.cell]) { outlookOf in
        let chance = first.cell.cancellation(given: outlookOf)
          .and(second.cell.cancellation(given: outlookOf))
        return Outlook(success: chance, failure: .impossible)
      })
    for input in [first, second] {
      input.cell.watch(for: cell) {
        first.isCancelled && second.isCancelled ? cell.succeed() : cell.reassess()
      }
    }
    WorkList.run(cell.reassess())
    return CancelToken(cell: cell)
  }
}
