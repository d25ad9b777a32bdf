/// The result of an instruction: its position in the body of its function.
typealias Slot = Int32

/// One step of a function's body, reduced to what can move a reference.
///
/// Local names are resolved already. A variable is the slot of the instruction that declares it.
struct Instruction: BitwiseCopyable, Sendable {
  /// What a member is looked up in.
  enum Base: BitwiseCopyable, Sendable {
    case value(Slot)
    /// `super`, with the value of `self`.
    case superclass(Slot)
    /// Nothing is written: it is a member of the variable `self`, a type or a global.
    case implicit(receiver: Slot?)
    /// A leading dot.
    case inferred
    case unknown
  }

  enum Constant: BitwiseCopyable, Sendable {
    /// `nil` or an empty collection.
    case nothing
    case `true`, `false`
  }

  /// What may end a loop with an error.
  enum Thrower: BitwiseCopyable, Sendable {
    case sequence, body
  }

  enum Operation: BitwiseCopyable, Sendable {
    case receiver
    case parameter(Int32)
    case constant(Constant)
    case text(Name)

    case declare(Name, value: Slot?, strength: Strength, isMutable: Bool)
    /// Declares an entry of the capture list of the closure that has just begun.
    case capture(Name, value: Slot?, strength: Strength)
    case read(variable: Slot)
    case write(variable: Slot, value: Slot?)

    case member(Name, of: Base)
    case store(Name, of: Base, value: Slot?)
    /// The arguments are in ``FileFacts/arguments``.
    case call(Name, arguments: Run, of: Base)
    /// Calls a closure.
    case invoke(Slot)
    case element(of: Slot)
    case insert(Slot?, into: Slot)
    /// An array, a dictionary or a tuple of some ``FileFacts/arguments``.
    case collection(Run)
    case either(Slot, Slot)
    /// The type is in ``FileFacts/typeReferences``.
    case cast(Slot?, to: Int32)
    /// Allows for `nil` in the instruction before: with `?`, or else by a check.
    case unwrap(isChecked: Bool)

    /// An inline closure is one that its callee runs at once, as `forEach` does.
    case beginClosure(name: Name, isInline: Bool)
    case endClosure
    case `return`(Slot)
    /// If the slots of a branch run, those from its end up to another slot do not.
    case excludes(Run, upTo: Slot)
    /// What follows runs only if a `Bool` parameter has this value, up to the matching end.
    case assume(parameter: Int32, is: Bool)
    case endAssumption
    /// A loop that waits, and that nothing but cancelling or the end of its sequence leaves.
    /// The variables that live through it are in ``FileFacts/arguments``.
    case endlessLoop(variables: Run, sequence: Slot?, thrower: Thrower?)
  }

  var operation: Operation
  var position: Position
  /// Instructions of one function with the same number run together or not at all.
  var stretch: Int32
}

struct Argument: BitwiseCopyable, Sendable {
  var label = Name.none
  var value: Slot?
  var isTrailing = false
}
