import MortalProcess

/// Parses the mangled type names in reflection metadata, following Swift's `docs/ABI/Mangling.rst`.
///
/// The runtime's demangler cannot do this for another process: the names embed relative pointers,
/// which it would follow in its own memory. A name is postfix, so the parser is a stack machine.
struct MangledNameParser {
  /// The name uses grammar that reflection metadata does not, or is junk.
  struct Malformed: Error {}

  enum Item {
    case type(TypeRef)
    case identifier(String)
    /// A module, an extension or a function, as the names of the scopes that enclose its members.
    case scope([String])
    case shape(Address)
    case mark(Mark)
  }

  /// An item whose presence matters to the grammar, but whose content does not matter to layout.
  enum Mark {
    case emptyList, firstElement, variadic, functionAnnotation, requirement, signature
    case conformance, conformanceReference, retroactiveConformance, opaqueDeclaration
  }

  /// Starts a name that only running a function in the process could resolve.
  static let accessorReference: UInt8 = 0x09

  let reflection: Reflection
  var scanner: NameScanner
  var stack: [Item] = []
  var substitutions: [Item] = []

  /// Where the name lies, which its references count from.
  private let address: Address?

  /// Returns the type that `bytes` name, or `nil`. Symbols have no `address`, and no references.
  static func parse(_ bytes: [UInt8], at address: Address?, in reflection: Reflection) -> TypeRef? {
    var parser = MangledNameParser(
      reflection: reflection, scanner: NameScanner(bytes), address: address)
    do {
      while !parser.scanner.isAtEnd { try parser.parseOperator() }
      let type = try parser.popType()
      _ = parser.pop(.signature)
      return parser.stack.isEmpty ? type : nil
    } catch {
      return nil
    }
  }

  private mutating func parseOperator() throws(Malformed) {
    guard stack.count < 4096 else { throw Malformed() }
    if scanner.isAtDigit { return pushSubstitutable(.identifier(try scanner.identifier())) }
    let code = try scanner.next()
    switch code {
    case "\u{1}", "\u{2}", "\u{a}", "\u{b}": try parseReference(code)
    case "A": try parseSubstitutions()
    case "S": try parseStandardType()
    case "s": stack.append(.scope(["Swift"]))
    case "C": try parseNominal(.class)
    case "V", "a": try parseNominal(.struct)
    case "O": try parseNominal(.enum)
    case "P": try parseNominal(.protocol)
    case "E", "F", "L", "Z", "f": try parseScope(code)
    case "G": try parseBoundGeneric()
    case "B": try parseBuiltin()
    case "t": push(try popTuple())
    case "c": push(try popFunction(.closure))
    case "I": try parseLoweredFunction()
    case "K": stack.append(.mark(.functionAnnotation))
    case "Y": try parseAnnotation()
    case "z", "h", "n": stack.append(.type(try popType()))
    case "d": stack.append(.mark(.variadic))
    case "y": stack.append(.mark(.emptyList))
    case "_": stack.append(.mark(.firstElement))
    case "p": try parseExistential(isClassBound: false)
    case "m": push(.metatype(try popType(), isThin: nil))
    case "X": try parseSpecialType()
    case "x": push(.parameter(depth: 0, index: 0))
    case "q": push(try scanner.parameter())
    case "Q": try parseDependentType()
    case "$": push(.integer(scanner.skip("n") ? -(try scanner.index()) : try scanner.index()))
    case "R": try parseRequirement()
    case "l", "r": try parseSignature(hasCounts: code == "r")
    case "H", "g": try parseConformance(code)
    default: throw Malformed()
    }
  }

  private mutating func parseReference(_ kind: Unicode.Scalar) throws(Malformed) {
    guard let address else { throw Malformed() }
    let origin = address.offset(by: scanner.position)
    let target = origin.offset(by: try scanner.offset())
    // A shape that is not unique begins with a pointer to its cache.
    if kind >= "\u{a}" { return stack.append(.shape(target.offset(by: kind == "\u{a}" ? 0 : 4))) }

    let descriptor = kind == "\u{1}" ? target : reflection.memory.word(at: target) ?? 0
    if let declaration = reflection.declaration(at: descriptor) {
      pushSubstitutable(.type(reflection.type(.nominal(declaration, arguments: []))))
    } else {
      stack.append(.mark(.opaqueDeclaration))
    }
  }

  private mutating func parseSubstitutions() throws(Malformed) {
    while true {
      let number = try scanner.natural()
      let letter = try scanner.next()
      let (index, count): (Int, Int) =
        switch letter {
        case "a"..."z": (Int(letter.value) - 97, number ?? 1)
        case "A"..."Z": (Int(letter.value) - 65, number ?? 1)
        case "_": ((number ?? -1) + 27, 1)
        default: throw Malformed()
        }
      guard index < substitutions.count, stack.count + count < 4096 else { throw Malformed() }
      stack += repeatElement(substitutions[index], count: count)
      if letter < "a" { return }
    }
  }
}

extension MangledNameParser {
  mutating func push(_ form: TypeRef.Form) { stack.append(.type(reflection.type(form))) }

  mutating func pushSubstitutable(_ item: Item) {
    stack.append(item)
    substitutions.append(item)
  }

  mutating func pushSubstitutable(form: TypeRef.Form) {
    pushSubstitutable(.type(reflection.type(form)))
  }

  /// Removes `mark` if it is on top, and returns whether it was.
  mutating func pop(_ mark: Mark) -> Bool {
    guard case .mark(mark) = stack.last else { return false }
    stack.removeLast()
    return true
  }

  mutating func require(_ mark: Mark) throws(Malformed) {
    guard pop(mark) else { throw Malformed() }
  }

  mutating func popTypeIfPresent() -> TypeRef? {
    guard case .type(let type) = stack.last else { return nil }
    stack.removeLast()
    return type
  }

  @discardableResult
  mutating func popType() throws(Malformed) -> TypeRef {
    guard let type = popTypeIfPresent() else { throw Malformed() }
    return type
  }

  mutating func popIdentifierIfPresent() -> String? {
    guard case .identifier(let text) = stack.last else { return nil }
    stack.removeLast()
    return text
  }

  @discardableResult
  mutating func popIdentifier() throws(Malformed) -> String {
    guard let text = popIdentifierIfPresent() else { throw Malformed() }
    return text
  }

  /// Pops a list, which is either empty or has a mark after its first element.
  @discardableResult
  mutating func popList<Element>(
    _ popElement: (inout Self) throws(Malformed) -> Element
  ) throws(Malformed) -> [Element] {
    if pop(.emptyList) { return [] }
    var elements: [Element] = []
    while true {
      let isFirst = pop(.firstElement)
      elements.append(try popElement(&self))
      if isFirst { return elements.reversed() }
    }
  }
}
