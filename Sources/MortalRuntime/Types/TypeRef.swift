import MortalSystem

/// A Swift type in the program that is being read.
///
/// A ``TypeTable`` makes only one of each, so comparing two is as cheap as comparing pointers.
package final class TypeRef: Hashable {
  enum Form: Hashable {
    /// The arguments of the enclosing types come first.
    case nominal(Declaration, arguments: [TypeRef])
    case tuple([TypeRef], labels: [String?])
    case function(FunctionKind, parameters: [TypeRef], result: TypeRef?)
    case existential(Existential)
    /// A thin metatype takes no space. `nil` leaves that to the instance type.
    case metatype(TypeRef, isThin: Bool?)
    case existentialMetatype(TypeRef)
    /// A `weak`, `unowned` or `unowned(unsafe)` reference.
    case stored(Strength, TypeRef)
    case builtin(Builtin)
    case fixedArray(count: TypeRef, element: TypeRef)
    case integer(Int)
    case pack([TypeRef])
    case expansion(pattern: TypeRef, count: TypeRef)
    case parameter(depth: Int, index: Int)
    case member(of: TypeRef, name: String)
    case unknown
  }

  enum FunctionKind: Hashable { case closure, block, pointer }

  /// The shape of an `any P`.
  struct Existential: Hashable {
    enum Container: Hashable { case opaque, object, error }

    var protocols: [Declaration]
    var container: Container
    var witnessTables: Int

    fileprivate func name(withModules: Bool) -> String {
      if protocols.isEmpty { return container == .object ? "AnyObject" : "Any" }
      let names = protocols.map { $0.name(with: [], withModule: withModules) }
      return "any " + names.joined(separator: " & ")
    }
  }

  enum Builtin: Hashable {
    case object, bridgeObject, rawPointer
    /// A pointer to a runtime structure, which never has a very low address.
    case handle
    case handlePair
    case integer(bits: Int)
    case bytes(Int, alignment: Int)
  }

  let form: Form
  /// How deeply other types nest inside it.
  let depth: Int
  let hasParameters: Bool
  /// Whether it, or a type inside it, was declared outside the toolchain.
  package let involvesUser: Bool

  fileprivate init(_ form: Form) {
    self.form = form
    let children = form.children
    depth = 1 + (children.map(\.depth).max() ?? 0)
    hasParameters =
      if case .parameter = form { true } else { children.contains(where: \.hasParameters) }
    let isUsers =
      if case .nominal(let declaration, _) = form { !declaration.isToolchain } else { false }
    involvesUser = isUsers || children.contains(where: \.involvesUser)
  }

  package var declaration: Declaration? {
    if case .nominal(let declaration, _) = form { declaration } else { nil }
  }

  package var isUnknown: Bool { form == .unknown }

  var isOptional: Bool { declaration?.qualifiedName == "Swift.Optional" }

  package var arguments: [TypeRef] {
    if case .nominal(_, let arguments) = form { arguments } else { [] }
  }

  /// The name with its module, cut short if it is very long.
  package private(set) lazy var name = Self.shortened(form.name(withModules: true))
  /// The name as people write it.
  package private(set) lazy var shortName = Self.shortened(form.name(withModules: false))

  private static func shortened(_ name: String) -> String {
    name.utf8.count > 2000 ? name.prefix(2000) + "…" : name
  }

  package static func == (left: TypeRef, right: TypeRef) -> Bool { left === right }

  package func hash(into hasher: inout Hasher) { hasher.combine(ObjectIdentifier(self)) }
}

extension TypeRef.Form {
  var children: [TypeRef] {
    switch self {
    case .nominal(_, let types), .tuple(let types, _), .pack(let types): types
    case .function(_, let parameters, let result): parameters + [result].compactMap(\.self)
    case .metatype(let type, _), .existentialMetatype(let type), .stored(_, let type): [type]
    case .member(let type, _): [type]
    case .fixedArray(let first, let second), .expansion(let first, let second): [first, second]
    case .existential, .builtin, .integer, .parameter, .unknown: []
    }
  }

  fileprivate func name(withModules: Bool) -> String {
    func name(_ type: TypeRef) -> String { withModules ? type.name : type.shortName }
    func list(_ types: [TypeRef]) -> String { types.map(name).joined(separator: ", ") }
    return switch self {
    case .nominal(let declaration, let arguments):
      declaration.name(with: arguments.map(name), withModule: withModules)
    case .tuple(let elements, _): "(\(list(elements)))"
    case .function(_, let parameters, let result):
      "(\(list(parameters))) -> \(result.map(name) ?? "_")"
    case .existential(let existential): existential.name(withModules: withModules)
    case .metatype(let type, _), .existentialMetatype(let type): name(type) + ".Type"
    case .stored(_, let type): name(type)
    case .fixedArray(let count, let element): "[\(name(count)) of \(name(element))]"
    case .integer(let value): String(value)
    case .pack(let elements): list(elements)
    case .member(let type, let member): "\(name(type)).\(member)"
    case .builtin, .expansion, .parameter, .unknown: "_"
    }
  }
}

/// Makes each ``TypeRef`` once.
final class TypeTable {
  /// Types that nest deeper become unknown, which bounds every recursion over a type.
  static let depthLimit = 100

  let unknown = TypeRef(.unknown)

  private var types: [TypeRef.Form: TypeRef] = [:]

  func callAsFunction(_ form: TypeRef.Form) -> TypeRef {
    if let known = types[form] { return known }
    let type = TypeRef(form)
    guard type.depth <= Self.depthLimit, form != .unknown else { return unknown }
    types[form] = type
    return type
  }
}
