/// The types that have no declaration: builtins, tuples, functions, metatypes and boxes.
extension MangledNameParser {
  mutating func parseBuiltin() throws(Malformed) {
    let builtin: TypeRef.Builtin
    switch try scanner.next() {
    case "o", "O": builtin = .object
    case "b": builtin = .bridgeObject
    case "p": builtin = .rawPointer
    case "c", "j": builtin = .handle
    case "e", "I": builtin = .handlePair
    case "w": builtin = .integer(bits: 64)
    case "i": builtin = .integer(bits: try scanner.index() - 1)
    case "f":
      let bits = try scanner.index() - 1
      let size = bits == 80 ? 16 : bits / 8
      builtin = .bytes(size, alignment: size)
    // An existential's buffer, and then the storage of an actor.
    case "B": builtin = .bytes(24, alignment: 8)
    case "D", "d": builtin = .bytes(96, alignment: 16)
    case "v":
      let count = try scanner.index() - 1
      let width =
        switch try popType().form {
        case .builtin(.integer(let bits)): bits / 8
        case .builtin(.bytes(let size, _)): size
        default: throw Malformed()
        }
      guard count <= 4096, width <= 16 else { throw Malformed() }
      builtin = .bytes(count * width, alignment: min(count * width, 16))
    case "V":
      let element = try popType()
      return push(.fixedArray(count: try popType(), element: element))
    default:
      return push(.unknown)
    }
    push(.builtin(builtin))
  }

  mutating func popTuple() throws(Malformed) -> TypeRef.Form {
    let elements = try popList { parser throws(Malformed) in
      _ = parser.pop(.variadic)
      return (label: parser.popIdentifierIfPresent(), type: try parser.popType())
    }
    return .tuple(elements.map(\.type), labels: elements.map(\.label))
  }

  mutating func popFunction(_ kind: TypeRef.FunctionKind) throws(Malformed) -> TypeRef.Form {
    while pop(.functionAnnotation) { continue }
    var parameters = pop(.emptyList) ? [] : [try popType()]
    if case .tuple(let elements, _) = parameters.first?.form { parameters = elements }
    let result = pop(.emptyList) ? resolver.type(.tuple([], labels: [])) : try popType()
    return .function(kind, parameters: parameters, result: result)
  }

  /// Passes over an attribute of a function or of its parameter, such as `async` or `isolated`.
  mutating func parseAnnotation() throws(Malformed) {
    switch try scanner.next() {
    case "i", "k", "t", "u", "g": return stack.append(.type(try popType()))
    case "c", "K": try popType()
    case "j": _ = try scanner.next()
    case "a", "b", "A", "C", "T": break
    default: throw Malformed()
    }
    stack.append(.mark(.functionAnnotation))
  }

  /// Parses a function type as the compiler's back end sees it, which is how captures are recorded.
  mutating func parseLoweredFunction() throws(Malformed) {
    if scanner.skip("s") {
      try popGenericArguments()
      try require(.signature)
    }
    if scanner.skip("I") { try popGenericArguments() }
    if pop(.signature) { scanner.skip("P") }
    for attribute in ["e", "A", "N", "dlfr"] { scanner.skip(attribute) }

    var kind: TypeRef.FunctionKind = try scanner.next() == "t" ? .pointer : .closure
    let hasForeignType = scanner.skip("z") && "BC".unicodeScalars.contains(scanner.current)
    if scanner.skip("B") { kind = .block } else if scanner.skip("CMJKW") { kind = .pointer }
    if hasForeignType { try scanner.countedBytes() }
    for attribute in ["AIG", "h", "H"] { scanner.skip(attribute) }

    // Each parameter and result has one letter for its convention, and perhaps some flags.
    while !scanner.skip("_") {
      if scanner.skip("TILYzw") { continue }
      _ = try scanner.next()
      try popType()
    }
    push(.function(kind, parameters: [], result: nil))
  }

  /// Parses what follows an `X`.
  mutating func parseSpecialType() throws(Malformed) {
    let code = try scanner.next()
    switch code {
    case "w": push(.stored(.weak, try popType()))
    case "o": push(.stored(.unowned, try popType()))
    case "u": push(.stored(.unsafe, try popType()))
    case "D": stack.append(.type(try popType()))
    case "E", "A", "K": push(try popFunction(.closure))
    case "B", "L": push(try popFunction(.block))
    case "C", "f": push(try popFunction(.pointer))
    case "z":
      let kind: TypeRef.FunctionKind = try scanner.next() == "B" ? .block : .pointer
      try scanner.countedBytes()
      push(try popFunction(kind))
    case "M": push(.metatype(try popType(), isThin: try scanner.next() == "t"))
    case "m", "p":
      if code == "m" { _ = try scanner.next() }
      push(.existentialMetatype(try popType()))
    case "l", "c":
      if code == "c" { try popType() }
      try parseExistential(isClassBound: true)
    case "P":
      try popList { parser throws(Malformed) in try parser.require(.requirement) }
    case "j":
      while pop(.retroactiveConformance) || popTypeIfPresent() != nil { continue }
      guard case .shape(let shape) = stack.popLast() else { throw Malformed() }
      push(resolver.existential(ofShape: shape)?.form ?? .unknown)
    case "x", "X":
      // A captured variable lives in a box, which describes its own contents.
      if code == "X" {
        try require(.signature)
        try popTypes()
      }
      try popTypes()
      push(.builtin(.object))
    default: throw Malformed()
    }
  }

  @discardableResult
  mutating func popTypes() throws(Malformed) -> [TypeRef] {
    try popList { parser throws(Malformed) in try parser.popType() }
  }
}
