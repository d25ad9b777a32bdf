/// The state that the readers of one Objective-C function's statements and expressions share.
///
/// They lower the code as they parse it, in one pass and with no tree.
final class ObjectiveCBody {
  /// An expression that is not evaluated yet, since it may turn out to be assigned to.
  enum Operand {
    case value(Slot?)
    case variable(Slot, Position)
    case member(Name, of: Instruction.Base, Position)
    case element(of: Slot)
    /// A capitalised name, which is most likely a class. `[Name alloc]` is this too.
    case type(String, Position)
    case superclass
  }

  let cursor: TokenCursor
  let builder: FactBuilder
  let code: BodyBuilder
  let declarators: DeclaratorReader
  /// The function's type, as an index in ``FileFacts/types``.
  let owner: Int32?
  /// The method's own `self`.
  ///
  /// An instance variable and `super` use this one even where `@strongify` has declared another.
  let receiver: Slot?

  init(of function: FunctionFact, cursor: TokenCursor, builder: FactBuilder) {
    self.cursor = cursor
    self.builder = builder
    code = BodyBuilder(start: function.position)
    declarators = DeclaratorReader(cursor: cursor, builder: builder)
    owner = function.owner
    receiver = owner == nil ? nil : code.declare(builder.name("self"), as: code.emit(.receiver))
  }

  /// Runs `lower` one level deeper. At the limit, the rest of the group is passed over instead.
  func nested<Result>(_ lower: () -> Result) -> Result? {
    guard builder.descend(at: cursor.offset) else {
      cursor.skipToEnd()
      return nil
    }
    defer { builder.ascend() }
    return lower()
  }

  // MARK: Operands

  @discardableResult
  func load(_ operand: Operand) -> Slot? {
    switch operand {
    case .value(let slot): slot
    case .variable(let variable, let position): code.emit(.read(variable: variable), at: position)
    case .member(let name, let base, let position): code.emit(.member(name, of: base), at: position)
    case .element(let collection): code.emit(.element(of: collection))
    case .type(let name, let position):
      code.emit(.member(typeName(name), of: .implicit(receiver: receiver)), at: position)
    case .superclass: receiver.map { code.emit(.read(variable: $0)) }
    }
  }

  /// Evaluates an operand as the receiver of a message or a dot.
  func base(_ operand: Operand) -> Instruction.Base {
    guard let value = load(operand) else { return .unknown }
    if case .superclass = operand { return .superclass(value) }
    return .value(value)
  }

  func assign(_ value: Slot?, to target: Operand, at position: Position) {
    switch target {
    case .variable(let variable, _):
      // After `self = [super init]`, it is still the same object.
      if variable != receiver { code.write(value, to: variable, at: position) }
    case .member(let name, let base, _):
      code.emit(.store(name, of: base, value: value), at: position)
    case .type(let name, _):
      let base = Instruction.Base.implicit(receiver: receiver)
      code.emit(.store(builder.name(name), of: base, value: value), at: position)
    case .element(let collection): code.emit(.insert(value, into: collection), at: position)
    case .value, .superclass: break
    }
  }

  private func typeName(_ name: String) -> Name { builder.name(ObjectiveCNames.type(name)) }

  // MARK: Values

  func cast(_ value: Slot?, to type: TypeReference) -> Slot? {
    guard type.isKnown else { return value }
    return code.emit(.cast(value, to: builder.facts.typeReferences.appendIndexed(type)))
  }

  func collection(of elements: [Slot]) -> Slot {
    let parts = elements.map { Argument(value: $0) }
    return code.emit(.collection(builder.facts.arguments.appendIndexed(contentsOf: parts)))
  }

  @discardableResult
  func call(
    _ signature: ObjectiveCNames.Signature, with values: [Slot?], on base: Instruction.Base,
    at position: Position
  ) -> Slot {
    let arguments = zip(signature.labels, values).map {
      Argument(label: builder.name($0), value: $1)
    }
    let indices = builder.facts.arguments.appendIndexed(contentsOf: arguments)
    return code.emit(
      .call(builder.name(signature.name), arguments: indices, of: base), at: position)
  }

  /// Emits a call that has no arguments.
  @discardableResult
  func call(_ name: String, on base: Instruction.Base, at position: Position) -> Slot {
    call(ObjectiveCNames.Signature(name: name, labels: []), with: [], on: base, at: position)
  }
}
