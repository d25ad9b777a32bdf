import MortalSystem

/// Classes, structs, enums and protocols, and the scopes that they are declared in.
extension MangledNameParser {
  private typealias Abbreviations = [(kind: Declaration.Kind, names: [Unicode.Scalar: String])]

  /// The letters after `S`, from `StandardTypesMangling.def`.
  private static let standardTypes: Abbreviations = [
    (.enum, ["q": "Optional"]),
    (
      .struct,
      [
        "a": "Array", "b": "Bool", "D": "Dictionary", "d": "Double", "f": "Float", "h": "Set",
        "I": "DefaultIndices", "i": "Int", "J": "Character", "N": "ClosedRange", "n": "Range",
        "O": "ObjectIdentifier", "P": "UnsafePointer", "p": "UnsafeMutablePointer",
        "R": "UnsafeBufferPointer", "r": "UnsafeMutableBufferPointer", "S": "String",
        "s": "Substring", "u": "UInt", "V": "UnsafeRawPointer", "v": "UnsafeMutableRawPointer",
        "W": "UnsafeRawBufferPointer", "w": "UnsafeMutableRawBufferPointer",
      ]
    ),
    (
      .protocol,
      [
        "B": "BinaryFloatingPoint", "E": "Encodable", "e": "Decodable", "F": "FloatingPoint",
        "G": "RandomNumberGenerator", "H": "Hashable", "j": "Numeric",
        "K": "BidirectionalCollection", "k": "RandomAccessCollection", "L": "Comparable",
        "l": "Collection", "M": "MutableCollection", "m": "RangeReplaceableCollection",
        "Q": "Equatable", "T": "Sequence", "t": "IteratorProtocol", "U": "UnsignedInteger",
        "X": "RangeExpression", "x": "Strideable", "Y": "RawRepresentable", "y": "StringProtocol",
        "Z": "SignedInteger", "z": "BinaryInteger",
      ]
    ),
  ]

  /// The letters after `Sc`.
  private static let concurrencyTypes: Abbreviations = [
    (.class, ["M": "MainActor"]),
    (
      .struct,
      [
        "C": "CheckedContinuation", "c": "UnsafeContinuation", "E": "CancellationError",
        "e": "UnownedSerialExecutor", "G": "TaskGroup", "g": "ThrowingTaskGroup", "J": "UnownedJob",
        "P": "TaskPriority", "S": "AsyncStream", "s": "AsyncThrowingStream", "T": "Task",
        "t": "UnsafeCurrentTask",
      ]
    ),
    (
      .protocol,
      [
        "A": "Actor", "F": "Executor", "f": "SerialExecutor", "h": "TaskExecutor",
        "I": "AsyncIteratorProtocol", "i": "AsyncSequence",
      ]
    ),
  ]

  mutating func parseStandardType() throws(Malformed) {
    if scanner.skip("oC") { return stack.append(.scope([Toolchain.foreignModule])) }
    if scanner.skip("g") {
      let optional = resolver.declaration(named: ["Swift", "Optional"], kind: .enum)
      return pushSubstitutable(form: .nominal(optional, arguments: [try popType()]))
    }
    let count = try scanner.natural() ?? 1
    let table = scanner.skip("c") ? Self.concurrencyTypes : Self.standardTypes
    let letter = try scanner.next()
    guard count < Self.stackLimit, let group = table.first(where: { $0.names[letter] != nil }),
      let name = group.names[letter]
    else { throw Malformed() }
    let declaration = resolver.declaration(named: ["Swift", name], kind: group.kind)
    for _ in 0..<count { push(.nominal(declaration, arguments: [])) }
  }

  mutating func parseNominal(_ kind: Declaration.Kind) throws(Malformed) {
    pushSubstitutable(form: .nominal(try popDeclaration(kind), arguments: []))
  }

  /// Parses what can enclose a type: an extension, a function, a closure, or a private scope.
  mutating func parseScope(_ code: Unicode.Scalar) throws(Malformed) {
    switch code {
    case "E":
      _ = pop(.signature)
      try popScope()
    case "L":
      // A private name has a discriminator after it, and a local one an index.
      if scanner.skip("L") { try popIdentifier() } else { try scanner.index() }
      return
    case "F":
      _ = pop(.signature)
      guard case .function(_, let parameters, _) = try popFunction(.closure) else { return }
      if !pop(.emptyList) {
        for _ in parameters where !pop(.firstElement) { try popIdentifier() }
      }
      try popIdentifier()
    case "f":
      guard scanner.skip("Uu") else { throw Malformed() }
      try scanner.index()
      try popType()
    default:
      break
    }
    stack.append(.scope(try popScope()))
  }

  mutating func parseBoundGeneric() throws(Malformed) {
    let arguments = try popGenericArguments()
    guard let declaration = try popType().declaration else { throw Malformed() }
    pushSubstitutable(form: .nominal(declaration, arguments: arguments))
  }

  /// Pops one list of arguments for each level of nesting, and joins them.
  @discardableResult
  mutating func popGenericArguments() throws(Malformed) -> [TypeRef] {
    while pop(.retroactiveConformance) { continue }
    var arguments: [TypeRef] = []
    while !pop(.emptyList) {
      if !pop(.firstElement) { arguments.append(try popType()) }
    }
    return arguments.reversed()
  }

  mutating func parseExistential(isClassBound: Bool) throws(Malformed) {
    let protocols = try popList { parser throws(Malformed) in try parser.popProtocol() }
    let shape = resolver.existential(of: protocols, isClassBound: isClassBound)
    push(shape.map { .existential($0) } ?? .unknown)
  }

  @discardableResult
  mutating func popProtocol() throws(Malformed) -> Declaration {
    guard let type = popTypeIfPresent() else { return try popDeclaration(.protocol) }
    guard let declaration = type.declaration, declaration.kind == .protocol else {
      throw Malformed()
    }
    return declaration
  }

  @discardableResult
  mutating func popScope() throws(Malformed) -> [String] {
    switch stack.popLast() {
    case .scope(let names): return names
    case .identifier(let module): return [module]
    case .type(let type):
      if let scopes = type.declaration?.scopes { return scopes.compactMap(\.name) }
    case .shape, .mark, nil: break
    }
    throw Malformed()
  }

  private mutating func popDeclaration(_ kind: Declaration.Kind) throws(Malformed) -> Declaration {
    let name = try popIdentifier()
    return resolver.declaration(named: try popScope() + [name], kind: kind)
  }
}
