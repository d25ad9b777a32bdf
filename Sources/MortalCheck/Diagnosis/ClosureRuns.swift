/// Tells how often the code in one function's closures can run, by the calls that take them.
struct ClosureRuns {
  /// The basic blocks that may run many times for one call of the function.
  private var repeatingBlocks: Set<Int32> = []
  /// The basic blocks of the closures whose first result a dependency container keeps.
  private var sharedBlocks: Set<Int32> = []

  init(in function: Function) {
    let facts = function.file.facts
    let body = Array(facts.instructions[function.fact.body.range])
    let sharingSlots = Self.sharingSlots(in: body, arguments: facts.arguments)
    var openClosures: [(start: Int, isInline: Bool)] = []
    for (slot, instruction) in body.enumerated() {
      if case .beginClosure(_, let isInline) = instruction.operation {
        openClosures.append((slot, isInline))
      }
      guard case .endClosure = instruction.operation, let closure = openClosures.popLast(),
        !closure.isInline
      else { continue }
      let blocks = body[(closure.start + 1)..<slot].map(\.block.number)
      // A call comes right after its last argument.
      let callSlot = slot + 1
      if sharingSlots.contains(callSlot) { sharedBlocks.formUnion(blocks) }
      if callSlot == body.count || !Self.runsClosureOnce(body[callSlot]) {
        repeatingBlocks.formUnion(blocks)
      }
    }
  }

  func mayRepeat(_ block: BasicBlock) -> Bool { repeatingBlocks.contains(block.number) }

  /// Whether a block is in a closure such as `self { Store() }.singleton`.
  func makesSharedInstance(_ block: BasicBlock) -> Bool { sharedBlocks.contains(block.number) }

  private static func runsClosureOnce(_ instruction: Instruction) -> Bool {
    guard case .call(let name, _, _) = instruction.operation else { return false }
    return SingleRuns.calls.contains(name) && !instruction.block.isInLoop
  }

  /// The slots of the calls that register a closure with a container, which runs it only once.
  private static func sharingSlots(in body: [Instruction], arguments: [Argument]) -> Set<Int> {
    var slots: Set<Int> = []
    for (slot, instruction) in body.enumerated() {
      switch instruction.operation {
      case .call(SingleRuns.sharingCall, _, _):
        slots.insert(slot)
      case .member(let name, .value(let registration))
      where SingleRuns.sharingModifiers.contains(name):
        slots.insert(Int(registration))
      case .call(let name, let indices, .value(let registration))
      where SingleRuns.scopingCalls.contains(name):
        guard let argument = arguments[indices.range].first?.value,
          case .member(let scope, _) = body[Int(argument)].operation,
          SingleRuns.lastingScopes.contains(scope)
        else { continue }
        slots.insert(Int(registration))
      default:
        break
      }
    }
    return slots
  }
}
