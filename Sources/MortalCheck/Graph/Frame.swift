/// One run through a function's instructions: where it has got to, and their results so far.
final class Frame {
  let function: Function
  /// The instruction that is being run.
  private(set) var slot: Slot = 0
  /// How many closures around the instruction run at some other time than the function.
  var deferredClosureDepth = 0

  private let body: ArraySlice<Instruction>
  private var values: [Value] = []

  /// For each slot, the method that is called on its value.
  private lazy var methodsByReceiver: [Slot: Name] = {
    var methods: [Slot: Name] = [:]
    for instruction in body {
      if case .call(let name, _, of: .value(let receiver)) = instruction.operation {
        methods[receiver] = name
      }
    }
    return methods
  }()

  /// For each slot whose value is stored in a property, that property.
  private lazy var propertiesByValue: [Slot: Name] = {
    var properties: [Slot: Name] = [:]
    for instruction in body {
      if case .store(let name, _, let value?) = instruction.operation { properties[value] = name }
    }
    return properties
  }()

  /// The slots whose values are stored, passed on or returned.
  private lazy var usedSlots: Set<Slot> = {
    var slots: Set<Slot> = []
    for instruction in body {
      switch instruction.operation {
      case .store(_, _, let value?), .write(_, let value?), .declare(_, let value?, _, _),
        .insert(let value?, _), .cast(let value?, _):
        slots.insert(value)
      case .either(let first, let second): slots.formUnion([first, second])
      case .call(_, let indices, _), .collection(let indices):
        slots.formUnion(arguments(indices).compactMap(\.value))
      // A body's only expression counts as returned, even if the function returns nothing.
      case .return(let value) where function.fact.result.isKnown || function.kind == .initialValue:
        slots.insert(value)
      default: break
      }
    }
    return slots
  }()

  init(_ function: Function) {
    self.function = function
    body = function.file.facts.instructions[function.fact.body.range]
  }

  /// Evaluates each instruction once, in order, and stays at the last.
  func run(_ evaluate: (Instruction.Operation) -> Value) {
    values.reserveCapacity(body.count)
    for (index, instruction) in body.enumerated() {
      slot = Slot(index)
      let value = evaluate(instruction.operation)
      values.append(value)
    }
  }

  /// Finishes an earlier instruction, so that what it does gets that instruction's position.
  func resume(_ earlierSlot: Slot, _ finish: () -> Value) -> Value {
    let currentSlot = slot
    slot = earlierSlot
    defer { slot = currentSlot }
    return finish()
  }

  // MARK: Instructions

  var point: ProgramPoint {
    let instruction = body[body.startIndex + Int(slot)]
    return ProgramPoint(
      function: function, position: instruction.position, block: instruction.block,
      isDeferred: deferredClosureDepth > 0)
  }

  func instruction(at slot: Slot) -> Instruction? {
    Int(slot) < body.count ? body[body.startIndex + Int(slot)] : nil
  }

  var nextOperation: Instruction.Operation? { instruction(at: slot + 1)?.operation }

  /// The method that is called on the current instruction's result: `b` in `a().b()`.
  var methodCalledOnResult: Name? { methodsByReceiver[slot] }

  /// The property that the current instruction's result is stored in: `b` in `b = a()`.
  var propertyStoringResult: Name? { propertiesByValue[slot] }

  /// Whether the code does nothing with the current instruction's result.
  var dropsResult: Bool { methodCalledOnResult == nil && !usedSlots.contains(slot) }

  // MARK: Values

  /// The value in a slot. With no slot, it is an unknown value.
  subscript(slot: Slot?) -> Value {
    guard let slot else { return Value() }
    return values[Int(slot)]
  }

  func assign(_ value: Value, toVariable slot: Slot) { values[Int(slot)] = value }

  func arguments(_ indices: IndexRange) -> ArraySlice<Argument> {
    function.file.facts.arguments[indices.range]
  }

  func call(_ name: Name, _ indices: IndexRange) -> Call {
    let operands = arguments(indices).map {
      Call.Operand(
        label: $0.label, isTrailing: $0.isTrailing, isSynchronousClosure: $0.isSynchronousClosure,
        value: self[$0.value])
    }
    return Call(name: name, arguments: operands)
  }
}
