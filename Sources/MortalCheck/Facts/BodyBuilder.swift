/// Collects the instructions of one function, in either language.
///
/// It tracks the variables in scope and the current basic block.
final class BodyBuilder {
  /// The state to go back to when a scope ends.
  struct Scope {
    fileprivate let variableCount: Int
    fileprivate let assumptionCount: Int
  }

  private(set) var instructions: [Instruction] = []
  /// The variables in scope, the innermost last.
  private(set) var variableNames: [Name] = []
  /// The block that new instructions go in.
  var block = BasicBlock(number: 0)

  private let start: Position
  /// The declarations of each name in scope, the innermost last.
  private var declarations: [Name: [Slot]] = [:]
  private var lastBlockNumber: Int32 = 0
  /// How many conditions on `Bool` parameters enclose the next instruction.
  private var assumptionCount = 0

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

  func beginScope() -> Scope {
    Scope(variableCount: variableNames.count, assumptionCount: assumptionCount)
  }

  /// Ends the variables and the assumptions that were added since `scope` began.
  func endScope(_ scope: Scope) {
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

  func startBlock() {
    lastBlockNumber += 1
    block = BasicBlock(number: lastBlockNumber)
  }

  /// Moves the instructions from index `first` on into the current block, as if they always ran.
  ///
  /// That suits a branch such as `if let timer { timer.invalidate() }`, which is skipped only when
  /// there is nothing to release.
  func mergeIntoCurrentBlock(from first: Int) {
    for index in first..<instructions.count { instructions[index].block = block }
  }
}
