/// Generic parameters, their requirements, and conformances.
extension MangledNameParser {
  /// Parses an associated type, a pack, or an opaque type.
  mutating func parseDependentType() throws(Malformed) {
    let code = try scanner.next()
    switch code {
    case "z", "Z": try parseMember(of: .parameter(depth: 0, index: 0), isPath: code == "Z")
    case "y", "Y": try parseMember(of: try scanner.parameter(), isPath: code == "Y")
    case "x", "X", "a": try parseMember(of: nil, isPath: code == "X")
    case "P": push(.pack(try popTypes()))
    case "p":
      let count = try popType()
      push(.expansion(pattern: try popType(), count: count))
    case "o":
      // The compiler records the type behind `some P` instead wherever it can see it.
      try scanner.index()
      try popGenericArguments()
      try require(.opaqueDeclaration)
      pushSubstitutable(form: .unknown)
    default: throw Malformed()
    }
  }

  /// Passes over one requirement of a generic signature, which has no effect on layout.
  ///
  /// Its letter says what the subject is, and also what is asked of the subject.
  mutating func parseRequirement() throws(Malformed) {
    let hasCode = "bBcChiIjJlLmMpPQsStTvV".unicodeScalars.contains(scanner.current)
    let code = hasCode ? try scanner.next() : " "
    func isAmong(_ codes: String) -> Bool { codes.unicodeScalars.contains(code) }

    // An inverse such as `~Copyable` has the number of its protocol.
    if isAmong("iIjJ") { try scanner.index() }

    // The subject is a type on the stack, an associated type, or a parameter.
    if isAmong("BILQS") {
      try popType()
    } else if isAmong("cCjJmMpPtT") {
      try parseMember(of: try scanner.parameter(), isPath: isAmong("CJMPT"))
      try popType()
    } else {
      try scanner.parameter()
    }

    // It must conform to a protocol, inherit from or equal a type, or have a layout.
    if isAmong(" pPQ") {
      try popProtocol()
    } else if isAmong("bBcChsStTV") {
      try popType()
    } else if isAmong("lLmM") {
      guard scanner.skip("BCDNRSTU") else { throw Malformed() }
    }
    stack.append(.mark(.requirement))
  }

  mutating func parseSignature(hasCounts: Bool) throws(Malformed) {
    while hasCounts, !scanner.skip("l") {
      if !scanner.skip("z") { try scanner.index() }
    }
    while pop(.requirement) { continue }
    stack.append(.mark(.signature))
  }

  /// Passes over a conformance, which a name mentions if it was declared in a third module.
  mutating func parseConformance(_ code: Unicode.Scalar) throws(Malformed) {
    if code == "g" {
      try scanner.index()
      try require(.conformance)
      return stack.append(.mark(.retroactiveConformance))
    }
    let kind = try scanner.next()
    switch kind {
    case "P", "p":
      try popProtocol()
      return stack.append(.mark(.conformanceReference))
    case "C", "X":
      try popList { parser throws(Malformed) in try parser.require(.conformance) }
      guard kind == "C" else { break }
      if !pop(.conformanceReference) {
        try popScope()
        try popProtocol()
      }
      try popType()
    case "D", "I", "A":
      try scanner.index()
      try popProtocol()
      if kind != "I" { try popType() }
      if kind != "D" { try require(.conformance) }
    case "O":
      try popType()
      try require(.conformance)
    default: throw Malformed()
    }
    stack.append(.mark(.conformance))
  }

  /// Parses `T.A`, or `T.A.B` if it is a path. Without a `base`, that is on the stack.
  private mutating func parseMember(of base: TypeRef.Form?, isPath: Bool) throws(Malformed) {
    func popName(_ parser: inout Self) throws(Malformed) -> String {
      _ = parser.popTypeIfPresent()
      return try parser.popIdentifier()
    }
    let names = isPath ? try popList(popName) : [try popName(&self)]
    var type = if let base { resolver.type(base) } else { try popType() }
    for name in names { type = resolver.type(.member(of: type, name: name)) }
    pushSubstitutable(.type(type))
  }
}
