import MortalImage
import MortalSystem

/// Parses the mangled type names in reflection metadata, following Swift's `docs/ABI/Mangling.rst`.
///
/// The runtime's demangler cannot do this for another process: the names embed relative pointers,
/// which it would follow in its own memory.
///
/// A name is postfix, so the parser is a stack machine. In `SaySiG`, `Sa` pushes `Array`, `y` opens
/// a list, `Si` pushes `Int`, and `G` pops them all and pushes `Array<Int>`. Each letter in this
/// folder is an operator of that grammar, and the three extensions follow its chapters.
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

  /// The control characters that begin a symbolic reference, which is a relative pointer.
  enum Reference {
    static let descriptor: Unicode.Scalar = "\u{1}"
    static let pointerToDescriptor: Unicode.Scalar = "\u{2}"
    /// Only running a function in the process could resolve it.
    static let accessor: Unicode.Scalar = "\u{9}"
    static let uniqueShape: Unicode.Scalar = "\u{a}"
    static let sharedShape: Unicode.Scalar = "\u{b}"
  }

  /// No real name comes near this many items on the stack.
  static let stackLimit = 4096

  let resolver: any TypeResolver
  var scanner: NameScanner
  var stack: [Item] = []
  var substitutions: [Item] = []

  /// Where the name lies, which its references count from.
  private let address: Address?

  /// Returns the type that `bytes` name, or `nil`. Symbols have no `address`, and no references.
  static func parse(_ bytes: [UInt8], at address: Address?, in resolver: any TypeResolver)
    -> TypeRef?
  {
    var parser = MangledNameParser(
      resolver: resolver, scanner: NameScanner(bytes), address: address)
    do {
      while !parser.scanner.isAtEnd { try parser.parseOperator() }
      let type = try parser.popType()
      _ = parser.pop(.signature)
      return parser.stack.isEmpty ? type : nil
    } catch {
      return nil
    }
  }

  /// How many bytes a name has. It ends at a zero byte, except for one inside a reference.
  static func length(ofName bytes: UnsafeRawBufferPointer) -> Int {
    var length = 0
    while length < min(bytes.count, 16384), bytes[length] != 0 {
      switch bytes[length] {
      case ..<0x18: length += 1 + MemoryLayout<Int32>.size
      case ..<0x20: length += 1 + MemoryLayout<Address>.size
      default: length += 1
      }
    }
    return length
  }

  private mutating func parseOperator() throws(Malformed) {
    guard stack.count < Self.stackLimit else { throw Malformed() }
    if scanner.isAtDigit { return pushSubstitutable(.identifier(try scanner.identifier())) }
    let code = try scanner.next()
    switch code {
    case Reference.descriptor, Reference.pointerToDescriptor, Reference.uniqueShape,
      Reference.sharedShape:
      try parseReference(code)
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
    if kind == Reference.uniqueShape { return stack.append(.shape(target)) }
    // A shape that is not unique begins with a relative pointer to its cache.
    if kind == Reference.sharedShape { return stack.append(.shape(target.offset(by: 4))) }

    let descriptor = kind == Reference.descriptor ? target : resolver.memory.word(at: target) ?? 0
    if let declaration = resolver.declaration(at: descriptor) {
      pushSubstitutable(.type(resolver.type(.nominal(declaration, arguments: []))))
    } else {
      stack.append(.mark(.opaqueDeclaration))
    }
  }

  /// Repeats earlier items. A letter gives an item's position, and a number before it how often.
  /// A small letter means that more follow. Positions past 25 are a number and an underscore.
  private mutating func parseSubstitutions() throws(Malformed) {
    while true {
      let number = try scanner.natural()
      let letter = try scanner.next()
      let count = letter == "_" ? 1 : number ?? 1
      let index = letter == "_" ? (number ?? -1) + 27 : letter.positionInAlphabet
      guard let index else { throw Malformed() }
      guard index < substitutions.count, stack.count + count < Self.stackLimit else {
        throw Malformed()
      }
      stack += repeatElement(substitutions[index], count: count)
      if letter < "a" { return }
    }
  }
}

// MARK: The stack

extension MangledNameParser {
  mutating func push(_ form: TypeRef.Form) { stack.append(.type(resolver.type(form))) }

  mutating func pushSubstitutable(_ item: Item) {
    stack.append(item)
    substitutions.append(item)
  }

  mutating func pushSubstitutable(form: TypeRef.Form) {
    pushSubstitutable(.type(resolver.type(form)))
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
