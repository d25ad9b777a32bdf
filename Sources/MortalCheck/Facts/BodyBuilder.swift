/// Collects the instructions of one function, in either language.
///
/// It tracks the variables in scope and the current basic block.
final class BodyBuilder {
  /// The state to go back to when a scope ends.
  private struct Scope {
    let variableCount: Int
    let assumptionCount: Int
  }

  /// Why some code may not run.
  enum Branch {
    /// A condition picks it.
    case choice
    /// It is skipped only if there is nothing to act on, or if its object's life goes on.
    case precondition
    case loop
    /// It always runs, but not where it is written, as a `defer` does.
    case postponed
  }

  private(set) var instructions: [Instruction] = []
  /// The variables in scope, the innermost last.
  private(set) var variableNames: [Name] = []
  /// The block that new instructions go in.
  private(set) var block = BasicBlock(number: 0)
  /// How many statements such as `return` and `break` the current function or closure has had.
  private(set) var jumpCount = 0
  private(set) var closureDepth = 0

  private let start: Position
  /// The declarations of each name in scope, the innermost last.
  private var declarations: [Name: [Slot]] = [:]
  private var lastBlockNumber: Int32 = 0
  /// How many conditions on `Bool` parameters enclose the next instruction.
  private var assumptionCount = 0
  /// The variable of each `write` so far.
  private var writtenVariables: [Slot] = []

  /// - Parameter start: The position of the function.
  init(start: Position) { self.start = start }

  subscript(slot: Slot) -> Instruction.Operation { instructions[Int(slot)].operation }

  /// Appends an instruction.
  ///
  /// Only an instruction that a report can point at needs a position. The others take the position
  /// of the instruction before.
  @discardableResult
  func emit(_ operation: Instruction.Operation, at position: Position? = nil) -> Slot {
    let position = position ?? instructions.last?.position ?? start
    return instructions.appendIndexed(
      Instruction(operation: operation, position: position, block: block))
  }

  /// A value that is one of two.
  ///
  /// It gets an instruction even if only one of them is followed. Otherwise `flag ? nil : 1` would
  /// pass for the constant `nil`.
  func either(_ first: Slot?, _ second: Slot?) -> Slot? {
    guard let first = first ?? second else { return nil }
    return emit(.either(first, second ?? first))
  }

  // MARK: Variables

  /// The innermost declaration of `name` in scope.
  func variable(_ name: Name) -> Slot? { declarations[name]?.last }

  @discardableResult
  func declare(
    _ name: Name, as value: Slot?, strength: Strength = .strong, isMutable: Bool = false,
    at position: Position? = nil
  ) -> Slot {
    let slot = emit(
      .declare(name, value: value, strength: strength, isMutable: isMutable), at: position)
    bringIntoScope(name, declaredAt: slot)
    return slot
  }

  /// Declares an entry of a closure's capture list.
  func declareCapture(_ name: Name, as value: Slot?, strength: Strength) {
    let slot = emit(.capture(name, value: value, strength: strength))
    bringIntoScope(name, declaredAt: slot)
  }

  func write(_ value: Slot?, to variable: Slot, at position: Position) {
    writtenVariables.append(variable)
    emit(.write(variable: variable, value: value), at: position)
  }

  /// The index of the parameter that a variable stands for, if it does.
  func parameter(declaredAt variable: Slot) -> Int32? {
    guard case .declare(_, let value?, _, _) = self[variable],
      case .parameter(let index) = self[value]
    else { return nil }
    return index
  }

  func declareParameters(_ names: [Name]) {
    for (index, name) in names.enumerated() where name != .none {
      let value = emit(.parameter(Int32(index)))
      declare(name, as: value)
    }
  }

  private func bringIntoScope(_ name: Name, declaredAt slot: Slot) {
    variableNames.append(name)
    declarations[name, default: []].append(slot)
  }

  // MARK: Scopes

  /// Lowers code whose variables and assumptions end with it.
  func inScope(_ body: () -> Void) {
    let scope = Scope(variableCount: variableNames.count, assumptionCount: assumptionCount)
    body()
    while variableNames.count > scope.variableCount {
      let name = variableNames.removeLast()
      declarations[name]?.removeLast()
    }
    while assumptionCount > scope.assumptionCount {
      emit(.endAssumption)
      assumptionCount -= 1
    }
  }

  /// Notes that the rest of the scope runs only if a `Bool` parameter has this value.
  func assume(parameter: Int32, is value: Bool) {
    emit(.assume(parameter: parameter, is: value))
    assumptionCount += 1
  }

  // MARK: Basic blocks

  func noteJump() { jumpCount += 1 }

  /// Notes that an error may keep the rest of the code from running.
  func noteThrow() { block.isConditional = true }

  /// Lowers code that may not run. If it can jump away, the code after it may not run either.
  func inBranch(_ branch: Branch, _ body: () -> Void) {
    let outer = block
    let jumpsBefore = jumpCount
    let start = Slot(instructions.count)
    let writesBefore = writtenVariables.count
    startBlock(like: outer)
    if branch != .postponed { block.isConditional = true }
    if branch == .choice { block.isOnOneBranch = true }
    if branch == .loop { block.isInLoop = true }
    inScope(body)

    if jumpCount == jumpsBefore {
      block = outer
    } else {
      startBlock(like: outer)
      block.isConditional = true
    }
    guard writtenVariables.count > writesBefore else { return }
    let joined = Set(writtenVariables[writesBefore...].filter { $0 < start }).sorted()
    writtenVariables.replaceSubrange(writesBefore..., with: joined)
    for variable in joined { emit(.join(variable: variable, since: start)) }
  }

  /// Lowers a closure or a block, and returns it as a value.
  ///
  /// - Parameter isInline: Whether it is run at once, as by `forEach`.
  func inClosure(named name: Name, isInline: Bool, at position: Position, body: () -> Void) -> Slot
  {
    emit(.beginClosure(name: name, isInline: isInline), at: position)
    let outer = block
    let jumpsBefore = jumpCount
    if !isInline { startBlock(like: BasicBlock(number: 0)) }
    closureDepth += 1
    inScope(body)
    closureDepth -= 1
    // A `return` leaves only the closure, so the code after the closure still runs.
    jumpCount = jumpsBefore
    block = outer
    return emit(.endClosure, at: position)
  }

  private func startBlock(like other: BasicBlock) {
    lastBlockNumber += 1
    block = BasicBlock(
      number: lastBlockNumber, isConditional: other.isConditional,
      isOnOneBranch: other.isOnOneBranch, isInLoop: other.isInLoop)
  }

  /// Moves the instructions from index `first` on into the current block, as if they always ran,
  /// if all that they do is to stop or clear things.
  ///
  /// That suits a branch such as `if let timer { timer.invalidate() }`, which does just what
  /// `timer?.invalidate()` does.
  func mergeReleases(from first: Int, by releasingCalls: Set<Name>) {
    for instruction in instructions[first...] {
      switch instruction.operation {
      case .call(let name, _, _) where releasingCalls.contains(name): continue
      case .store(_, _, let value?):
        guard case .constant = self[value] else { return }
      case .call, .beginClosure, .store: return
      default: continue
      }
    }
    for index in first..<instructions.count { instructions[index].block = block }
  }
}
