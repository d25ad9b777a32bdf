/// The index of an instruction in its function's body. It also stands for the instruction's result.
typealias Slot = Int32

/// One step of a function's body. Only the steps that can move a reference are kept.
///
/// Local names are already resolved: a variable is the slot of the instruction that declares it.
/// In a method, `child.onTap = { self.close() }` becomes:
///
///     0  receiver
///     1  declare(self, value: 0)
///     2  beginClosure
///     3    declare($0)
///     4    read(variable: 1)
///     5    call(close, of: .value(4))
///     6    return(5)
///     7  endClosure
///     8  member(child, of: .implicit(receiver: 1))
///     9  store(onTap, of: .value(8), value: 7)
struct Instruction: BitwiseCopyable, Sendable {
  /// What stands before the dot of a member.
  enum Base: BitwiseCopyable, Sendable {
    case value(Slot)
    /// `super`. The slot has the value of `self`.
    case superclass(Slot)
    /// A bare name: a member of the variable `self`, a type or a global.
    case implicit(receiver: Slot?)
    /// A leading dot, as in `.init(…)`.
    case inferred
    /// An expression whose value is not followed.
    case unknown
  }

  enum Constant: BitwiseCopyable, Sendable {
    /// `nil` or an empty collection.
    case nothing
    case `true`, `false`
  }

  /// What may end a loop, besides its header.
  enum LoopExit: BitwiseCopyable, Sendable {
    case errorOfSequence, errorOfBody
    /// A `break`, a `return` or a `throw`.
    case jump
  }

  enum Operation: BitwiseCopyable, Sendable {
    case receiver
    case parameter(Int32)
    case constant(Constant)
    /// A string literal that may name a nib or a message handler.
    case text(Name)

    case declare(Name, value: Slot?, strength: Strength, isMutable: Bool)
    /// Declares an entry of the capture list of the closure that has just begun.
    case capture(Name, value: Slot?, strength: Strength)
    case read(variable: Slot)
    case write(variable: Slot, value: Slot?)
    /// Follows a branch that began at `since` and wrote a variable, which may now have either
    /// value.
    case join(variable: Slot, since: Slot)

    case member(Name, of: Base)
    case store(Name, of: Base, value: Slot?)
    /// Calls a function by name. The arguments are in ``FileFacts/arguments``.
    case call(Name, arguments: IndexRange, of: Base)
    /// Calls a closure.
    case invoke(Slot)
    case element(of: Slot)
    /// In a property wrapper's static subscript, the wrapper that the enclosing instance has.
    case wrapper(of: Slot)
    case insert(Slot?, into: Slot)
    /// An array, dictionary or tuple literal. The parts are in ``FileFacts/arguments``.
    case collection(IndexRange)
    /// One of two values, as `a ?? b` gives.
    case either(Slot, Slot)
    /// Gives a value a type, which is in ``FileFacts/typeReferences``.
    case cast(Slot?, to: Int32)
    /// The member that was just read may be `nil`. The code checks for that, or else uses `?.`.
    case unwrap(isChecked: Bool)

    /// Begins a closure or a local function. An inline closure is run at once, as by `forEach`.
    case beginClosure(name: Name, isInline: Bool)
    case endClosure
    case `return`(Slot)
    /// If the slots in the range run, the slots from its end up to `upTo` do not.
    case excludes(IndexRange, upTo: Slot)
    /// The code up to the matching `endAssumption` runs only if a `Bool` parameter has this value.
    case assume(parameter: Int32, is: Bool)
    case endAssumption
    /// Follows a loop that awaits, and that only cancellation or the end of its sequence can end.
    /// The variables that stay alive through the loop are in ``FileFacts/arguments``.
    case endlessLoop(variables: IndexRange, start: Slot, sequence: Slot?, exit: LoopExit?)
  }

  var operation: Operation
  var position: Position
  var block: BasicBlock
}

/// Identifies the instructions of a function that run together or not at all.
///
/// The code after a branch goes on in the block from before it, unless the branch can jump away.
struct BasicBlock: Equatable, BitwiseCopyable, Sendable {
  /// A block that no instruction is in.
  static let detached = BasicBlock(number: -1, isConditional: true, isOnOneBranch: true)

  let number: Int32
  /// Whether its function or closure can finish without running it.
  var isConditional = false
  /// Whether it lies on one side of a real choice. A test for `nil` is no such choice.
  var isOnOneBranch = false
  var isInLoop = false

  static func == (left: BasicBlock, right: BasicBlock) -> Bool { left.number == right.number }
}

struct Argument: BitwiseCopyable, Sendable {
  var label = Name.none
  var value: Slot?
  /// Whether it is the first trailing closure, whose label the call leaves out.
  var isTrailing = false
  /// Whether it is a closure that is written in place and awaits nothing.
  var isSynchronousClosure = false
}
