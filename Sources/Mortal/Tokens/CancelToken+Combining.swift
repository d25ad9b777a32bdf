extension CancelToken {
  /// A token that is cancelled as soon as one of two is, and turns immortal only when both have.
  ///
  /// Both keep it until it settles. Where one input decides the answer, that input is returned.
  public static func either(_ first: CancelToken, _ second: CancelToken) -> CancelToken {
    let states = (first.state, second.state)
    if first == second || states.0 == .cancelled || states.1 == .immortal { return first }
    if states.1 == .cancelled || states.0 == .immortal { return second }
    let cell = Cell()
    cell.succeed(after: first.cell)
    cell.succeed(after: second.cell)
    WorkList.run(cell.abandon(blaming: first.cell.origin))
    return CancelToken(cell: cell)
  }

  /// A token that is cancelled once two both are, and turns immortal as soon as one does.
  ///
  /// Both keep it until it settles. Where one input decides the answer, that input is returned.
  public static func both(_ first: CancelToken, _ second: CancelToken) -> CancelToken {
    let states = (first.state, second.state)
    if first == second || states.0 == .immortal || states.1 == .cancelled { return first }
    if states.1 == .immortal || states.0 == .cancelled { return second }
    let cell = Cell()
    for (input, other) in [(first, second), (second, first)] {
      input.cell.observe(for: cell) {
        if input.isCancelled { return other.isCancelled ? cell.succeed() : Links() }
        return cell.abandon(blaming: input.cell.origin)
      }
    }
    return CancelToken(cell: cell)
  }
}
