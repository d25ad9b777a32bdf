import Foundation

/// Looks through a property wrapper's stored properties for the place of its wrapped value.
struct WrapperSurvey<Value> {
  /// The variables of the type `Value` or `Value?`.
  private(set) var variables: [Storage<Value>] = []
  /// Whether some other part could hold the value, or lead to it.
  private var isInDoubt = false
  private var hasOptionalVariable = false
  /// Whether a constant of the wrapped type could be a key to where the value is kept.
  private var hasPossibleKey = false

  init(of wrapper: StoredField) {
    guard wrapper.isStrong else { return }
    enter(wrapper, references: [], base: 0, isConstant: false, depth: 4)
  }

  /// The stored `wrappedValue`, or else the only part of the wrapper that could hold the value.
  ///
  /// Among several, no test tells the value from an index, a limit or a fallback that equals it.
  var storage: Storage<Value>? {
    guard variables.count == 1, !isInDoubt else { return nil }
    // Beside an optional variable, such a constant is what the getter gives for nil.
    return hasPossibleKey && !hasOptionalVariable ? nil : variables[0]
  }

  private mutating func enter(
    _ holder: StoredField, references: [Int], base: Int, isConstant: Bool, depth: Int
  ) {
    let all = StoredField.all(declaredBy: holder.type)
    guard depth > 0, !all.isEmpty, !(holder.type is any _ArchivableClass.Type) else {
      isInDoubt = true
      return
    }
    let isObject = holder.type is AnyClass
    let references = isObject ? references + [base + holder.offset] : references
    let base = isObject ? 0 : base + holder.offset
    // Part of a struct that is held by a `let` is a constant too.
    let isConstant = !isObject && (isConstant || !holder.isVariable)
    let wrapped = all.filter { $0.name == "wrappedValue" }
    if wrapped.isEmpty, Self.inheritsFields(holder.type) { isInDoubt = true }
    for field in wrapped.isEmpty ? all : wrapped {
      let isVariable = field.isVariable && !isConstant
      let isWrappedType = field.type == Value.self || field.type == Value?.self
      // The inside of another module's type, such as the count of an array, is not the wrapper's.
      let isOwn = TypeName.module(of: field.type) == TypeName.module(of: holder.type)
      if !field.isStrong {
        isInDoubt = true
      } else if isWrappedType, isVariable {
        addVariable(field, references: references, base: base)
      } else if Self.holdsNoValue(field.type, isVariable: isVariable) {
        continue
      } else if isWrappedType {
        hasPossibleKey = true
      } else if isOwn || !wrapped.isEmpty {
        enter(field, references: references, base: base, isConstant: isConstant, depth: depth - 1)
      } else {
        isInDoubt = true
      }
    }
  }

  private mutating func addVariable(_ field: StoredField, references: [Int], base: Int) {
    let form: Storage<Value>.Form = field.type == Value.self ? .strong : .optional
    if form == .optional { hasOptionalVariable = true }
    variables.append(Storage(references: references, offset: base + field.offset, form: form))
  }

  /// Whether a part is a flag, a lock or a constant bound.
  private static func holdsNoValue(_ type: Any.Type, isVariable: Bool) -> Bool {
    if type == Bool.self || type is any NSLocking.Type { return true }
    return !isVariable && (type is any Numeric.Type || type is any RangeExpression.Type)
  }

  private static func inheritsFields(_ type: Any.Type) -> Bool {
    guard let type = type as? AnyClass else { return false }
    let ancestors = sequence(first: type, next: _getSuperclass).dropFirst()
    return ancestors.contains { !StoredField.all(declaredBy: $0).isEmpty }
  }
}
